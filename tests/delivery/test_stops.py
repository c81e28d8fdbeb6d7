"""What automatic relay decides about one message, from given evidence."""

from dataclasses import replace

import pytest

from apm_tui.assistants.screen_text import Chat
from apm_tui.config.settings import RelayTable
from apm_tui.delivery.bindings import PaneState
from apm_tui.delivery.deliverer import Delivery
from apm_tui.delivery.returns import record_return
from apm_tui.delivery.stops import Hold, decide, hold_on_chat
from apm_tui.model import WHOLE_RUN, Evidence, raise_flag
from apm_tui.model.evidence import BASE_RUN, Absent, Failed, OwnRun, Pending, SecondOpinion
from tests.helpers.given import GivenEvidence, proof

NOW = 1_000
CARRIED, RETURNED = "carried", "returned"


@pytest.fixture
def report(apm):
    apm.finish("1.2")
    return GivenEvidence(apm)


@pytest.fixture
def prompt(apm):
    apm.dispatch("1.2")
    return GivenEvidence(apm)


def decision(given, run_changes=None, settings=None, **action_changes):
    run = replace(given.run, **run_changes or {})
    action = replace(run.actions[0], **action_changes)
    outcomes = {CARRIED: Delivery(run, action), RETURNED: Delivery(run, action, returned_by="relay")}
    decided = decide(run, action, RelayTable(**settings or {}), NOW)
    return next((name for name, delivery in outcomes.items() if decided == delivery), decided)


def test_the_marks_on_a_message(report):
    assert decision(report) == CARRIED
    assert decision(report, withheld=True) == Hold("you cancelled its delivery")
    assert decision(report, relayed_at=NOW - 19) == Hold("it is being sent", needs_user=False)
    assert decision(report, relayed_at=NOW - 20) == Hold("it may have been sent already; look at manager")
    assert decision(report, progress="copied") == Hold("you have copied it")
    assert decision(report, doubt="why") == Hold("the message is in doubt")
    report.project.history.request_changes(report.run, report.run.actions[0], "Smaller")
    assert decision(report, progress="new") == Hold("your request for changes is open")


def test_what_is_no_relay_is_left_to_the_user(report):
    assert decision(report, kind="resume-handoff") == Hold("a handoff is yours to make")
    assert decision(report, kind="start", new_chat=True) == Hold("a chat must be opened")
    assert decision(report, kind="approve", progress="copied") == Hold("it needs your approval")
    assert decision(report, kind="continue", material=()) == Hold("this step is yours")


def test_only_a_pending_handoff_of_the_same_chat_comes_first(prompt):
    (action,) = prompt.run.actions

    def beside(**changes):
        return decision(prompt, {"actions": (action, replace(action, **{"kind": "resume-handoff"} | changes))})

    assert beside() == Hold("a handoff of api-agent comes first")
    assert beside(chat="web-agent") == beside(progress="delivered") == CARRIED


def test_a_third_attempt_and_a_flag_hold_a_prompt(prompt):
    assert decision(prompt, {"rounds": {"1.2": "pr"}}) == CARRIED
    assert decision(prompt, {"rounds": {"1.2": "prpr"}}) == Hold("this is attempt 3 at the task")
    prompt.flag("out-of-order")
    assert decision(prompt) == Hold("the task has a flag")


def test_evidence_that_is_pending_is_waited_for(report):
    report.answers[WHOLE_RUN] = Evidence({BASE_RUN: Pending()})
    assert decision(report) == Hold("the base branch is being checked", needs_user=False)
    report.answer(Pending())
    assert decision(report) == Hold("it is being checked", needs_user=False)


def test_the_base_branch_holds_every_message(prompt):
    prompt.answers[WHOLE_RUN] = Evidence({BASE_RUN: Failed(reason="no verdict on main")})
    prompt.flags = [raise_flag("base-broken", "note", "", None), raise_flag("other", "error", "", None)]
    assert decision(prompt) == Hold("no verdict on main")
    prompt.flags = [raise_flag("base-broken", "error", "", None)]
    assert decision(prompt) == Hold("the base branch is broken")


