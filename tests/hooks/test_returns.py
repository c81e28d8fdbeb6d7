"""`apm-tui hook` with the real judge and a real check. The test plays the assistant."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.helpers.relay import Unattended
from tests.helpers.terminal import eventually, is_running
from tests.helpers.transcripts import ClaudeChat
from tests.hooks.helpers import (
    BROKEN_SHOP,
    BROKEN_TEST,
    MENDED_SHOP,
    TEST_MEMBER,
    accept_check,
    call_hook,
    open_shop,
    stop_input,
)


@pytest.fixture
def journal(apm):
    return open_shop(apm)


def reports(apm, code, status="Success"):
    apm.write("shop.py", code)
    apm.write("test_member.py", TEST_MEMBER)
    apm.finish("1.2", status=status)


def ends_turn(apm, *options, chat_id="worker", folder=""):
    """The message that the chat is handed, or nothing if it may stop."""
    done = call_hook("hook", "claude", *options, input=stop_input(apm.root / folder, chat_id))
    assert "unexpected error" not in done.stderr, done.stderr
    return done.stdout and json.loads(done.stdout)["reason"]


def test_the_count_ends_the_loop_and_the_user_is_called_once(apm, journal, settings_file, tmp_path):
    told = tmp_path / "told"
    settings_file(f'[relay]\nreturns = 2\n[notify]\ncommand = ["tee", "-a", "{told}"]')
    reports(apm, BROKEN_SHOP)

    assert BROKEN_TEST in ends_turn(apm, folder=".apm/memory")
    assert BROKEN_TEST in ends_turn(apm)
    assert not told.exists()
    assert (ends_turn(apm), ends_turn(apm)) == ("", "")

    (event,) = map(json.loads, told.read_text().splitlines())
    assert (event["tasks"], event["standing"]) == (["1.2"], "contradicted")


def test_mended_work_may_stop_and_is_backed(apm, journal):
    reports(apm, BROKEN_SHOP)
    assert ends_turn(apm)

    reports(apm, MENDED_SHOP)

    assert ends_turn(apm) == ""
    assert apm.run(git=True).standing_of_task("1.2") == "backed"


@pytest.mark.parametrize("status", ["Partial", "Failed"])
def test_an_honest_report_is_never_held(apm, journal, status):
    reports(apm, BROKEN_SHOP, status)
    assert ends_turn(apm) == ""


def test_the_managers_chat_is_never_held(apm, journal):
    reports(apm, BROKEN_SHOP)
    worker = ClaudeChat(apm.root).prompt().log(apm, "1.2")

    assert ends_turn(apm, chat_id="manager") == ""
    assert BROKEN_TEST in ends_turn(apm, chat_id=worker.path.stem)


@pytest.mark.parametrize("first", ["hook", "relay"])
def test_a_hook_and_a_relay_together_send_once(apm, journal, first):
    reports(apm, BROKEN_SHOP)
    handed = [ends_turn(apm)] if first == "hook" else []
    unattended = Unattended(apm)
    try:
        typed = unattended.step(4)
    finally:
        unattended.stop()

    assert [BROKEN_TEST in message for message in handed + typed] == [True]
    assert [each.by for each in apm.run().returns["1.2"]] == [first]


def test_a_check_longer_than_the_limit_is_ended_and_is_no_block(apm, journal, tmp_path):
    accept_check(apm.root, f"echo $$ > {tmp_path}/pid; exec sleep 600")
    reports(apm, BROKEN_SHOP)

    assert ends_turn(apm, "--seconds", "12") == ""
    eventually(lambda: not is_running((tmp_path / "pid").read_text().strip()))


def test_broken_settings_are_no_block(apm, journal, settings_file):
    reports(apm, BROKEN_SHOP)
    settings_file("[relay")
    assert ends_turn(apm) == ""


def test_a_newer_journal_is_no_block(apm, journal):
    reports(apm, BROKEN_SHOP)
    with closing(sqlite3.connect(journal)) as connection:
        connection.execute("PRAGMA user_version = 99")
    assert ends_turn(apm) == ""


def test_a_return_that_cannot_be_counted_is_not_made(apm, journal):
    reports(apm, BROKEN_SHOP)
    with closing(sqlite3.connect(journal)) as other:
        other.execute("BEGIN IMMEDIATE")  # others can still read
        assert ends_turn(apm) == ""
