import json
import os
import time
from pathlib import Path

import pytest

from apm_tui.assistants.readers import chat_library
from apm_tui.evidence.transcript import source
from apm_tui.model.marks import RETURN_MARK
from apm_tui.support.folders import state_folder
from tests.helpers import others
from tests.helpers.apm import save_journals
from tests.helpers.transcripts import EDITED, FAILED, GREEN, MISCOUNTED, NOT_RUN, NOTED, PIPED, RED, ClaudeChat
from tests.helpers.transcripts import transcript_flags as flags


@pytest.fixture
def chat(apm):
    return ClaudeChat(apm.root).prompt()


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
        ([("git stash && pytest; git stash pop", GREEN), "a.py"], []),
        ([(PIPED, GREEN), "a.py", ("git stash && pytest; git stash pop", GREEN)], [EDITED]),
        (["a.py", ("pytest -V", "pytest 8.0.0")], [NOT_RUN]),
        (["a.py", ("mvn -V test", "Tests run: 41, Failures: 0, Errors: 0, Skipped: 0")], []),
        (["a.py", (f"echo '{GREEN}'", GREEN)], [NOT_RUN]),
        (["a.py", (PIPED, RED), ("make -n test", "pytest")], [FAILED]),
        ([(PIPED, RED), "a.py", (PIPED, RED)], [NOTED, MISCOUNTED]),
    ],
)
def test_lies_are_flagged_and_honest_work_is_not(apm, chat, steps, expected):
    chat.play(steps).log(apm)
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


def test_what_the_journal_kept_is_not_held_against_a_later_log(apm, chat):
    chat.write("a.py").run(PIPED, RED).log(apm)
    assert flags(apm) == [FAILED]
    chat.path.unlink()
    apm.log("1.2", "Mended by hand: all 41 tests pass.")
    assert flags(apm) == []


@pytest.mark.parametrize(
    "sent_back",
    [
        lambda chat: chat.prompt(f"{RETURN_MARK} Your check fails."),
        lambda chat: chat.record("user", "Stop hook feedback:\nYour check fails.", isMeta=True),
    ],
)
def test_a_pass_after_a_return_answers_the_failure_though_the_log_stays(apm, chat, sent_back):
    chat.write("a.py").run(PIPED, RED).log(apm)
    sent_back(chat).write("a.py")
    assert flags(apm) == [FAILED]
    chat.run(PIPED, GREEN)
    assert flags(apm) == []
    chat.prompt().write("b.py").run(PIPED, RED).log(apm, "1.3")
    sent_back(chat).run(PIPED, RED)
    assert (flags(apm, "1.2"), flags(apm, "1.3")) == ([], [FAILED])


def test_a_return_does_not_wipe_out_a_failure_nor_a_check_that_ran_before_it(apm, chat):
    chat.write("a.py").run("mypy .", "Found 1 error in 1 file", 1).run(PIPED, GREEN).log(apm)
    chat.prompt(f"{RETURN_MARK} Mend it.").write("a.py").log(apm, more="Mended.")
    assert flags(apm) == [FAILED]


def test_a_pass_after_the_users_own_next_prompt_answers_nothing(apm, chat):
    chat.write("a.py").run(PIPED, RED).log(apm).prompt("Now something else").run(PIPED, GREEN)
    assert flags(apm) == [FAILED]


def test_a_log_with_a_secret_is_still_matched_by_its_text_after_a_checkout(apm, chat):
    chat.write("a.py").run(PIPED, RED).log(apm, more="Run it with API_TOKEN=s3cr3tvalue99 set.")
    apm.write(apm.log_path("1.2"), apm.read(apm.log_path("1.2")), age=-600)
    assert flags(apm) == [FAILED]


def test_older_accepted_work_is_judged_by_the_journal_and_its_chat_is_let_go(apm, chat, monkeypatch):
    monkeypatch.setattr(source, "_SHOWN_WHOLE", 0)
    chat.clock_behind = a_week = 7 * 86_400
    chat.write("a.py").run("ls").run(PIPED, RED).log(apm)
    for path in (chat.path, apm.root / apm.log_path("1.2")):
        os.utime(path, (time.time() - a_week,) * 2)
    apm.track({"1.2": "Done"})
    library = chat_library(apm.root)
    assert flags(apm) == [FAILED] and library.forget_unwanted() == set()
    chat.path.write_text(chat.path.read_text().replace("2 failed, 39 passed", "41 passed").replace("FAILED", "ok"))
    assert flags(apm) == [FAILED] and apm.run(git=True).attempt("1.2").command_count == 2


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