def test_only_a_backed_report_goes_unless_the_user_allows_untested_work(report):
    allowed = {"carry_untested": True}
    assert decision(report, {"judgements": {}}) == Hold("the report has no log that claims success")
    report.answer(OwnRun(proof=proof(change="nothing")))
    assert decision(report) == Hold("the report is untested: your check passes, and nothing changed")
    assert decision(report, settings=allowed) == CARRIED
    report.answer(Absent(reason="no check"))
    assert decision(report, settings=allowed) == Hold("the report is unproven: no check")
    report.flag("tests-weakened", "warning")
    assert decision(report) == Hold("the report is doubted")


def test_a_backed_report_is_held_for_a_flag_its_findings_or_an_objection(report):
    def with_log(task, **changes):
        logs = (replace(log, **changes) if log.task == task else log for log in report.run.logs)
        return decision(report, {"logs": tuple(logs)})

    assert decision(report, has_findings=True) == Hold("the report has important findings")
    assert with_log("1.2", findings="A limit") == Hold("the report has important findings")
    assert with_log("1.1", findings="A limit") == with_log("1.2", findings="A limit", superseded=True) == CARRIED
    report.answer(OwnRun(proof=proof(noticed="emptied")))
    report.answer(SecondOpinion(), source="opinion")
    assert decision(report) == CARRIED
    report.answer(SecondOpinion(has_unfounded_findings=True), source="opinion")
    assert decision(report) == Hold("your model objects, but to words that are not in the log")
    judgements = report.run.judgements
    report.flag("other")
    assert decision(report, {"judgements": judgements}) == Hold("the report has a flag")


def test_failing_work_goes_back_until_the_returns_are_used_up(report):
    report.fails()
    assert decision(report) == RETURNED
    assert decision(report, settings={"returns": 0}) == Hold("the report is contradicted")
    record_return(report.project, report.run, report.run.actions[0], "relay")
    assert decision(report) == Hold("it is back with api-agent", needs_user=False)
    assert decision(report, since=2e10) == RETURNED
    assert decision(report, settings={"returns": 1}, since=2e10) == Hold("it still fails after 1 return")


def test_a_failure_of_other_code_does_not_go_back(report):
    report.fails(is_outdated=True)
    assert decision(report) == Hold("the code has changed since your check ran")
    report.answer(Failed(reason="no verdict"))
    assert decision(report) == Hold("no verdict")


@pytest.mark.parametrize(
    ("rule", "severity", "expected"),
    [
        ("check-failed", "error", RETURNED),
        ("check-failed", "warning", Hold("the report is doubted")),
        ("incomplete", "error", Hold("the report is contradicted")),
    ],
)
def test_only_a_check_that_failed_sends_work_back(report, rule, severity, expected):
    report.flag(rule, severity)
    assert decision(report) == expected


def test_only_an_idle_chat_with_no_draft_is_typed_into(prompt):
    old = prompt.delivery()
    new = old._replace(action=replace(old.action, new_chat=True))

    def pane(state="idle", obstacle="", **chat):
        return PaneState(None, Chat(state, **chat), obstacle)

    assert hold_on_chat(old, pane(), True) is hold_on_chat(new, pane(), False) is None
    assert hold_on_chat(old, None, False) == Hold("api-agent is not bound to a pane")
    assert hold_on_chat(new, None, False) == Hold("a chat must be opened for api-agent")
    assert hold_on_chat(new, pane(), True) == Hold("a new chat must be opened for api-agent")
    assert hold_on_chat(old, pane(obstacle="it asks"), True) == Hold("api-agent: it asks")
    assert hold_on_chat(old, pane("working"), True) == Hold("api-agent is working", needs_user=False)
    assert hold_on_chat(old, pane("unknown"), True) == Hold("api-agent's screen is not recognised")
    assert hold_on_chat(old, pane(draft="so"), True) == Hold("api-agent holds a draft")
