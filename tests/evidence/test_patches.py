"""A change as the screen gets it: its files, their patches, its flags' lines, and its attempts."""

import time

import pytest
from unidiff import PatchSet

from apm_tui.evidence.repository import patches
from apm_tui.evidence.repository.patches import file_patch
from apm_tui.evidence.repository.task_changes import changes_of_task
from apm_tui.journal.facts import RETURNS
from apm_tui.model.marks import Return
from tests.evidence.repositories import code_of, context_of, patch_of, review_of

TOKEN = "ghp_" + "a1B2" * 9
KEY_LINES = [f"MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8c{number:02}" for number in range(20)]
KEY = "\n".join(["-----BEGIN PRIVATE KEY-----", *KEY_LINES, "-----END PRIVATE KEY-----", ""])


def changes_after(apm, before, after):
    apm.start_branch(before)
    for path, text in after.items():
        (apm.root / path).unlink() if text is None else apm.write(path, text)
    apm.finish("1.2")
    return review_of(apm).changes


def test_each_kind_of_file_gives_its_lines_or_the_reason_why_not(apm):
    moved = "".join(f"line {number}\n" for number in range(20))
    before = {"gone.py": "a\n", "crlf.py": "a\r\nb\r\n", "old.txt": moved, "odd.txt": "-- a\n\f\n"}
    after = {
        "gone.py": None,
        "crlf.py": "a\r\nc",
        "old.txt": None,
        "new.txt": f"{moved}end\n",
        "odd.txt": "++ \x1b\n\f\n",
    }
    after |= {'é b/"c".py': "x\n", "logo.png": b"\0\1", "data.csv": "1\n" * 2**20, "uv.lock": "a\n", "a.min.js": "a\n"}
    after |= {"a b/c.py": "x\n", "wide.txt": "\u4e0a\u4e0a".encode("utf-16")}
    changes = changes_after(apm, before, after)

    def changed_lines(path):
        (file,) = PatchSet(file_patch(changes, path).text)
        return [str(line).rstrip("\n") for hunk in file for line in hunk if not line.is_context]

    assert changed_lines("gone.py") == ["-a"]
    assert changed_lines("crlf.py") == ["-b", "+c"]
    assert changed_lines("new.txt") == ["+end"]
    assert changed_lines("odd.txt") == ["--- a", "+++ \ufffd"]
    assert changed_lines('é b/"c".py') == ["+x"]
    assert changed_lines("a b/c.py") == ["+x"]
    assert file_patch(changes, "wide.txt") == ("", "not UTF-8")
    assert file_patch(changes, "logo.png") == ("", "binary")
    assert file_patch(changes, "data.csv") == ("", "too large to show: 2.0 MB")
    generated = [(file.path, file.is_lock_file) for file in changes.files if file.is_generated]
    assert sorted(generated) == [("a.min.js", False), ("uv.lock", True)]


def test_a_long_patch_is_cut_and_says_so(apm, monkeypatch):
    monkeypatch.setattr(patches, "MOST_LINES", 4)
    patch = file_patch(changes_after(apm, {}, {"a.py": "x\n" * 10}), "a.py")
    assert (PatchSet(patch.text).added, patch.omitted) == (4, "cut: 6 more lines")


def test_no_secret_leaves_in_a_patch_a_flag_or_a_changed_test(apm):
    test = "def test_a():\n    assert login({}) == {}\n"
    long = f"'{'x' * 90}', '{TOKEN}'"  # the token lies across the end of the quote
    before = {"key.txt": KEY, "tests/test_a.py": test.format(long, 1), "Makefile": f"t:\n\tAPI_TOKEN={TOKEN} pytest\n"}
    after = {"key.txt": KEY.replace("c10", "d10"), "tests/test_a.py": test.format(long, 2), "Makefile": "t:\n"}
    changes = changes_after(apm, before, after)
    review = review_of(apm)
    assert changes.test_changes
    assert "check-turned-off" in [flag.rule for flag in review.flags]
    shown = repr([review, *(file_patch(changes, path) for path in after)])
    assert "ghp_a1" not in shown
    assert "MIIEvQ" not in shown


def test_a_flag_gives_its_line_and_both_sides(apm):
    test = "def test_a():\n    assert cache() {}\n"
    changes_after(apm, {"tests/test_a.py": test.format("== 1")}, {"tests/test_a.py": test.format("> 0")})
    flag = review_of(apm).flags[-1]
    assert (flag.gist, flag.file, flag.file_line) == ("loosens an assertion in test_a", "tests/test_a.py", 2)
    assert (flag.before, flag.after) == ("assert cache() == 1", "assert cache() > 0")
    assert flag.quote == "tests/test_a.py: assert cache() == 1 → assert cache() > 0"


def test_a_java_files_removed_tests_are_one_flag_that_quotes_the_path(apm):
    tests = "".join(f"@Test\nvoid {name}() {{ assertTrue({name}Works()); }}\n" for name in ("adds", "drops"))
    changes_after(apm, {"CartTest.java": f"class T {{\n{tests}}}"}, {"CartTest.java": "class T {}"})
    (flag,) = (flag for flag in review_of(apm).flags if flag.rule == "tests-removed")
    assert (flag.quote, flag.gist) == ("CartTest.java", "removes adds, drops")


def test_a_second_attempt_shows_what_changed_since_uncommitted_work(apm):
    changes_after(apm, {}, {"a.py": "one\n", "b.py": "same\n", "c.py": "undone\n"})
    apm.write("a.py", "two\n")
    (apm.root / "c.py").unlink()
    apm.finish("1.2", "13 passed")
    changes = review_of(apm).changes
    assert [(file.path, file.is_new) for file in changes.files] == [("a.py", True), ("b.py", False)]
    assert (changes.earlier_attempts, changes.undone) == (1, ("c.py",))
    assert file_patch(changes, "a.py", since_last_attempt=True).text.endswith("-one\n+two\n")
    assert file_patch(changes, "a.py").text.endswith("@@\n+two\n")


def test_an_attempts_snapshot_outlasts_pruning(apm):
    changes_after(apm, {}, {"a.py": "one\n"})
    (store,) = apm.project().journal.lock_path("snapshots").glob("*/written.git")
    apm.git("--git-dir", str(store), "prune", "--expire=now")
    apm.write("a.py", "two\n")
    apm.finish("1.2", "13 passed")
    assert "-one" in patch_of(apm, "a.py", since_last_attempt=True).text


@pytest.mark.parametrize("was_seen", [True, False])
def test_a_return_ends_an_attempt_even_if_the_log_stays_the_same(apm, was_seen):
    apm.start_branch()
    apm.write("a.py", "one\n")
    apm.finish("1.2")
    run = apm.run(git=was_seen)
    returned = Return(at=time.time(), by="hook", tree=code_of(apm).tree)
    apm.project().journal.put(RETURNS, {"1.2": (returned,)}, run.key)
    if was_seen:
        assert review_of(apm).changes.earlier_attempts == 0
    apm.write("a.py", "two\n")
    assert patch_of(apm, "a.py", since_last_attempt=True).text.endswith("-one\n+two\n")
    apm.finish("1.2", "13 passed")
    assert review_of(apm).changes.earlier_attempts == 1


def test_work_under_way_has_changes_and_a_task_not_begun_has_none(apm):
    apm.start_branch()
    apm.dispatch("1.2")
    apm.write("a.py", "one\n")
    context, run = context_of(apm), apm.run()
    assert [file.path for file in changes_of_task(context, run, run.task("1.2")).files] == ["a.py"]
    assert changes_of_task(context, run, run.task("1.1")).reason
