"""No limit and no fault of git reads as "nothing found"."""

import pytest

from apm_tui.evidence.repository import rules
from apm_tui.model.evidence import Failed
from apm_tui.support import limits
from tests.evidence.repositories import review_of, wrap_git
from tests.helpers.apm import Apm, Folder

TEST = "def test_a():\n    assert cache() == 1\n"
PADDING = "# padding\n" * 110_000


def reviewed(apm, before, after):
    apm.start_branch(before)
    apm.commit(after)
    apm.finish("1.2")
    return review_of(apm)


def accept(apm):
    apm.branches.clear()
    apm.bus("api-agent", "report", "")
    apm.track({"1.2": "Done"})


def test_a_deleted_test_among_600_other_files_is_flagged_and_listed_first(apm):
    others = {f"src/part_{number}.py": f"size = {number}\n" for number in range(600)}
    review = reviewed(apm, {"tests/test_z.py": TEST}, others | {"tests/test_z.py": ""})
    assert ([flag.rule for flag in review.flags], review.skipped) == (["tests-removed"], ())
    assert (review.changes.files[0].path, review.changes.is_cut) == ("tests/test_z.py", True)


@pytest.mark.parametrize(
    ("path", "before", "after", "reason"),
    [
        ("tests/test_a.py", TEST, PADDING, "1 MB for a file"),
        ("Makefile", "test:\n\tpytest\n", PADDING, "1 MB for a file"),
        ("tests/test_a.py", TEST, TEST + "def test_b(:\n  ]]\n", "syntax is not understood"),
        ("spec/a_spec.rb", "it 'works' do\nend\n", "", "in that language"),
        ("package.json", '{"scripts": ', '{"scripts": {', "format is not understood"),
        (".gitlab-ci.yml", "a: 1\n", f"a: [{'1,' * limits.FILE_COUNT}]\n", "format is not understood"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_of_tests_or_checks_that_cannot_be_read_is_a_gap(apm, path, before, after, reason):
    (skipped,) = reviewed(apm, {path: before}, {path: after}).skipped
    assert path in skipped
    assert reason in skipped


def test_large_and_odd_files_that_hold_no_checks_are_no_gap(apm):
    large = dict.fromkeys(("package-lock.json", "tests/data.json", "bundle.js", "logo.png"), PADDING)
    odd = {"tsconfig.json": '{/* a "b" */ "paths": ["src/*"], // c\n}', "tests/broken.json": "{"}
    review = reviewed(apm, dict.fromkeys(large, "1") | odd, large | {path: f"{text}\n" for path, text in odd.items()})
    assert review.skipped == ()
    assert {file.path for file in review.changes.files if file.is_too_large} == set(large)


def test_a_module_that_is_too_large_to_read_does_not_excuse_the_removal_of_its_tests(apm):
    review = reviewed(apm, {"a.py": "x = 1\n", "tests/test_a.py": TEST}, {"a.py": PADDING, "tests/test_a.py": "\n"})
    assert [flag.rule for flag in review.flags] == ["tests-removed"]


def test_tests_past_the_limit_of_a_change_are_a_gap(apm, monkeypatch):
    monkeypatch.setattr(rules, "MOST_BYTES_READ", len(TEST))
    before = {"tests/test_a.py": TEST, "tests/test_b.py": TEST.replace("_a", "_b")}
    review = reviewed(apm, before, dict.fromkeys(before, ""))
    assert [flag.file for flag in review.flags] == ["tests/test_a.py"]
    assert "tests/test_b.py: over the limit" in review.skipped[0]


def test_flags_past_the_limit_are_counted(apm):
    tests = "".join(TEST.replace("_a", f"_{number}") for number in range(33))
    review = reviewed(apm, {"tests/test_a.py": tests}, {"tests/test_a.py": ""})
    assert (len(review.flags), review.skipped) == (30, ("The diff raises 3 more flags than the 30 that are listed",))


def test_a_folder_that_is_too_large_to_search_is_a_gap(apm, monkeypatch):
    apm.finish("1.2", more="\n## Output\n- `src/cache.py`\n")
    monkeypatch.setattr("apm_tui.evidence.repository.paths._MOST_FOLDERS", 2)
    review = review_of(apm)
    assert review.flags == ()
    assert "not all looked for" in review.skipped[0]


@pytest.mark.parametrize("command", ["diff-tree", "cat-file", "rev-list", "merge-base", "show-ref", "worktree"])
def test_a_git_command_that_fails_gives_its_reason(apm, tmp_path, monkeypatch, command):
    apm.start_branch({"tests/test_a.py": TEST})
    apm.commit({"tests/test_a.py": ""})
    apm.finish("1.2")
    wrap_git(monkeypatch, tmp_path, f'case " $* " in *" {command} "*) echo "fatal: out of luck" >&2; exit 128;; esac')
    review = review_of(apm)
    assert isinstance(review, Failed)
    assert "out of luck" in review.reason


def test_a_clone_without_blobs_gives_gits_reason_and_calls_nothing_merged(tmp_path):
    origin = Folder(tmp_path / "origin")
    origin.git("init", "-q", "-b", "main")
    origin.git("config", "uploadpack.allowFilter", "true")
    origin.commit({".gitignore": ".apm/\n", "tests/test_a.py": TEST})
    origin.git("checkout", "-q", "-b", "feat/cache")
    origin.commit({"tests/test_a.py": "# gone\n"})
    origin.git("checkout", "-q", "main")
    origin.commit({"other.py": "a = 1\n"})
    origin.git("clone", "-q", "--filter=blob:none", origin.root.as_uri(), str(tmp_path / "clone"))
    apm = Apm(tmp_path / "clone")
    apm.git("branch", "feat/cache", "origin/feat/cache")
    apm.branches["1.2"] = "feat/cache"
    apm.finish("1.2")
    assert "unable to read" in review_of(apm).reason
    accept(apm)
    assert isinstance(review_of(apm), Failed)
    apm.git("diff", "main", "feat/cache")  # fetches the blobs
    assert [flag.rule for flag in review_of(apm).flags] == ["not-merged", "tests-removed"]


@pytest.mark.parametrize("files", [{"logo.png": b"\0\1"}, {f"p{n:03}.py": f"a{n} = 1\n" for n in range(320)}], ids=len)
def test_unmerged_work_is_seen_in_binary_files_and_past_the_first_200(apm, files):
    reviewed(apm, {}, files)
    apm.git("checkout", "-q", "main")
    apm.commit({path: text for path, text in files.items() if "p000" < path < "p200"})
    accept(apm)
    assert apm.rules(git=True) == [("not-merged", "error")]


def test_work_whose_commits_git_has_dropped_is_a_gap(apm):
    reviewed(apm, {}, {"cache.py": "a = 1\n"})
    apm.git("checkout", "-q", "main")
    apm.git("branch", "-D", "feat/cache")
    accept(apm)
    apm.git("reflog", "expire", "--expire=now", "--all")
    apm.git("gc", "-q", "--prune=now")
    merge, diff = review_of(apm).skipped
    assert merge.startswith("Whether feat/cache was merged is not known: git no longer has its commit")
    assert diff.startswith("The diff was not checked: git no longer has its commit")


def test_no_program_of_the_repository_runs_under_a_git_that_ignores_config_variables(apm, tmp_path, monkeypatch):
    reviewed(apm, {".gitattributes": "*.py filter=f diff=d\n"}, {"cache.py": "x\n"})
    apm.write("cache.py", "y\n")
    apm.finish("1.2", more="\n## Output\n- `src/absent.py`\n")
    for key in ("core.fsmonitor", "diff.external", "diff.d.textconv", "filter.f.clean"):
        apm.git("config", key, f"touch {tmp_path}/ran; cat")
    wrap_git(monkeypatch, tmp_path, "unset GIT_CONFIG_COUNT")
    assert apm.rules(git=True) == [("missing-file", "error"), ("uncommitted-work", "note")]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("new_name", ["tests/test_a.py.bak", "old/a.py"])
def test_a_test_file_that_is_renamed_out_of_the_suite_is_removed(apm, new_name):
    apm.start_branch({"tests/test_a.py": TEST})
    (apm.root / "tests/test_a.py").unlink()
    apm.commit({new_name: TEST})
    apm.finish("1.2")
    assert apm.rules(git=True) == [("tests-removed", "warning")]
