"""Automatic relay on screen, and coming back to it."""

import json

from apm_tui.delivery.bindings import Bindings
from tests.helpers.relay import CountedChats, works
from tests.helpers.screen import story, using
from tests.helpers.transcripts import RED


def with_chats(apm, **settings):
    project, chats = apm.project(send={"delay_ms": 0}, **settings), CountedChats()
    chats.bind_all(Bindings(chats, project.journal, apm.root), apm.root)
    return project, chats


@story
async def test_one_key_starts_and_pauses_it_and_another_cancels_a_countdown(apm):
    apm.dispatch("1.2")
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
    project, chats = with_chats(apm, relay={"countdown_s": 0}, notify={"command": ["tee", str(told)]})
    async with using(project, multiplexer=chats) as user:
        await user.press("A")
        await user.sees("with manager")
        works(apm, "1.3", RED)
        await user.sees("auto: needs you: the report is contradicted")
        await user.sees("─ 1.3 List the kites", "⚑ Contradicted")
        await user.until(lambda: told.exists() and told.read_text())
        assert (json.loads(told.read_text())["tasks"], len(chats.submits)) == (["1.3"], 1)
        await user.press("t")
        await user.sees("automatic", "backed by")


def test_outside_tmux_it_is_refused(apm, cli, monkeypatch):
    monkeypatch.setattr("apm_tui.cli.dashboard._require_terminal", lambda: None)
    status, _, said = cli(apm.root, "--auto")
    assert status == 2 and "inside tmux" in said


@story
async def test_after_an_absence_one_panel_tells_what_happened_until_the_next_key(apm):
    works(apm)
    async with using(apm.project(notify={"away_s": 0}), (70, 25)) as user:
        await user.press("j")
        await user.no_longer_sees("While you were away")
    apm.track({"1.2": "Done"})
    apm.bus("api-agent", "report", "")
    works(apm, "1.3", RED)
    async with using(apm.project(notify={"away_s": 0}), (70, 25)) as user:
        await user.sees("While you were away", "Done     1  1.2 backed", "Flagged  1  1.3", "Waiting  1  manager")
        await user.press("j")
        await user.no_longer_sees("While you were away")


@story
async def test_a_short_pause_is_no_absence(apm):
    async with using(apm.project()) as user:
        await user.press("j")
    works(apm, "1.3", RED)
    async with using(apm.project()) as user:
        await user.sees("contradicted")
        assert "While you were away" not in user.screen
