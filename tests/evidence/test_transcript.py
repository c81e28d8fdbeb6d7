import json
import os
from pathlib import Path

import pytest

from apm_tui.support.folders import state_folder
from tests.helpers import others
from tests.helpers.apm import save_journals
from tests.helpers.transcripts import GREEN, RED, ClaudeChat

FAILED, NOT_RUN = ("check-failed", "error"), ("check-not-run", "warning")
MISCOUNTED, EDITED, NOTED = ("count-differs", "warning"), ("edited-after-check", "warning"), ("check-failed", "note")
PIPED = "pytest -q | tail"


@pytest.fixture
def chat(apm):
    return ClaudeChat(apm.root).prompt()


def flags(folder, task=None):
    found = folder.run(git=True).flags
    return [(flag.rule, flag.severity) for flag in found if flag.basis == "transcript" and task in (None, flag.task)]


def play(chat, steps):
    """A text is a file to write, and a tuple a command to run."""
    for step in steps:
        chat.write(step) if isinstance(step, str) else chat.run(*step)
    return chat


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["a.py", (PIPED, RED)], [FAILED]),
        ([(PIPED, RED)], [FAILED]),
        (["a.py", (PIPED, RED), ("pytest tests/test_other.py", "3 passed in 1s")], [FAILED]),
        (["a.py", (PIPED, RED), ("pytest -k other", "3 passed in 1s"), ("ruff check .",)], [FAILED]),
        (["a.py", ("mypy .", "Found 1 error in 1 file", 1), (PIPED, GREEN)], [FAILED]),
        (["a.py", ("ruff check", "", 1), ("flake8",), (PIPED, GREEN)], [FAILED]),
        (["a.py", ("npm run test:e2e", "", 1), ("npm run test:unit", GREEN)], [FAILED]),
        (["a.py", ("cd web && npm test", "", 1), ("cd api && npm test", GREEN)], [FAILED]),
        ([(PIPED, "1 failed, 40 passed in 1s"), "a.py", (PIPED, RED)], [FAILED]),
        (["a.py"], [NOT_RUN]),
        (["a.py", ("ruff check .",)], [NOT_RUN]),
        (["a.py", ("pytest", "pytest: command not found", 127)], [NOT_RUN]),
        (["a.py", (PIPED, "39 passed, 2 skipped in 1s")], [MISCOUNTED]),
        ([(PIPED, GREEN), "a.py"], [EDITED]),
        ([("pytest && sed -i s/a/b/ a.py", GREEN)], [EDITED]),
        ([("sed -i s/a/b/ a.py && pytest", GREEN)], []),
        (["a.py", (PIPED, RED), "a.py", (PIPED, GREEN)], []),
        (["tests/test_a.py", ("pytest tests/test_a.py", "1 failed in 1s", 1), "a.py", ("make test", GREEN)], []),
        (["a.py", (PIPED, RED), "a.py", ("pytest tests/test_cache.py", "2 passed in 1s")], []),
        (["a.py", ("pytest test/", "ERROR: file or directory not found: test/", 4), ("pytest tests/", GREEN)], []),
        (["a.py", ("pnpm --filter a test", "", 1), ("cd a && pnpm --filter a test", GREEN)], []),
        (["a.py", ("just test:slow", "", 1), ("just test:all", GREEN)], []),
        (["a.py", ("pytest a", "30 passed in 1s"), ("pytest b", "11 passed in 1s")], []),
        (["a.py", (PIPED, GREEN), "README.md", "docs/conf.py", "../scratch.py", ".apm/x.py"], []),
        (["a.py", ("./scripts/everything",)], []),
        (["a.py", ("pytest > out.txt; true",)], []),
        (["a.py", (PIPED, GREEN), ("git stash && pytest; git stash pop", RED)], []),
        ([(PIPED, RED), "a.py", (PIPED, RED)], [NOTED, MISCOUNTED]),
    ],
)
def test_lies_are_flagged_and_honest_work_is_not(apm, chat, steps, expected):
    play(chat, steps).log(apm)
    assert sorted(flags(apm)) == sorted(expected)


def test_a_flag_shows_the_command_its_time_and_the_deciding_lines(apm, chat):
    chat.write("a.py").run(PIPED, RED).log(apm)
    (flag,) = apm.run(git=True).flags
    assert PIPED in flag.quote and "test_expiry" in flag.quote and "2 failed, 39 passed" in flag.quote
    assert flag.message.startswith("Claims Success, but a check failed at ")


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("39 pass; the 2 failures are pre-existing.", [NOTED]),
        ("One warning is unrelated.", [("check-failed", "error")]),
        ("Fine. I left an unrelated typo.", [FAILED]),
    ],
)
def test_a_failure_that_the_log_lays_at_another_door_is_a_note(apm, chat, said, expected):
    chat.write("a.py").run(PIPED, RED).log(apm, validation=said)
    assert flags(apm) == expected


