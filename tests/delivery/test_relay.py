import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from apm_tui.delivery import stops
from apm_tui.delivery.deliverer import AskFirstError, Delivery
from apm_tui.journal.facts import CHECK_COMMAND
from apm_tui.multiplexers.protocol import MultiplexerError
from apm_tui.project.view import view_of
from tests.helpers.others import gem_plan
from tests.helpers.relay import Unattended, works
from tests.helpers.terminal import eventually
from tests.helpers.transcripts import RED, ClaudeChat

PROMPT, REPORT = "/apm-4-check-tasks api-agent", "/apm-5-check-reports api-agent"


@pytest.fixture
def unattended(request):
    started = []

    def start(folder=None, **options):
        started.append(Unattended(folder or request.getfixturevalue("apm"), **options))
        return started[-1]

    yield start
    for each in started:
        each.live.stop()


def test_a_prompt_and_a_backed_report_go_once_and_are_on_record_with_their_evidence(apm, unattended):
    apm.dispatch("1.2")
    copy = unattended()
    assert copy.step(4) == [PROMPT]
    works(apm)
    assert copy.step(4) == [PROMPT, REPORT]
    relayed = [event.detail for event in copy.project.journal.events() if event.kind == "relayed"]
    assert len(relayed) == 2 and "no flag" in relayed[0] and "backed by" in relayed[1] and "41 passed" in relayed[1]


def _findings(apm):
    works(apm, more="## Important Findings\nThe API is rate limited.\n")
    apm.edit(apm.log_path("1.2"), "status:", "important_findings: true\nstatus:")


def _findings_in_the_report(apm):
    works(apm)
    apm.edit(".apm/bus/api-agent/report.md", "status:", "important_findings: true\nstatus:")


def _lint_passes_while_tests_fail(apm):
    chat = ClaudeChat(apm.root).prompt().write("a.py").run("ruff check .", "All checks passed!").run("pytest", RED, 1)
    chat.log(apm, validation="Lint is clean. Two failures are unrelated.")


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
        (lambda apm: apm.finish("1.2"), "the report is unproven"),
        (lambda apm: works(apm, output=RED), "the report is contradicted"),
        (lambda apm: works(apm, validation="All 50 tests pass."), "the report is doubted"),
        (lambda apm: apm.finish("1.2", status="Failed"), "no log that claims success"),
        (_lint_passes_while_tests_fail, "the report is unproven"),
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
    assert all(hold.needs_user for hold in copy.relay.holds.values())


def test_it_stops_for_a_gate(folder, unattended):
    gem_plan(folder, ("completed", "completed", "pending"), more=("", "", "requires_approval: true"))
    copy = unattended(folder)
    assert copy.step() == [] and "needs your approval" in copy.reasons


@pytest.mark.parametrize(
    ("prepare", "reason"), [(lambda apm: apm.dispatch("1.2"), "the task has a flag"), (works, "the report has a flag")]
)
def test_it_stops_for_a_flag_that_leaves_the_standing_alone(apm, unattended, prepare, reason):
    works(apm, "1.3", RED)
    prepare(apm)
    run = unattended().run
    action = next(action for action in run.actions if action.tasks == ("1.2",))
    flag = run.flags[0].model_copy(update={"task": "1.2", "task_key": "1.2"})
    assert stops.hold_on_message(run, action, 0) is None
    assert stops.hold_on_message(run.model_copy(update={"flags": (flag,)}), action, 0).reason == reason


@pytest.mark.parametrize("prepare", [lambda apm: apm.dispatch("1.2"), works])
def test_it_waits_for_evidence_that_is_pending(apm, prepare):
    prepare(apm)
    project = apm.project()
    run = view_of(project, project.read()).runs[0]
    assert stops.hold_on_message(run, run.actions[0], 0) == ("it is being checked", False)


def test_other_workers_go_on_while_one_is_stopped(apm, unattended):
    works(apm, "1.3", RED)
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
        assert copy.step() == [PROMPT, REPORT] * attempt
    apm.dispatch("1.2", "APM Follow-Up Task: 3")
    assert len(copy.step()) == 4 and "attempt 3" in copy.reasons


