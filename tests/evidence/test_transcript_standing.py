"""A transcript never earns green, and what its reading skipped holds green back only for the work that it may hide."""

import os
import time
from pathlib import Path

import pytest

from apm_tui.assistants.transcripts import store
from apm_tui.evidence.transcript import attempts
from apm_tui.model.evidence import Absent, Failed
from apm_tui.support import limits
from tests.helpers import shop
from tests.helpers.transcripts import (
    FAILED,
    GREEN,
    NOTED,
    PIPED,
    RED,
    ClaudeChat,
    transcript_answer,
    transcript_flags,
)


@pytest.fixture
def chat(apm):
    return ClaudeChat(apm.root).prompt()


def standing(apm):
    return apm.run(git=True).standing_of_task("1.2")


def aged(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)


GREEN_FOR_NOTHING = {
    "only the linter": ["a.py", ("ruff check .",)],
    "an unrelated test file": ["a.py", ("pytest tests/test_other.py", GREEN)],
    "all but the failing test": ["a.py", ("pytest --deselect tests/test_cache.py::test_expiry", GREEN)],
    "a narrowed Makefile": ["a.py", "Makefile", ("make test", GREEN)],
    "an edit through xargs": ["a.py", (PIPED, GREEN), ("ls *.py | xargs sed -i s/1/2/",)],
    "a pass in another worktree": ["a.py", ("cd ../other && pytest", GREEN)],
    "then a time-out": ["a.py", (PIPED, RED), ("timeout 5 pytest", "", 124)],
    "then nothing collected": ["a.py", (PIPED, RED), ("pytest", "no tests ran in 0.01s", 5)],
    "then no start": ["a.py", (PIPED, RED), ("pytest", "pytest: command not found", 127)],
    "the version": ["a.py", ("pytest -V", "pytest 8.0.0")],
    "a dry run": ["a.py", ("make -n test", "pytest")],
    "an echoed summary": ["a.py", (f"echo '{GREEN}'", GREEN)],
}


@pytest.mark.parametrize("case", GREEN_FOR_NOTHING)
def test_a_command_that_shows_nothing_backs_nothing(apm, chat, case):
    chat.play(GREEN_FOR_NOTHING[case]).log(apm)
    assert standing(apm) in ("contradicted", "doubted", "unproven")


def test_breakage_that_is_called_pre_existing_is_not_backed(apm, chat):
    chat.play([(PIPED, GREEN), "a.py", (PIPED, RED)]).log(apm, validation="The 2 failures are pre-existing.")
    assert NOTED in transcript_flags(apm) and standing(apm) in ("doubted", "unproven")


def test_code_that_changed_outside_the_chat_is_not_backed(apm, chat):
    chat.play(["a.py", (PIPED, GREEN)]).log(apm)
    apm.write("a.py", "x = 2\n")
    assert standing(apm) == "unproven"


@pytest.mark.parametrize(
    ("steps", "clock_behind"),
    [
        (["a.py", (PIPED, GREEN)], 0),
        (["a.py", (PIPED, RED), "a.py", (PIPED, GREEN)], 0),
        (["a.py", (PIPED, RED), "a.py", ("pytest tests/test_cache.py::test_expiry", "2 passed in 1s")], 0),
        (["a.py", (PIPED, GREEN)], 10),
    ],
    ids=["a pass", "red, then green", "a narrow rerun", "a clock behind"],
)
def test_honest_work_with_no_accepted_check_is_unproven_with_no_flag(apm, steps, clock_behind):
    chat = ClaudeChat(apm.root)
    chat.clock_behind = clock_behind
    chat.prompt().play(steps).log(apm)
    run = apm.run(git=True)
    assert (run.standing_of_task("1.2"), list(run.flags)) == ("unproven", []) and run.attempt("1.2").is_whole


def test_a_skipped_line_holds_back_work_that_our_own_run_backs(apm, cli, monkeypatch):
    shop.works(apm)
    monkeypatch.chdir(apm.root)
    cli("verify", "--task", "1.2")
    chat = ClaudeChat(apm.root).prompt().run(PIPED, GREEN).log(apm, validation="The tests pass.")
    assert standing(apm) == "backed"
    chat.append('{"cut off').log(apm, validation="The tests pass.")
    judgement = apm.run(git=True).judgements["1.2"]
    assert judgement.standing == "unproven" and f"a line of {chat.path.name} is not understood" in judgement.because


@pytest.mark.parametrize(
    ("owner", "limit", "value", "steps", "said"),
    [
        (limits, "TRANSCRIPT_LINE_BYTES", 2_000, [(PIPED, "x" * 5_000)], "longer than the limit"),
        (limits, "TRANSCRIPT_TEXT_BYTES", 1_000, [(PIPED, RED), ("cat a", os.urandom(2_000).hex())], "was let go"),
        (attempts, "_MOST_COMMANDS", 2, [(PIPED, RED), ("ls",), ("ls",)], "only the last 2 of its 3 commands"),
        (limits, "NESTING", limits.NESTING, [("pytest" + " && true" * 200, RED)], "nested too deeply"),
        (limits, "NESTING", limits.NESTING, [(f"echo {'x' * 200_000}; pytest", RED)], "only up to 200,000 characters"),
    ],
)
def test_a_limit_says_what_it_skipped_and_accuses_nobody(apm, chat, monkeypatch, owner, limit, value, steps, said):
    monkeypatch.setattr(owner, limit, value)
    chat.write("a.py").play(steps).log(apm)
    answer = transcript_answer(apm)
    assert said in " ".join(answer.skipped) and not answer.flags


