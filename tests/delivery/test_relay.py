import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from apm_tui.config.settings import RelayTable
from apm_tui.delivery import stops
from apm_tui.delivery.bindings import ChatStatus
from apm_tui.delivery.deliverer import AskFirstError, Delivery
from apm_tui.engine.engine import Engine
from apm_tui.multiplexers.protocol import MultiplexerError
from tests.helpers.others import gem_plan
from tests.helpers.shop import accept, breaks_a_test, merges, open_shop, suite, works, worktree
from tests.helpers.transcripts import ClaudeChat

PROMPT, REPORT = "/apm-4-check-tasks api-agent", "/apm-5-check-reports api-agent"


def test_a_prompt_and_a_backed_report_go_once_and_are_on_record_with_their_evidence(apm, unattended):
    apm.dispatch("1.2")
    copy = unattended()
    assert copy.step(4) == [PROMPT]
    works(apm)
    assert copy.step(4) == [PROMPT, REPORT]
    relayed = [event.detail for event in copy.project.journal.events() if event.kind == "relayed"]
    assert len(relayed) == 2 and "no flag" in relayed[0] and "backed: your check passes" in relayed[1]


def _findings(apm):
    works(apm, more="## Important Findings\nThe API is rate limited.\n")
    apm.edit(apm.log_path("1.2"), "status:", "important_findings: true\nstatus:")


def _findings_in_the_report(apm):
    works(apm)
    apm.edit(".apm/bus/api-agent/report.md", "status:", "important_findings: true\nstatus:")


def _untested(apm):
    worktree(apm, "1.2").commit({"cache.py": "def size():\n    return 7\n"})
    apm.finish("1.2", "It works.")


def _with_a_task_that_is_not_known(apm):
    works(apm)
    tasks = "".join(f"  - stage: 1\n    task: {number}\n    status: Success\n" for number in (2, 9))
    apm.bus("api-agent", "report", f"---\nbatch: true\ntasks:\n{tasks}---\nBoth are done.\n")


def _in_doubt(apm):
    apm.dispatch("1.2")
    apm.track({"1.2": "Sideways"})


def _handoff(apm):
    apm.bus("api-agent", "handoff", "You take over from instance 1.")
    apm.dispatch("1.2")


def _compacted(apm):
    ClaudeChat(apm.root).prompt().record("system", subtype="compact_boundary")
    apm.dispatch("1.2")


@pytest.mark.parametrize(
    ("prepare", "reason"),
    [
        (lambda apm: apm.finish("1.2"), "the report is unproven: no check is accepted yet"),
        (lambda apm: works(apm, validation="38 of 41 tests pass; the build fails."), "the report is contradicted"),
        (lambda apm: works(apm, validation="All 50 tests pass."), "the report is doubted"),
        (lambda apm: apm.finish("1.2", status="Failed"), "no log that claims success"),
        (_untested, "the report is untested"),
        (lambda apm: (works(apm), accept(apm, "no-such-program")), "no verdict"),
        (_with_a_task_that_is_not_known, "no log that claims success"),
        (_findings, "important findings"),
        (_findings_in_the_report, "important findings"),
        (_in_doubt, "in doubt"),
        (_compacted, "a handoff of api-agent comes first"),
        (_handoff, "a handoff is yours"),
        (lambda apm: None, "this step is yours"),
    ],
)
def test_it_stops_for(apm, unattended, prepare, reason):
    prepare(apm)
    copy = unattended()
    assert copy.step() == [] and reason in copy.reasons
    assert all(hold.needs_user for hold in copy.holds)


def test_untested_work_is_carried_where_the_user_allows_it(apm, unattended):
    _untested(apm)
    assert unattended(carry_untested=True).step() == [REPORT]


def test_it_stops_for_a_gate(folder, unattended):
    gem_plan(folder, ("completed", "completed", "pending"), more=("", "", "requires_approval: true"))
    copy = unattended(folder)
    assert copy.step() == [] and "needs your approval" in copy.reasons


@pytest.mark.parametrize(
    ("prepare", "reason"), [(lambda apm: apm.dispatch("1.2"), "the task has a flag"), (works, "the report has a flag")]
)
def test_it_stops_for_a_flag_that_leaves_the_standing_alone(apm, unattended, prepare, reason):
    apm.finish("1.3", "38 of 41 tests pass.")
    prepare(apm)
    run = unattended().run
    action = next(action for action in run.actions if action.tasks == ("1.2",))
    flag = replace(run.flags[0], task="1.2", task_key="1.2")
    assert stops.decide(run, action, RelayTable(), 0) == Delivery(run, action)
    assert stops.decide(replace(run, flags=(flag,)), action, RelayTable(), 0).reason == reason


@pytest.mark.parametrize("prepare", [lambda apm: apm.dispatch("1.2"), works])
def test_it_waits_for_evidence_that_is_pending(apm, prepare):
    prepare(apm)
    run = Engine(apm.project()).view().runs[0]
    assert stops.decide(run, run.actions[0], RelayTable(), 0) == ("it is being checked", False)


