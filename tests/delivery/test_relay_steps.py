"""Automatic relay step by step, on given evidence: its countdown, its limit, and the last look before a key."""

import time
from dataclasses import replace

import pytest

from apm_tui.delivery import relay
from apm_tui.delivery.bindings import ChatStatus
from apm_tui.delivery.deliverer import AskFirstError, Concern, NotDeliveredError
from apm_tui.delivery.returns import record_return
from apm_tui.delivery.stops import Hold
from apm_tui.multiplexers.protocol import MultiplexerError
from tests.helpers.given import GivenEvidence

PROMPT, REPORT = "/apm-4-check-tasks api-agent", "/apm-5-check-reports api-agent"


@pytest.fixture
def report(apm):
    apm.finish("1.2")
    return GivenEvidence(apm)


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


def just_before_sending(given, happening):
    given.relay.answer_afresh = lambda _: (happening(), True)[1]


def test_a_report_goes_once_and_is_on_record(report):
    assert report.step(1) == "" and report.switch.state.due_key == report.run.actions[0].key
    assert report.step(1).startswith("1.2 reports Success. Sent to manager")
    assert report.switch.state.due_key == "" and report.step() == "" and report.chats.submits == [REPORT]
    because = "backed: your check passes, with a test that fails on the old code"
    assert report.events("relayed") == [f"manager: 1.2 reports Success · {because}"]


def test_a_return_is_told_as_one_and_does_not_count_as_carrying_the_report(report):
    report.fails()
    report.step(1)
    assert report.switch.state.due_is_return
    assert report.step(1).startswith("1.2 goes back. Sent to api-agent") and report.events("relayed") == []
    assert report.step(chats={"api-agent": ChatStatus("working")}) == ""
    assert report.holds == [Hold("it is back with api-agent", needs_user=False)]
    assert (report.switch.state.due_at, report.switch.state.due_is_return) == (0, False)


def test_nothing_goes_during_the_countdown_which_a_changed_message_or_the_user_starts_again(apm):
    apm.finish("1.2")
    given = GivenEvidence(apm, countdown_s=60)
    given.step(1)
    ends = given.switch.state.due_at
    assert given.step() == "" and given.switch.state.due_at == ends > time.time() + 30
    apm.log("1.2", more="One more thing.")
    given.read_again()
    assert given.step() == "" and given.switch.state.due_at > ends
    assert given.step(is_user_delivering=True) == "" and given.switch.state.due_key == ""


def test_the_limit_holds_until_relay_is_started_again(apm):
    apm.dispatch("1.2")
    apm.finish("1.3")
    given = GivenEvidence(apm, most=1)
    given.step(4)
    assert len(given.chats.submits) == 1 and given.switch.state.is_at_limit
    assert given.holds == [Hold("its limit of 1 deliveries is reached")]
    given.switch.tell(started_at=5.0)
    given.step()
    assert len(given.chats.submits) == 2 and PROMPT in given.chats.submits
    assert "api-agent: 1.2 is on the bus · the task is open and has no flag" in given.events("relayed")


@pytest.mark.parametrize("state", ["working", "needs you"])
def test_a_report_waits_for_its_authors_turn_to_end(report, state):
    assert report.step(chats={"api-agent": ChatStatus(state)}) == ""
    assert report.holds == [Hold("api-agent is still working", needs_user=False)]
    assert report.step(chats={"api-agent": ChatStatus("idle")})


def test_a_chat_that_is_busy_unbound_or_out_of_reach_holds_it(report):
    report.chats.busy.add(report.chats.pane_of["manager"])
    assert report.step() == "" and report.holds == [Hold("manager is working", needs_user=False)]
    report.chats.panes = raising(MultiplexerError("tmux is gone"))
    assert report.step() == "" and report.holds == [Hold("tmux is gone")]


@pytest.mark.parametrize(
    ("error", "reason"),
    [(NotDeliveredError("No room"), "No room"), (AskFirstError(Concern("pane", "Busy.", "Type?", "send")), "Busy.")],
)
def test_a_refusal_is_told_and_tried_again_later(report, monkeypatch, error, reason):
    with monkeypatch.context() as patch:
        patch.setattr(report.deliverer, "send", raising(error))
        assert report.step() == ""
    assert report.step() == "" and report.holds == [Hold(reason)]
    later = time.monotonic() + relay._TRY_AGAIN_SECONDS
    monkeypatch.setattr(relay, "time", type("Clock", (), {"time": time.time, "monotonic": lambda: later}))
    assert report.step() and report.chats.submits == [REPORT]


def test_evidence_that_does_not_come_in_time_holds_it(report):
    report.relay.answer_afresh = lambda _: False
    assert report.step(3) == "" and report.holds == [Hold("its evidence takes too long")]


@pytest.mark.parametrize("happening", ["pause", "failure", "flag"])
def test_what_happens_just_before_the_first_key_stops_it_with_no_record(report, happening):
    happenings = {"pause": report.switch.pause, "failure": report.fails, "flag": lambda: report.flag("incomplete")}
    just_before_sending(report, happenings[happening])
    assert report.step() == "" and report.chats.submits == [] and report.events("relayed") == []


def test_a_return_that_a_hook_has_just_made_is_neither_repeated_nor_told_as_a_refusal(report):
    report.fails()
    just_before_sending(report, lambda: record_return(report.project, report.run, report.run.actions[0], "hook"))
    assert report.step(3) == "" and report.chats.submits == []
    assert report.holds == [Hold("it is back with api-agent", needs_user=False)]


@pytest.mark.parametrize("is_return", [False, True])
def test_a_delivery_that_fails_after_its_mark_stays_with_the_user(report, monkeypatch, is_return):
    if is_return:
        report.fails()
    monkeypatch.setattr(relay, "_TRY_AGAIN_SECONDS", 0)
    report.chats.paste = raising(NotDeliveredError("Cut off"))
    assert report.step(3) == "" and report.holds == [Hold("Cut off")]


def test_nothing_goes_while_its_mark_cannot_be_saved(report, monkeypatch):
    monkeypatch.setattr(report.project.journal.database, "is_saved", False)
    assert report.step(3) == "" and report.chats.submits == []
    assert report.holds == [Hold("the journal cannot be saved, so it could be sent twice")]


def test_each_delivery_counts_once_towards_the_limit(apm):
    apm.finish("1.2")
    apm.finish("1.3")
    given = GivenEvidence(apm, most=2)
    given.step(3)
    assert len(given.chats.submits) == 1 and not given.switch.state.is_at_limit
    given.step()
    assert len(given.chats.submits) == 2 and given.switch.state.is_at_limit


def test_a_prompt_for_a_new_chat_does_not_go_to_a_pane_that_was_used(apm):
    apm.dispatch("1.3")
    given = GivenEvidence(apm)
    assert given.step(chats={"web-agent": ChatStatus("working")}) == ""
    assert given.holds == [Hold("a new chat must be opened for web-agent")]


def test_a_plain_chats_change_waits_for_its_turn_to_end(report):
    run = report.run
    change = replace(run, actions=(replace(run.actions[0], kind="accept"),))
    report.relay.step(change, {"api-agent": ChatStatus("working")})
    assert report.holds == [Hold("api-agent is still working", needs_user=False)]
