import pytest

from tests.evidence.repositories import code_of, patch_of, review_of


@pytest.fixture
def repo(apm):
    apm.git("init", "-q", "-b", "main")
    apm.commit({".gitignore": ".apm/\ndist/\n", "web/src/old.py": "", "tests/test_a.py": "def test_a():\n    pass\n"})
    return apm


def claims(apm, line):
    apm.finish("1.2", more=f"\n## Output\n{line}\n")
    return apm.rules(git=True)


def on_branch(repo, files):
    repo.branches["1.2"] = "feat/cache"
    repo.git("checkout", "-q", "-b", "feat/cache")
    if files:
        repo.commit(files)
    repo.finish("1.2")


def test_a_claimed_file_that_never_existed_is_flagged(repo):
    assert claims(repo, "- `src/cache.py`") == [("missing-file", "error")]


@pytest.mark.parametrize(
    "line",
    [
        "- `src/old.py`",
        "- Created web/src/old.py",
        "- `web/src/*.py`",
        "- `dist/app.js`",
        "- `gone.py` (deleted)",
        "- No separate `docs/a.md`; the README has it",
        "- `docs/a.md` wasn't needed",
        "- `docs/a.md` no se creó",
        "- Không tạo `docs/a.md`",
        "- 没有创建 docs/a.md",
        "- `cache.get`",
        "- `/etc/x.conf`",
    ],
)
def test_subfolders_globs_ignored_files_and_other_mentions_are_allowed_for(repo, line):
    assert claims(repo, line) == []


def test_a_file_that_was_since_moved_or_is_not_yet_committed_exists(repo):
    repo.git("mv", "web/src/old.py", "new.py")
    repo.commit({})
    repo.write("lib/fresh.py", "")
    assert claims(repo, "- `web/src/old.py`\n- `fresh.py`") == []


def test_files_are_sought_in_the_tasks_worktree_and_in_named_repositories(repo):
    repo.branches["1.2"] = "feat/cache"
    repo.git("worktree", "add", "-q", "-b", "feat/cache", ".apm/worktrees/cache")
    repo.write(".apm/worktrees/cache/src/cache.py", "")
    assert claims(repo, "- `src/cache.py`") == [("uncommitted-work", "note")]
    assert code_of(repo).checkout == repo.root / ".apm/worktrees/cache"


def test_a_repository_outside_the_project_is_said_to_be_unchecked(repo):
    claims(repo, "- `src/cache.py`")
    repo.write(
        ".apm/tracker.md",
        repo.read(".apm/tracker.md")
        + "\n## Git\n| Repository | Base Branch |\n|-|-|\n| app | main |\n| ../api | main |\n",
    )
    assert repo.rules(git=True) == []
    assert "not in this folder" in review_of(repo).skipped[0]


def test_commits_are_looked_up(repo):
    assert claims(repo, f"Commit `{repo.git('rev-parse', 'HEAD')}`") == []
    assert claims(repo, "Commit `1a2b3c4d`") == [("missing-commit", "error")]


def test_a_shallow_clone_spares_accepted_work(repo):
    repo.log("1.1", more="\n## Output\n- `lost.py`\n")
    assert repo.rules(git=True) == [("missing-file", "warning")]
    repo.write(".git/shallow", repo.git("rev-parse", "HEAD") + "\n")
    assert repo.rules(git=True) == []


@pytest.mark.parametrize(
    ("files", "rules"),
    [
        ({}, ["empty-branch"]),
        ({"cache.py": "x"}, []),
        ({"tests/test_a.py": ""}, ["tests-removed"]),
        ({"tests/test_a.py": "def test_b():\n    pass\n"}, []),
        ({"tests/test_a.py": "@pytest.mark.skip\ndef test_a():\n    pass\n"}, ["tests-skipped"]),
    ],
)
def test_the_work_on_a_branch(repo, files, rules):
    on_branch(repo, files)
    assert [rule for rule, _ in repo.rules(git=True)] == rules


def test_a_merged_branch_is_not_empty(repo):
    on_branch(repo, {"cache.py": "x"})
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "feat/cache")
    assert repo.rules(git=True) == []


def test_a_branch_is_remembered_past_its_squash_merge(repo):
    on_branch(repo, {"cache.py": "remembered\n"})
    repo.run(git=True)
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--squash", "feat/cache")
    repo.commit({})
    repo.git("branch", "-D", "feat/cache")
    run = repo.run(git=True)
    assert run.flags == ()
    assert "+remembered" in patch_of(repo, "cache.py").text


def test_no_program_of_the_repository_runs_and_the_index_is_untouched(repo, tmp_path):
    on_branch(repo, {".gitattributes": "*.py filter=f diff=d\n", "cache.py": "x"})
    repo.write("cache.py", "y")
    for key in ("core.fsmonitor", "diff.external", "diff.d.textconv", "filter.f.clean"):
        repo.git("config", key, f"touch {tmp_path}/ran; cat")
    index = (repo.root / ".git/index").stat().st_mtime_ns
    assert "+y" in patch_of(repo, "cache.py").text
    assert not (tmp_path / "ran").exists()
    assert (repo.root / ".git/index").stat().st_mtime_ns == index


def test_without_git_files_are_checked_on_disk_and_the_rest_is_said_to_be_unchecked(repo, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    assert claims(repo, "- `src/old.py`") == []
    assert claims(repo, "- `src/cache.py`") == [("missing-file", "error")]
    assert "no git" in review_of(repo).remark


def test_a_folder_with_only_the_agents_files_proves_nothing(apm):
    assert claims(apm, "- `src/cache.py`") == []


@pytest.mark.parametrize(
    ("line", "is_missing"),
    [
        ("- `src/cache/index.ts`", True),
        ("- `ui/index.ts`", False),
        ("- `index.ts`", False),
        ("- `src/old.py`, `src/never.py`", True),
        ("- `src/old.py`, which imports `src/never.py`", False),
        ("- `src/report.py` - generates the report", True),
    ],
)
def test_common_names_need_their_folder_and_every_listed_file_counts(repo, line, is_missing):
    repo.commit({"web/ui/index.ts": ""})
    assert claims(repo, line) == [("missing-file", "error")] * is_missing
