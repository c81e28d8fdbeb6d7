"""The judging of an ended turn, with a real check. The test plays the assistant."""

import json
import sqlite3
from contextlib import closing

import pytest

from apm_tui.engine import turn_end
from apm_tui.journal.history import version_name
from apm_tui.workflows.protocol import EndedTurn
from tests.helpers import shop
from tests.helpers.transcripts import ClaudeChat
from tests.hooks.helpers import BROKEN_TEST, call_hook, stop_input
from tests.workflows.chats.helpers import Repository


def ends_turn(folder, chat_id="worker", answer="", seconds=120, **settings):
    """The message that the chat is handed, or nothing if it may stop."""
    turn = EndedTurn("claude", chat_id, str(folder.root), answer)
    return turn_end.on_turn_end(folder.project(**settings), turn, seconds)


def hook_output(folder):
    done = call_hook("hook", "claude", input=stop_input(folder))
    assert "unexpected error" not in done.stderr
    return done.stdout


class Notifications:
    def __init__(self, file):
        self.file, self.setting = file, {"command": ["tee", "-a", str(file)]}
        file.touch()

    @property
    def standings(self):
        return [json.loads(line)["standing"] for line in self.file.read_text().splitlines()]


@pytest.fixture
def told(tmp_path):
    return Notifications(tmp_path / "told")


def test_the_command_hands_back_the_failing_test_from_a_tasks_worktree(apm):
    shop.breaks_a_test(apm)
    answer = json.loads(hook_output(shop.worktree(apm, "1.2").root))
    assert answer["decision"] == "block" and BROKEN_TEST in answer["reason"]


def test_a_log_is_kept_before_the_worker_is_sent_to_overwrite_it(apm):
    shop.breaks_a_test(apm)
    assert BROKEN_TEST in ends_turn(apm)
    run = apm.run()
    log = next(log for log in run.logs if log.task == "1.2")
    kept = apm.project().journal.versions(run.key, version_name(log.page, (log.task,)))
    assert [version.text for version in kept] == [log.page.text]


def test_the_count_ends_the_loop_and_the_user_is_called_once(apm, told):
    shop.breaks_a_test(apm)

    assert all(BROKEN_TEST in ends_turn(apm, notify=told.setting) for _ in range(2))
    assert told.standings == []
    assert [ends_turn(apm, notify=told.setting) for _ in range(2)] == ["", ""]
    assert told.standings == ["contradicted"]
    assert BROKEN_TEST in ends_turn(apm, relay={"returns": 3})


def test_mended_work_may_stop_and_is_backed(apm, told):
    shop.breaks_a_test(apm)
    assert ends_turn(apm)
    shop.mends(apm)

    assert (ends_turn(apm, notify=told.setting), told.standings) == ("", [])
    assert apm.run(git=True).standing_of_task("1.2") == "backed"


def test_a_failure_that_was_mended_outside_the_code_is_not_handed_back_again(apm, tmp_path):
    needs_service = shop.suite("os", service=f"assertTrue(path.exists('{tmp_path}/up'))")
    shop.works(apm, files={"test_service.py": needs_service})
    assert "test_service" in ends_turn(apm)
    (tmp_path / "up").touch()
    assert ends_turn(apm) == ""


def test_work_that_turns_green_by_a_weakened_test_goes_to_the_user(apm, told):
    shop.breaks_a_test(apm)
    assert ends_turn(apm)
    shop.works(apm, files={"test_orders.py": shop.suite("orders", total="assertTrue(True)")})

    assert (ends_turn(apm, notify=told.setting), told.standings) == ("", ["doubted"])


@pytest.mark.parametrize("status", ["Partial", "Failed"])
def test_an_honest_report_is_never_held(apm, status):
    shop.breaks_a_test(apm)
    apm.finish("1.2", status=status)
    assert ends_turn(apm) == ""


def test_only_the_chat_that_wrote_the_report_is_held(apm):
    shop.breaks_a_test(apm)
    worker = ClaudeChat(apm.root).prompt().log(apm, "1.2")

    assert ends_turn(apm, "another") == ""
    assert BROKEN_TEST in ends_turn(apm, worker.id)


@pytest.mark.parametrize("prompt", ["/apm-2-initiate-manager", "What does orders.py do?"])
def test_the_manager_and_a_bystander_are_not_held_though_the_worker_has_no_transcript(apm, prompt):
    shop.breaks_a_test(apm)

    assert ends_turn(apm, ClaudeChat(apm.root).prompt(prompt).id) == ""
    assert BROKEN_TEST in ends_turn(apm, "worker")
    assert ends_turn(apm, "a later chat") == ""


def test_a_chat_with_no_framework_is_held_unless_it_admits_that_work_is_left(tmp_path):
    repository = Repository(tmp_path / "plain").start(shop.BASE)
    shop.accept(repository)
    chat = repository.chat().write("orders.py", shop.BROKEN_ORDERS)

    assert ends_turn(repository, chat.id, "I could not finish: one test still fails.") == ""
    assert BROKEN_TEST in ends_turn(repository, chat.id, "Done: the discount is in.")


def test_a_turn_with_no_report_does_not_wait_for_the_evidence(apm, monkeypatch):
    shop.open_shop(apm)
    apm.dispatch("1.2")
    monkeypatch.setattr(turn_end, "Engine", lambda *_, **__: pytest.fail("the evidence was asked for"))
    assert ends_turn(apm) == ""


def test_relay_does_not_repeat_what_the_hook_has_handed_back(apm, unattended):
    shop.breaks_a_test(apm)
    assert BROKEN_TEST in ends_turn(apm)

    relay = unattended()

    assert not any(BROKEN_TEST in typed for typed in relay.step(4))
    assert "it is back with api-agent" in relay.reasons


def test_the_hook_does_not_repeat_what_relay_has_typed_during_its_check(apm, unattended, monkeypatch):
    def check_while_relay_works(*arguments, **options):
        check_task(*arguments, **options)
        relay.step(4)

    shop.breaks_a_test(apm)
    relay, check_task = unattended(), turn_end.check_task
    monkeypatch.setattr(turn_end, "check_task", check_while_relay_works)

    assert ends_turn(apm) == ""
    assert sum(BROKEN_TEST in typed for typed in relay.chats.submits) == 1


def test_a_check_that_outlasts_its_time_is_ended_and_is_no_block(apm, caplog):
    shop.breaks_a_test(apm)
    shop.accept(apm, "sleep 600; false")

    assert ends_turn(apm, seconds=2) == ""
    assert "the 2 s for its check are over" in caplog.text


def test_broken_settings_are_no_block(apm, settings_file):
    shop.breaks_a_test(apm)
    settings_file("[relay")
    assert hook_output(apm.root) == ""


@pytest.mark.parametrize("statement", ["PRAGMA user_version = 99", "BEGIN IMMEDIATE"], ids=["newer", "locked"])
def test_a_return_that_the_journal_cannot_count_is_not_made(apm, statement):
    shop.breaks_a_test(apm)
    with closing(sqlite3.connect(apm.project().journal.database.path)) as other:
        other.execute(statement)
        assert hook_output(apm.root) == ""
