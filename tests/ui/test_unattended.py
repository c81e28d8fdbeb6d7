"""Automatic relay on screen, and coming back to it."""

import json

import pytest

from apm_tui.delivery.bindings import Bindings
from tests.helpers.relay import CountedChats
from tests.helpers.screen import story, using
from tests.helpers.shop import accept, breaks_a_test, mends, works, worktree


def with_chats(apm, **settings):
    project, chats = apm.project(send={"delay_ms": 0}, **settings), CountedChats()
    chats.bind_all(Bindings(chats, project.journal, apm.root), apm.root)
    return project, chats


@story
async def test_one_key_starts_and_pauses_it_and_another_cancels_a_countdown(apm):
    apm.dispatch("1.2")
    accept(apm)
    project, chats = with_chats(apm, relay={"countdown_s": 600})
    async with using(project, (60, 20), chats) as user:
        assert "AUTO" not in user.screen
        await user.press("A")
        await user.sees(" AUTO ", "auto: sending in", "esc cancels")
        await user.press("escape")
        await user.sees("auto: needs you: you cancelled")
        await user.press("A")
        await user.sees("auto paused")
        assert "auto:" not in user.screen and chats.submits == []


@story
async def test_a_backed_report_goes_and_a_lie_stops_and_calls(apm, tmp_path):
    told = tmp_path / "told"
    works(apm)
    project, chats = with_chats(apm, relay={"countdown_s": 0, "returns": 0}, notify={"command": ["tee", str(told)]})
    async with using(project, multiplexer=chats) as user:
        await user.press("A")
        await user.sees("with manager")
        breaks_a_test(apm, "1.3")
        await user.sees("auto: needs you: the report is contradicted")
        await user.sees("─ 1.3 List the kites", "⚑ Contradicted")
        await user.until(lambda: told.exists() and told.read_text())
        assert (json.loads(told.read_text())["tasks"], len(chats.submits)) == (["1.3"], 1)
        await user.press("t")
        await user.sees("automatic", "backed: your check")


def test_outside_tmux_it_is_refused(apm, cli, monkeypatch):
    monkeypatch.setattr("apm_tui.cli.dashboard.require_terminal", lambda: None)
    status, _, said = cli(apm.root, "--auto")
    assert status == 2 and "inside tmux" in said


@story
async def test_after_an_absence_one_panel_tells_what_happened_until_the_next_key(apm):
    works(apm)
    async with using(apm.project(notify={"away_s": 0}), (70, 25)) as user:
        await user.sees("backed")
        await user.press("j")
        await user.no_longer_sees("While you were away")
    apm.track({"1.2": "Done"})
    apm.bus("api-agent", "report", "")
    breaks_a_test(apm, "1.3")
    async with using(apm.project(notify={"away_s": 0}), (70, 25)) as user:
        await user.sees("While you were away", "Done     1  1.2 backed", "Flagged  1  1.3", "Waiting  1  manager")
        await user.press("j")
        await user.no_longer_sees("While you were away")


@story
async def test_a_short_pause_is_no_absence(apm):
    async with using(apm.project()) as user:
        await user.press("j")
    breaks_a_test(apm, "1.3")
    async with using(apm.project()) as user:
        await user.sees("contradicted")
        assert "While you were away" not in user.screen


@pytest.mark.parametrize(("key", "said"), [("enter", "backed reports go by themselves"), ("escape", "prompts only")])
@story
async def test_with_no_check_it_asks_for_one_and_says_what_it_will_carry(apm, key, said):
    apm.write("Makefile", "test:\n\ttrue\n")
    project, chats = with_chats(apm)
    async with using(project, multiplexer=chats) as user:
        await user.press("A")
        await user.sees("Check command", "make test")
        await user.press(key)
        await user.sees(" AUTO ", said)


@story
async def test_one_key_sends_contradicted_work_back_to_its_worker(apm):
    breaks_a_test(apm)
    project, chats = with_chats(apm)
    async with using(project, multiplexer=chats) as user:
        await user.sees("Contradicted", "test_total")
        await user.settled()
        await user.press("R")
        await user.sees("Sent to api-agent")
        mends(apm)
        await user.sees("Backed")
        await user.press("R")
        await user.sees("What should change?")
    (returned,) = chats.submits
    assert "test_total" in returned


@story
async def test_untested_work_goes_back_with_a_request_for_tests(apm):
    worktree(apm, "1.2").commit({"cache.py": "def size():\n    return 7\n"})
    apm.finish("1.2", "It works.")
    project, chats = with_chats(apm)
    async with using(project, multiplexer=chats) as user:
        await user.sees("Untested")
        await user.settled()
        await user.press("R")
        await user.sees("What should change?")
        await user.press("enter")
        await user.sees("Sent to api-agent")
    assert "Add tests that fail without your change to cache.py: size()." in chats.submits[0]


@story
async def test_one_key_opens_the_chats_of_the_stage_with_the_users_own_command(apm):
    apm.dispatch("1.3")
    chats, launched = CountedChats(), []

    def open_pane(command, folder, title):
        launched.append((command, title))
        return CountedChats.open(chats, command, folder)

    chats.open = open_pane
    project = apm.project(send={"delay_ms": 0}, assistants={"claude": {"launch": ["sh", "--mine"]}})
    async with using(project, multiplexer=chats) as user:
        await user.press("B")
        await user.sees("Opened ")
        await user.press("B")
        await user.sees("has its pane already")
    assert sorted(launched) == [
        (("sh", "--mine"), f"project: {chat}") for chat in ("api-agent", "manager", "web-agent")
    ]
    # The chat whose first prompt starts it is left unused for that prompt.
    assert sorted(chats.submits) == ["/apm-3-initiate-worker api-agent", "/apm-9-recover manager"]


@story
async def test_an_assistant_that_is_not_installed_is_not_offered(apm, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda program: None)
    async with using(apm.project(), multiplexer=CountedChats()) as user:
        await user.press("B")
        await user.sees("No assistant is installed")