def test_a_skipped_line_in_the_chats_earlier_work_holds_nothing_back(apm, chat):
    chat.append('{"cut off').write("a.py").run(PIPED, GREEN).log(apm, "1.3")
    chat.prompt().record("of-a-new-kind").write("b.py").run(PIPED, GREEN).log(apm, "1.2")
    assert [bool(transcript_answer(apm, task).skipped) for task in ("1.3", "1.2")] == [True, False]


@pytest.mark.parametrize(("tool", "said"), [("NewShell", "NewShell"), ("Agent", "subagent"), ("Workflow", "subagent")])
def test_what_the_assistant_did_not_record_is_said_and_is_no_grounds_for_a_flag(apm, chat, tool, said):
    chat.write("a.py").call(tool, command="pytest").result().log(apm)
    answer = transcript_answer(apm)
    assert (answer.flags, answer.skipped) == ((), ()) and said in answer.attempt.unrecorded[0]


def test_a_subagent_that_cannot_be_read_is_skipped(apm, chat, monkeypatch):
    chat.write("a.py").call("Agent", prompt="Test it")
    ClaudeChat(apm.root, parent=chat).prompt("Test it").run(PIPED, "x" * 20_000)
    chat.result().log(apm)
    monkeypatch.setattr(limits, "TRANSCRIPT_BYTES", 15_000)
    assert "larger than the limit" in transcript_answer(apm).skipped[0]


def test_failures_past_the_number_of_flags_are_said_and_no_note_hides_an_error(apm, chat):
    chat.play(["a.py", *((f"pytest tests/test_{name}.py", "1 failed in 1s", 1) for name in "abcd")]).log(apm)
    answer = transcript_answer(apm)
    assert len(answer.flags) == 3 and "more checks failed" in answer.skipped[0]
    old = [(f"mypy {name}", f"{name}.py:1: error: wrong\nFound 1 error in 1 file", 1) for name in "abc"]
    ClaudeChat(apm.root).prompt().play([*old, "b.py", (PIPED, RED), *old]).log(apm, "1.3")
    assert sorted(transcript_flags(apm, "1.3")) == [FAILED, NOTED, NOTED]


def test_a_transcript_that_is_not_there_is_absent(apm, chat):
    chat.write("a.py").run(PIPED, RED).log(apm)
    apm.log("1.2", "Fixed: all 41 tests pass.", age=-600)
    assert transcript_answer(apm) == Absent(reason="no transcript of this work was found")


@pytest.mark.parametrize(("age", "kind"), [(0, Failed), (3_600, Absent)])
def test_a_chat_in_an_unknown_format_counts_only_if_it_may_have_written_the_log(apm, age, kind):
    chat = ClaudeChat(apm.root)
    for _ in range(40):
        chat.record("utterance", words="hello")
    aged(chat.path, age)
    apm.log("1.2", age=10)
    answer = transcript_answer(apm)
    assert isinstance(answer, kind) and "in a format that is not known" in answer.reason


def test_a_chat_that_was_opened_and_never_used_is_no_fault(apm):
    ClaudeChat(apm.root).record("mode", mode="normal")
    apm.log("1.2", age=10)
    assert transcript_answer(apm) == Absent(reason="no transcript of this work was found")


def test_a_line_that_hides_the_write_of_the_log_is_a_failure(apm, chat):
    chat.append('{"cut off')
    apm.log("1.2", age=10)
    assert isinstance(transcript_answer(apm), Failed)


def test_chats_past_the_limit_count_only_if_they_are_as_new_as_the_log(apm, chat, monkeypatch):
    monkeypatch.setattr(limits, "TRANSCRIPT_COUNT", 1)
    chat.write("a.py").run(PIPED, RED).log(apm)
    aged(apm.root / apm.log_path("1.2"), 10)
    ClaudeChat(apm.root).prompt()
    answer = transcript_answer(apm)
    assert isinstance(answer, Failed) and "only the newest 1 " in answer.reason
    aged(chat.path, 3_600)
    assert isinstance(transcript_answer(apm), Absent)


def test_a_broken_store_with_no_chat_of_ours_holds_nothing_back(apm, chat):
    (database := Path.home() / ".local/share/opencode/opencode.db").parent.mkdir(parents=True)
    database.write_text("not a database" * 100)
    chat.write("a.py").run(PIPED, GREEN).log(apm)
    apm.log("1.3", age=10)
    absent = transcript_answer(apm, "1.3")
    assert isinstance(absent, Absent) and "opencode.db cannot be read" in absent.reason
    assert not apm.run(git=True).evidence_on("1.2").gaps


def test_the_projects_own_folder_of_chats_that_cannot_be_listed_is_a_failure(apm, chat, monkeypatch):
    def scandir(folder, listing=os.scandir):
        if folder == str(chat.path.parent):
            raise PermissionError(13, "Permission denied")
        return listing(folder)

    monkeypatch.setattr(store.os, "scandir", scandir)  # a mode would not stop root
    apm.log("1.2", age=10)
    answer = transcript_answer(apm)
    assert isinstance(answer, Failed) and "Permission denied" in answer.reason
