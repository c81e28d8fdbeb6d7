import os
import time
from dataclasses import replace

import pytest

from apm_tui.delivery.bindings import ENDED, Bindings
from apm_tui.engine.panes import PanePoller
from apm_tui.model import WHOLE_RUN, Evidence
from apm_tui.model.commands import Activity
from apm_tui.model.evidence import ChatActivities
from tests.helpers.relay import CountedChats


@pytest.fixture
def poller(apm):
    chats = CountedChats()
    bindings = Bindings(chats, apm.project().journal, apm.root)
    chats.bind_all(bindings, apm.root)
    return PanePoller(bindings), chats


def test_tmux_is_not_asked_while_no_bound_pane_prints(poller, tmp_path):
    (poller, chats), asked, tty = poller, [], tmp_path / "tty"
    tty.touch()
    os.utime(tty, (0, time.time() - 60))
    panes = chats.panes
    chats.panes = lambda look_at=(): (asked.append(1), [pane._replace(tty=str(tty)) for pane in panes()])[1]
    for _ in range(3):
        poller.poll(None)
    assert len(asked) == 1
    chats.busy = {chats.pane_of["manager"]}
    tty.touch()
    assert poller.poll(None) and poller.chats["manager"].state == "working"


def test_a_pane_that_closes_needs_the_user_only_while_its_chat_has_a_message(apm, poller):
    poller, chats = poller
    apm.dispatch("1.2")
    apm.project().history.mark(apm.run(), apm.run().actions[0], "delivered")
    poller.poll(None)
    del chats.typed[chats.pane_of["api-agent"]], chats.typed[chats.pane_of["web-agent"]]
    for _ in range(2):
        poller.poll(None)
    troubles = {name: chat.trouble for name, chat in poller.with_lost_chats(apm.run()).items()}
    assert troubles == {"manager": "", "api-agent": ENDED}


@pytest.mark.parametrize(("recorded_ago", "stalled"), [(None, {"manager"}), (5_000, {"manager"}), (10, set())])
def test_a_chat_is_stalled_after_long_work_with_nothing_new_on_record(apm, poller, monkeypatch, recorded_ago, stalled):
    (poller, chats), run = poller, apm.run()
    chats.busy = {chats.pane_of["manager"]}
    poller.poll(None)
    assert poller.stalled(run, 900) == {}
    later = time.time() + 1_000
    monkeypatch.setattr(time, "time", lambda: later)
    if recorded_ago:
        activity = Activity("id", "thinking", 0, 0, False, progress_at=later - recorded_ago)
        evidence = Evidence({"transcript": ChatActivities(by_agent={"manager": activity})})
        run = replace(run, evidence={WHOLE_RUN: evidence})
    assert poller.stalled(run, 900).keys() == stalled


def test_the_end_of_a_turn_is_noted(poller):
    poller, chats = poller
    chats.busy = {chats.pane_of["api-agent"]}
    poller.poll(None)
    assert poller.turn_ended_at == {}
    chats.busy = set()
    poller.poll(None)
    assert list(poller.turn_ended_at) == ["api-agent"]