def test_other_workers_go_on_while_one_is_stopped(apm, unattended):
    apm.finish("1.3", "38 of 41 tests pass.")
    apm.dispatch("1.2")
    assert unattended().step(4) == [PROMPT]


def test_it_stops_for_an_open_request_and_for_what_was_copied(apm, unattended):
    apm.dispatch("1.2")
    copy = unattended()
    run = copy.run
    copy.project.history.request_changes(run, run.actions[0], "Smaller, please")
    assert copy.step() == [] and "request for changes is open" in copy.reasons
    copy.project.history.mark(run, run.actions[0], "copied")
    assert copy.step() == [] and "you have copied it" in copy.reasons


def test_it_stops_at_a_third_attempt(apm, unattended):
    copy = unattended()
    for attempt in (1, 2):
        apm.dispatch("1.2", f"APM Follow-Up Task: {attempt}")
        copy.step()
        works(apm, more=f"Attempt {attempt}.")
        assert copy.step() == [PROMPT, REPORT] * attempt, copy.reasons
    apm.dispatch("1.2", "APM Follow-Up Task: 3")
    assert len(copy.step()) == 4 and "attempt 3" in copy.reasons


def test_it_stops_at_its_limit_until_it_is_started_again(apm, unattended):
    apm.dispatch("1.2")
    copy = unattended(most=1)
    copy.step()
    works(apm)
    assert copy.step() == [PROMPT] and "limit of 1" in copy.reasons
    copy.engine.start_relay(copy.run)
    assert copy.step() == [PROMPT, REPORT]


@pytest.mark.parametrize(
    ("screen", "reason", "needs_user"),
    [
        ("\n───\n❯ half a thought", "holds a draft", True),
        ("✻ Working…\n───\n❯ ", "is working", False),
        ("Do you want to proceed?\n❯ 1. Yes\n  2. No\nEsc to cancel", "asking you something", True),
        ("Something\nelse\naltogether", "not recognised", True),
    ],
)
def test_only_an_idle_chat_is_sent_to(apm, unattended, screen, reason, needs_user):
    apm.dispatch("1.2")
    copy = unattended()
    copy.chats._screen = lambda pane: screen
    assert copy.step() == [] and reason in copy.reasons
    assert [hold.needs_user for hold in copy.holds] == [needs_user]


def test_a_report_waits_until_its_author_has_finished(apm, unattended):
    works(apm)
    copy = unattended()
    copy.chats.busy = {copy.chats.pane_of["api-agent"]}
    assert copy.step() == [] and "api-agent is still working" in copy.reasons
    copy.chats.busy = set()
    copy.relay.step(copy.run, {"api-agent": ChatStatus("needs you")})
    assert "api-agent is still working" in copy.reasons
    assert copy.step() == [REPORT]


def test_a_new_chat_needs_a_bound_pane_that_is_unused(apm, unattended):
    apm.dispatch("1.3")
    copy = unattended()
    assert copy.step() == [] and "a new chat must be opened" in copy.reasons
    copy.bindings.unbind("web-agent")
    assert copy.step() == [] and "a chat must be opened" in copy.reasons
    copy.bindings.bind("web-agent", copy.chats.open((), apm.root))
    assert copy.step() == ["/apm-3-initiate-worker web-agent"]


def test_a_chat_that_is_not_bound_stops_it(apm, unattended):
    apm.dispatch("1.2")
    copy = unattended()
    copy.bindings.unbind("api-agent")
    assert copy.step() == [] and "not bound" in copy.reasons


def test_a_multiplexer_that_does_not_answer_stops_it(apm, unattended):
    apm.dispatch("1.2")
    copy = unattended()

    def panes(look_at=()):
        raise MultiplexerError("tmux is stuck")

    copy.chats.panes = panes
    copy.relay.step(copy.run, {})
    assert "tmux is stuck" in copy.reasons


def test_a_failing_check_stops_it_even_if_dismissed_and_the_dismissal_ends_with_the_code(apm, unattended):
    breaks_a_test(apm)
    copy = unattended(returns=0)
    copy.project.history.dismiss(copy.run, copy.run.flags[0])
    assert copy.step() == [] and "your check fails" in copy.reasons
    worktree(apm, "1.2").write("notes.py", "x = 2\n")
    assert copy.step() == [] and "contradicted" in copy.reasons


def test_code_that_breaks_during_the_countdown_is_seen_at_its_end(apm, unattended):
    works(apm)
    copy = unattended(returns=0)
    run = copy.run
    copy.step(1, run)
    worktree(apm, "1.2").write("orders.py", "def total(prices):\n    return 0\n")
    assert copy.step(1, run) == copy.step() == [] and "contradicted" in copy.reasons


def test_a_merge_that_breaks_the_base_branch_stops_it_until_the_flag_is_dismissed(apm, unattended):
    works(
        apm, "1.2", {"orders.py": "def total(prices, tip=0):\n    return sum(prices) + tip\n", "rates.py": "VAT = 20\n"}
    )
    worktree(apm, "1.3").commit({"test_names.py": suite("os", no_rates="assertNotIn('rates.py', listdir())")})
    copy = unattended()
    assert copy.step() == [REPORT]
    merges(apm, "1.2")
    merges(apm, "1.3")
    apm.dispatch("2.1")
    assert copy.step() == [REPORT] and "the base branch is broken" in copy.reasons
    (flag,) = (flag for flag in copy.run.flags if flag.rule == "base-broken")
    assert "test_no_rates" in flag.message and "Merge 1.3" in flag.message
    copy.project.history.dismiss(copy.run, flag)
    copy.step()
    assert "base branch" not in copy.reasons