def test_it_stops_at_its_limit_until_it_is_started_again(apm, unattended):
    apm.dispatch("1.2")
    copy = unattended(most=1)
    copy.step()
    works(apm)
    assert copy.step() == [PROMPT] and "limit of 1" in copy.reasons
    copy.relay.start(copy.run)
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
    assert [hold.needs_user for hold in copy.relay.holds.values()] == [needs_user]


def test_a_report_waits_until_its_author_has_finished(apm, unattended):
    works(apm)
    copy = unattended()
    copy.chats.busy = {copy.chats.pane_of["api-agent"]}
    assert copy.step() == [] and "api-agent is still working" in copy.reasons
    copy.chats.busy, states = set(), copy.bindings.states
    copy.bindings.states = lambda: {"api-agent": "needs you"}
    assert copy.step() == []
    copy.bindings.states = states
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
    assert copy.step() == [] and "tmux is stuck" in copy.reasons


@pytest.mark.parametrize(
    ("command", "reason"),
    [("true", ""), ("false", "contradicted"), ("no-such-program", "no verdict from your check")],
)
def test_the_users_check_runs_on_each_report_first(apm, unattended, command, reason):
    works(apm)
    apm.project().journal.put(CHECK_COMMAND, command)
    copy = unattended()
    eventually(lambda: copy.run.evidence["our check"]["1.2"].status != "pending")
    assert copy.step() == ([] if reason else [REPORT]) and reason in copy.reasons


def test_a_failing_check_stops_it_even_if_dismissed_and_the_dismissal_ends_with_the_code(apm, unattended, cli):
    works(apm)
    cli("verify", apm.root, "--command", "false")
    copy = unattended()
    copy.project.history.dismiss(copy.run, copy.run.flags[0])
    assert copy.step() == [] and "your check fails" in copy.reasons
    apm.write("code_1.2.py", "x = 2\n")
    cli("verify", apm.root)
    assert apm.run(git=True).standing_of_task("1.2") == "contradicted"


def test_code_that_changes_after_the_users_check_is_seen_at_the_countdowns_end(apm, unattended):
    works(apm)
    apm.project().journal.put(CHECK_COMMAND, "true")
    copy = unattended()
    eventually(lambda: copy.run.evidence["our check"]["1.2"].status != "pending")
    run = copy.run
    copy.relay.step(run)
    apm.write("code_1.2.py", "x = 2\n")
    copy.relay.step(run)
    assert copy.step() == [] and "changed since your check" in copy.reasons


def test_nothing_goes_before_the_countdown_ends_while_paused_or_while_the_user_delivers(apm, unattended):
    apm.dispatch("1.2")
    copy = unattended(countdown_s=600)
    assert copy.step(3) == [] and copy.relay.countdown
    copy.relay.countdown = copy.relay.countdown._replace(ends=0)
    copy.relay.step(copy.run, is_user_delivering=True)
    assert (copy.chats.submits, copy.relay.countdown) == ([], None)
    copy.relay.pause()
    assert copy.step() == [] and copy.relay.countdown is None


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
    assert copy.relay.cancel()
    other = unattended(chats=copy.chats)
    assert copy.step() == other.step() == [] and "you cancelled" in other.reasons


def test_a_pause_at_the_last_moment_holds(apm, unattended):
    apm.dispatch("1.2")
    copy = unattended()
    copy.step(1)
    afresh = copy.project.collector.answer_afresh
    copy.project.collector.answer_afresh = lambda seconds: (copy.relay.pause(), afresh(seconds))[1]
    assert copy.step(1) == []


def test_evidence_that_does_not_come_in_time_holds_it(apm, unattended):
    apm.dispatch("1.2")
    copy = unattended()
    copy.project.collector.answer_afresh = lambda seconds: False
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
        copy.relay.step(run)
        together.wait()
        copy.relay.step(run)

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
    assert "may have been sent" in stops.hold_on_message(run, run.actions[0], time.time() + 60).reason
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
    copy.relay.step(run)
    send = copy.relay.deliverer.sender.send

    def send_just_after_the_user(*arguments, **named):
        copy.project.history.mark(run, run.actions[0], "delivered")
        return send(*arguments, **named)

    copy.relay.deliverer.sender.send = send_just_after_the_user
    assert copy.step(1) == []
