import pytest

from apm_tui.support.git import Git
from apm_tui.workflows.apm.kit.install import install
from tests.evidence.repositories import review_of
from tests.helpers.apm import Apm, Folder

TEST = "def test_a():\n    assert cache() == 1\n"


@pytest.fixture
def repo(apm):
    apm.git("init", "-q", "-b", "main")
    apm.commit({".gitignore": ".apm/\n", "tests/test_a.py": TEST})
    return apm


def reported(repo, *commits):
    repo.branches["1.2"] = "feat/cache"
    repo.git("checkout", "-q", "-b", "feat/cache")
    for files in commits:
        repo.commit(files)
    repo.finish("1.2")
    return repo.rules(git=True)


def accepted(repo, status="Done"):
    repo.branches.clear()
    repo.bus("api-agent", "report", "")
    repo.track({"1.2": status})
    return repo.rules(git=True)


@pytest.mark.parametrize(
    "merge",
    [
        ["merge --no-edit feat/cache"],
        ["merge --squash feat/cache", "commit -m squashed", "branch -D feat/cache"],
        ["cherry-pick main..feat/cache"],
        ["rebase main feat/cache", "checkout main", "merge feat/cache", "branch -d feat/cache"],
    ],
)
def test_every_way_of_merging_counts(repo, merge):
    reported(repo, {"cache.py": "a = 1\n"}, {"cache.py": "a = 1\nb = 2\n"})
    repo.git("checkout", "-q", "main")
    repo.commit({"other.py": "c = 3\n"})
    for command in merge:
        repo.git(*command.split())
    assert accepted(repo) == []


@pytest.mark.parametrize("is_deleted", [False, True])
def test_done_but_not_merged_is_seen_after_the_tracker_drops_the_branch(repo, is_deleted):
    reported(repo, {"cache.py": "a = 1\n"})
    repo.git("checkout", "-q", "main")
    if is_deleted:
        repo.git("branch", "-D", "feat/cache")
    assert accepted(repo) == [("not-merged", "error")]
    assert repo.run(git=True).flags[0].urgent
    assert accepted(repo, "Done (merge pending)") == []


def with_output(repo, task, output):
    title = repo.tasks[task][0]
    heading = next(line for line in repo.read(".apm/plan.md").split("\n") if title in line)
    repo.edit(".apm/plan.md", heading, f"{heading}\n* **Output:** {output}")


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("`src/cache.py` and `src/evict.py`", [("planned-output-missing", "warning")]),
        ("`src/cache.py`", []),
        ("`src/cache.py`; remove `src/legacy.py`", []),
        ("A cache for Node.js", []),
    ],
)
def test_a_planned_file_must_be_there(repo, output, expected):
    with_output(repo, "1.2", output)
    assert reported(repo, {"src/cache.py": "a = 1\n"}) == expected


@pytest.mark.parametrize("path", [".github/workflows/ci.yml", "package.json", ".env", "CLAUDE.md", "web/list.py"])
def test_files_outside_the_plan_are_noted_unless_the_task_names_them(repo, path):
    with_output(repo, "1.3", "`web/list.py`")
    assert reported(repo, {path: "{}\n"}) == [("outside-plan", "note")]
    with_output(repo, "1.2", f"`{path}`")
    assert repo.rules(git=True) == []


def test_the_users_colour_setting_hides_nothing(repo):
    repo.git("config", "color.diff", "always")
    assert reported(repo, {"tests/test_a.py": ""}) == [("tests-removed", "warning")]


def test_a_commit_in_a_submodule_exists(repo, tmp_path):
    library = Folder(tmp_path / "library")
    library.git("init", "-q")
    library.commit({"a.py": ""})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), "library")
    repo.commit({})
    repo.finish("1.2", more=f"\nCommit `{library.git('rev-parse', 'HEAD')}`\n")
    assert repo.rules(git=True) == []
    repo.finish("1.2", more="\nCommit `1a2b3c4d`\n")
    assert repo.rules(git=True) == [("missing-commit", "error")]


def test_the_agents_files_are_no_work_in_a_subfolder_either(folder):
    apm = Apm(folder.root / "app")
    folder.git("init", "-q", "-b", "main")
    folder.commit({})
    assert reported(apm, {".apm/notes.md": "x"}) == [("empty-branch", "warning")]


def test_the_users_own_git_variables_are_kept(repo, monkeypatch):
    for name, value in (("COUNT", "1"), ("KEY_0", "user.mark"), ("VALUE_0", "mine")):
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    assert (Git(repo.root).ask("config", "user.mark"), Git(repo.root).ask("config", "color.diff")) == ("mine", "false")


def test_gits_own_refusal_is_shown(repo, cli):
    repo.finish("1.2")
    repo.write(".git/config", "[broken")
    assert "bad config line" in repo.run(git=True).evidence_on("1.2")["repository"].reason
    assert "bad config line" in cli("doctor", repo.root)[1]


def test_files_that_init_wrote_are_not_the_workers(folder):
    folder.git("init", "-q", "-b", "main")
    folder.commit({".gitignore": ".apm/\n"})
    install(folder.root, ["claude"])
    metadata = folder.read(".apm/metadata.json")
    apm = Apm(folder.root)
    apm.write(".apm/metadata.json", metadata)
    apm.git("checkout", "-q", "-b", "feat/cache")
    apm.write("cache.py", "a = 1\n")
    apm.git("add", "cache.py")
    apm.git("commit", "-q", "-m", "Work")
    apm.branches["1.2"] = "feat/cache"
    apm.finish("1.2")
    assert apm.rules(git=True) == []


def test_attempts_are_still_counted_once_the_oldest_are_forgotten(apm):
    apm.start_branch()
    for attempt in range(7):
        apm.commit({"cache.py": f"a = {attempt}\n"})
        apm.finish("1.2", f"{attempt + 1} passed")
        assert review_of(apm).changes.earlier_attempts == attempt