def test_no_verdict_on_the_base_branch_stops_it(apm, unattended):
    open_shop(apm, check="no-such-program")
    apm.dispatch("1.2")
    apm.branches["1.2"] = "feat/cache"
    apm.track()
    copy = unattended()
    assert copy.step() == [] and "no verdict on main" in copy.reasons


def test_nothing_goes_before_the_countdown_ends_or_while_the_user_delivers(apm, unattended):
    apm.dispatch("1.2")
    copy = unattended(countdown_s=600)
    assert copy.step(3) == [] and copy.switch.state.due_key
    copy.relay._countdown = copy.relay._countdown._replace(ends=0)
    assert copy.step(1, is_user_delivering=True) == [] and not copy.switch.state.due_key


def test_a_changed_message_gets_a_countdown_of_its_own(apm, unattended):
    works(apm)
    copy = unattended()
    copy.step(1)
    works(apm, more="One more thing.")
    assert copy.step(1) == [] and copy.step(1) == [REPORT]


def test_a_cancelled_delivery_is_the_users_in_every_copy(apm, unattended):
    apm.dispatch("1.2")
    copy = unattended()
    copy.step(1)
    copy.engine.supervisor.relay_status = copy.engine.relay_status
    assert copy.engine.cancel_countdown()
    other = unattended(chats=copy.chats)
    assert copy.step() == other.step() == [] and "you cancelled" in other.reasons


def test_a_pause_at_the_last_moment_holds(apm, unattended):
    apm.dispatch("1.2")
    copy = unattended()
    copy.step(1)
    afresh = copy.relay.answer_afresh
    copy.relay.answer_afresh = lambda seconds: (copy.engine.pause_relay(), afresh(seconds))[1]
    assert copy.step(1) == []


def test_evidence_that_does_not_come_in_time_holds_it(apm, unattended):
    apm.dispatch("1.2")
    copy = unattended()
    copy.relay.answer_afresh = lambda seconds: False
    assert copy.step(3) == [] and "takes too long" in copy.reasons


def test_it_never_insists(apm, unattended):
    apm.dispatch("1.2")
    copy = unattended()
    copy.step(1)
    send, sent = copy.relay.deliverer.send, []

    def send_to_a_chat_that_has_just_begun_work(*arguments, **named):
        copy.chats.busy = set(copy.chats.typed)
        sent.append(1)
        try:
            return send(*arguments, **named)
        finally:
            copy.chats.busy = set()

    copy.relay.deliverer.send = send_to_a_chat_that_has_just_begun_work
    assert copy.step(4) == [] and sent == [1] and "is busy" in copy.reasons


def test_two_copies_deliver_once(apm, unattended):
    apm.dispatch("1.2")
    first = unattended()
    copies, together = [first, unattended(chats=first.chats)], threading.Barrier(2)

    def go(copy):
        run = copy.run
        copy.step(1, run)
        together.wait()
        copy.step(1, run)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(go, copies))
    assert first.chats.submits == [PROMPT]


class Killed(BaseException):
    pass


@pytest.mark.parametrize("moment", ["paste", "press_enter", "_remember"])
def test_after_a_kill_it_is_not_sent_again_but_left_to_the_user(apm, unattended, monkeypatch, moment):
    apm.dispatch("1.2")
    copy = unattended()

    def die(*_):
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(copy.relay.deliverer if moment == "_remember" else copy.chats, moment, die)
        copy.step()
    sent, copy.chats.typed = list(copy.chats.submits), dict.fromkeys(copy.chats.typed, "")
    successor = unattended(chats=copy.chats)
    assert successor.step() == sent and "being sent" in successor.reasons
    run = successor.run
    assert "may have been sent" in stops.decide(run, run.actions[0], RelayTable(), time.time() + 60).reason
    with pytest.raises(AskFirstError, match="Automatic relay began"):
        successor.relay.deliverer.send(Delivery(run, run.actions[0]))


def test_nothing_goes_while_the_journal_cannot_be_saved(apm, unattended, monkeypatch):
    apm.dispatch("1.2")
    copy = unattended()
    monkeypatch.setattr(copy.project.journal, "catch_up", lambda *_: False)
    assert copy.step(3) == []


def test_what_the_user_has_just_delivered_is_not_claimed(apm, unattended):
    apm.dispatch("1.2")
    copy = unattended()
    run = copy.run
    copy.step(1, run)
    send = copy.relay.deliverer.sender.send

    def send_just_after_the_user(*arguments, **named):
        copy.project.history.mark(run, run.actions[0], "delivered")
        return send(*arguments, **named)

    copy.relay.deliverer.sender.send = send_just_after_the_user
    assert copy.step(1) == []