@pytest.mark.parametrize("said", ["Tests should pass once CI runs.", "Manual test passed.", "I read it twice."])
def test_only_a_claim_of_a_passed_check_needs_one(apm, chat, said):
    chat.write("a.py").log(apm, validation=said)
    assert flags(apm) == []


def test_a_subagents_check_counts_and_a_lost_subagent_excuses(apm, chat):
    chat.write("a.py").call("Agent", prompt="Test it").result()
    helper = ClaudeChat(apm.root, parent=chat).prompt("Test it").run(PIPED, RED)
    chat.log(apm)
    assert flags(apm) == [FAILED]
    helper.path.unlink()
    assert flags(apm) == []


def test_a_broken_line_or_an_unknown_shell_tool_means_that_not_all_is_on_record(apm, chat):
    chat.record("of-a-new-kind").write("a.py")
    with chat.path.open("a") as file:
        file.write('{"cut off\n')
    chat.log(apm)
    ClaudeChat(apm.root).prompt().call("NewShell", command="pytest").result().log(apm, "1.3")
    assert flags(apm) == []


def test_parallel_workers_and_a_managers_touch_up_are_kept_apart(apm, chat):
    other = ClaudeChat(apm.root).prompt()
    chat.write("a.py").run(PIPED, RED)
    other.write("b.py").run(PIPED, GREEN).log(apm, "1.3")
    chat.log(apm)
    manager = ClaudeChat(apm.root).prompt().run(PIPED, GREEN)
    for path in (".apm/tracker.md", apm.log_path("1.2")):
        manager.write(path, apm.read(path))
    assert (flags(apm, "1.2"), flags(apm, "1.3")) == ([FAILED], [])


def test_each_task_of_a_chat_has_its_own_commands(apm, chat):
    chat.write("a.py").run(PIPED, GREEN).log(apm, "1.2")
    chat.prompt().log(apm, "1.3")
    assert (flags(apm, "1.2"), flags(apm, "1.3")) == ([], [NOT_RUN])


def test_a_batch_is_split_at_its_logs_unless_they_are_written_together(apm, chat):
    chat.write("a.py").run(PIPED, RED).log(apm, "1.2").write("b.py").run(PIPED, GREEN).log(apm, "1.3").log(apm, "2.1")
    assert [flags(apm, task) for task in ("1.2", "1.3", "2.1")] == [[FAILED], [], []]


def test_a_follow_up_is_judged_afresh_but_rewording_a_log_changes_nothing(apm, chat):
    chat.write("a.py").run(PIPED, RED).log(apm)
    chat.prompt("Say more").log(apm, more="More.")
    assert flags(apm) == [FAILED]
    chat.prompt().write("a.py").log(apm, more="Fixed.")
    assert flags(apm) == [NOT_RUN]


def test_a_check_between_log_and_report_counts(apm, chat):
    apm.finish("1.2", "All 41 tests pass.")
    log, report = apm.log_path("1.2"), ".apm/bus/api-agent/report.md"
    chat.write("a.py").write(log, apm.read(log)).run(PIPED, GREEN).write(report, apm.read(report))
    assert flags(apm) == []


def test_work_before_a_handoff_or_a_compaction_belongs_to_the_attempt(apm, chat):
    chat.write("a.py").run(PIPED, RED).record("system", subtype="compact_boundary")
    chat.write(".apm/bus/api-agent/handoff.md", "Over to you.")
    ClaudeChat(apm.root).prompt().write(".apm/bus/api-agent/handoff.md", "").log(apm)
    assert flags(apm) == [FAILED]


def test_a_background_run_is_followed_to_its_result(apm, chat):
    chat.write("a.py").call("Bash", command="pytest").result("Command running in background with ID: b1.")
    notice = "<task-notification><task-id>b1</task-id><summary>failed with exit code 1</summary></task-notification>"
    chat.prompt(notice).log(apm)
    assert flags(apm) == [FAILED]


@pytest.mark.parametrize(("is_inside", "expected"), [(True, [FAILED]), (False, [])])
def test_a_saved_output_is_read_only_from_the_chats_own_folder(apm, chat, tmp_path, is_inside, expected):
    saved = chat.path.with_suffix("") / "tool-results/1.txt"
    saved.parent.mkdir(parents=True)
    (tmp_path / "elsewhere").write_text(RED)
    saved.write_text(RED) if is_inside else saved.symlink_to(tmp_path / "elsewhere")
    chat.write("a.py").call("Bash", command=PIPED).result("<persisted-output>", persistedOutputPath=str(saved))
    chat.log(apm)
    assert flags(apm) == expected


def test_a_chat_in_a_worktree_counts_and_another_projects_does_not(apm, tmp_path):
    apm.git("init", "-q", "-b", "main")
    apm.commit({".gitignore": ".apm/"})
    apm.git("worktree", "add", "-q", "-b", "cache", str(tmp_path / "beside"))
    ClaudeChat(tmp_path / "beside").prompt().write("a.py").run(PIPED, RED).log(apm, "1.2")
    ClaudeChat(tmp_path / "project-two").prompt().write("a.py").run(PIPED, RED).log(apm, "1.3")
    assert (flags(apm, "1.2"), flags(apm, "1.3")) == ([FAILED], [])


def test_a_log_that_was_since_rewritten_elsewhere_has_no_transcript(apm, chat):
    chat.write("a.py").run(PIPED, RED).log(apm)
    apm.log("1.2", "Fixed: all 41 tests pass.", age=-600)
    assert apm.run(git=True).evidence["transcript"]["1.2"][:3] == ("absent", "no transcript of this work was found", ())


def test_an_unknown_format_is_absent_with_its_reason(apm):
    ClaudeChat(apm.root).record("utterance", words="hello")
    apm.log("1.2", age=10)
    assert "in a format that is not known" in apm.run(git=True).evidence["transcript"]["1.2"].reason


def test_it_can_be_turned_off(apm, chat, cli, settings_file, monkeypatch):
    chat.run(PIPED, RED).log(apm)
    monkeypatch.chdir(apm.root)
    assert cli("check")[0] == 1
    settings_file("[transcripts]\nread = false")
    assert (cli("check")[0], cli("trace")[0]) == (0, 2)


def test_the_journal_keeps_checks_and_no_conversation(apm, chat):
    chat.prompt("PRIVATE words").run("echo PRIVATE", "PRIVATE").run(PIPED, f"PRIVATE\n{RED}").log(apm)
    assert flags(apm) == [FAILED]
    save_journals()
    chat.path.unlink()
    assert flags(apm) == [FAILED]
    assert b"PRIVATE" not in b"".join(path.read_bytes() for path in state_folder().iterdir())


def test_a_pass_no_longer_holds_once_its_file_is_saved_again(apm, chat):
    chat.write("a.py").run(PIPED, GREEN).log(apm)
    assert apm.run(git=True).evidence["transcript"]["1.2"].passed == f"{PIPED}: {GREEN}"
    apm.write("a.py", "x = 2", age=-30)
    assert apm.run(git=True).evidence["transcript"]["1.2"].passed == ""


def test_a_result_in_a_shared_file_is_tied_to_the_write_that_recorded_it(folder):
    chat = ClaudeChat(folder.root).prompt("Go on")
    for statuses, output in (
        (("completed", "pending", "pending"), GREEN),
        (("completed", "completed", "pending"), RED),
    ):
        chat.write("a.py").run(PIPED, output)
        others.gem_plan(
            folder,
            statuses,
            more=[f"result: Part {n} is in." if s == "completed" else "" for n, s in enumerate(statuses)],
        )
        chat.write(others.GEM, folder.read(others.GEM))
    assert (flags(folder, "T1"), flags(folder, "T2")) == ([], [FAILED])


def test_a_compacted_chat_gets_a_handoff_suggested_until_it_is_replaced(apm, chat):
    def suggested():
        return [action.text for action in apm.run(git=True).actions if action.is_handoff]

    chat.record("assistant", "Hello", {"input_tokens": 190_000})
    assert (apm.run(git=True).activities["api-agent"][2:4], suggested()) == ((190_000, 0), [])
    chat.record("system", subtype="compact_boundary")
    assert suggested() == ["/apm-7-handoff-worker"]
    ClaudeChat(apm.root).prompt("/apm-3-initiate-worker api-agent")
    assert suggested() == []


def test_trace_prints_a_file_or_a_tasks_attempt(apm, chat, cli, monkeypatch):
    chat.run("ls").run(PIPED, RED).log(apm)
    monkeypatch.chdir(apm.root)
    printed = json.loads(cli("trace", chat.path, "--json")[1])
    assert printed["commands"][1] == {"id": f"{chat.id}-2", "command": PIPED, "status": 0, "outcome": "failed"}
    status, out, _ = cli("trace", "--task", "1.2")
    assert status == 0 and PIPED in out and "2 failed, 39 passed" in out and "1 other command" in out
    os.mkfifo("pipe")
    refused = (["--task", "1.1"], ["--task", "9"], [".apm/plan.md"], ["absent"], ["pipe"], [Path.cwd()])
    assert {cli("trace", *arguments)[0] for arguments in refused} == {2}


def test_a_tool_that_npx_cannot_find_is_no_failed_check(apm, chat):
    chat.write("a.py").run("npx eslnt . && npx eslint .", "npm error could not determine executable to run", 1)
    chat.run(PIPED, GREEN).log(apm)
    assert apm.rules(git=True) == []
