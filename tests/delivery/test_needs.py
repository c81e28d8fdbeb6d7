import json
import sys
import time
from dataclasses import replace

import pytest

from apm_tui.delivery import needs
from apm_tui.delivery import notifier as notifying
from apm_tui.delivery.bindings import ChatStatus
from apm_tui.delivery.notifier import Notifier
from apm_tui.delivery.stops import Hold
from apm_tui.engine.engine import Engine


@pytest.fixture
def told(tmp_path, monkeypatch):
    """A command that keeps each event, and its own arguments."""
    monkeypatch.setattr(notifying, "SETTLING", 0)
    path = tmp_path / "told"
    path.touch()
    keeps = (
        "import sys; open(sys.argv[1], 'a').write(sys.stdin.read()); open(sys.argv[1] + '2', 'w').write(sys.argv[2])"
    )
    return path, {"command": [sys.executable, "-c", keeps, str(path), "$(touch ran); $HOME"]}


def needs_in(run, states, holds, stalled=None):
    chats = {name: ChatStatus(state) if isinstance(state, str) else state for name, state in states.items()}
    return needs.needs_in(run, chats, holds, stalled or {})


def attend(notifier, run, chats=None, holds=None):
    return [notifier.tell(run, need) for need in notifier.see(run, needs_in(run, chats or {}, holds))]


def events(path):
    return list(map(json.loads, path.read_text().splitlines()))


def test_each_cause_is_told_once_by_all_copies_as_json_and_with_no_shell(apm, told):
    path, notify = told
    apm.finish("1.2", "38 of 41 tests pass.")
    run = apm.run(git=True)
    for notifier in (Notifier(apm.project(notify=notify)) for _ in range(2)):
        attend(notifier, run)
        attend(notifier, run)
    (event,) = events(path)
    assert (event["cause"], event["chat"], event["tasks"]) == ("turn", "manager", ["1.2"])
    assert (event["standing"], event["flags"][0]["rule"]) == ("contradicted", "failing-check")
    assert event["project"] == "project" and event["message"].startswith("project: manager: ")
    assert path.with_name("told2").read_text() == "$(touch ran); $HOME"


def test_a_dialog_that_comes_back_is_a_new_cause(apm, told):
    path, notify = told
    apm.dispatch("1.2")
    run, notifier = apm.run(git=True), Notifier(apm.project(notify=notify))
    for state in ("needs you", "needs you", "idle", "needs you"):
        attend(notifier, run, {"api-agent": state}, {})
    assert [event["cause"] for event in events(path)] == ["dialog", "dialog"]


def test_a_cause_must_last_before_it_is_told(apm):
    apm.dispatch("1.2")
    run = apm.run(git=True)
    assert Notifier(apm.project()).see(run, needs_in(run, {}, None)) == []


def test_under_relay_only_a_stop_needs_the_user(apm):
    apm.dispatch("1.2")
    run = apm.run(git=True)
    key = run.actions[0].key
    assert needs_in(run, {}, {}) == needs_in(run, {}, {key: Hold("busy", needs_user=False)}) == []
    (need,) = needs_in(run, {}, {key: Hold("a draft")})
    assert need.cause == "stopped" and "a draft" in need.message


def test_nobody_is_called_while_work_or_its_checking_goes_on(apm):
    assert needs_in(apm.run(), {}, None) and not needs_in(apm.run(), {"manager": "working"}, None)
    apm.finish("1.2")
    assert needs_in(Engine(apm.project()).view().runs[0], {}, None) == []


@pytest.mark.parametrize(
    ("command", "fault"), [(["no-such-program"], "could not start"), (["sh", "-c", "echo no; exit 3"], "with 3: no")]
)
def test_a_command_that_fails_is_reported(apm, told, command, fault):
    apm.dispatch("1.2")
    (said,) = attend(Notifier(apm.project(notify={"command": command})), apm.run(git=True))
    assert fault in said


def test_a_dialog_that_ended_while_no_copy_ran_is_forgotten(apm, told, monkeypatch):
    path, notify = told
    monkeypatch.setattr(notifying, "_FIRST_LOOK_SECONDS", 0)
    run = apm.run(git=True)
    attend(Notifier(apm.project(notify=notify)), run, {"manager": "needs you"}, {})
    restarted = Notifier(apm.project(notify=notify))
    for state in ("idle", "needs you"):
        attend(restarted, run, {"manager": state}, {})
    assert len(events(path)) == 2


def test_each_reason_to_stop_one_message_is_told_once(apm, told):
    path, notify = told
    apm.dispatch("1.2")
    run, notifier = apm.run(git=True), Notifier(apm.project(notify=notify))
    for reason in ("a draft", "a flag", "a draft"):
        attend(notifier, run, {}, {run.actions[0].key: Hold(reason)})
    assert len(events(path)) == 2


@pytest.mark.parametrize(("state", "seconds", "causes"), [("idle", 90, ["idle"]), ("idle", 5, []), ("working", 90, [])])
def test_a_chat_that_stops_without_answering_needs_the_user(apm, state, seconds, causes):
    apm.dispatch("1.2")
    run = apm.run()
    delivered = replace(run.actions[0], progress="delivered", progress_at=time.time() - seconds)
    found = needs_in(replace(run, actions=(delivered,)), {"api-agent": state}, {})
    assert [need.cause for need in found] == causes


def test_a_chat_on_a_usage_limit_or_without_progress_calls_once_and_for_that_cause_alone(apm, told):
    path, notify = told
    apm.dispatch("1.2")
    run, notifier = apm.run(git=True), Notifier(apm.project(notify=notify))
    limited, holds = {"api-agent": ChatStatus("idle", "usage limit reached")}, {run.actions[0].key: Hold("a draft")}
    for _ in range(3):
        for need in notifier.see(run, needs_in(run, limited | {"manager": "working"}, holds, {"manager": 1_000})):
            notifier.tell(run, need)
    assert [(event["cause"], event["chat"]) for event in events(path)] == [
        ("error", "api-agent"),
        ("stalled", "manager"),
    ]
    assert "usage limit reached" in events(path)[0]["message"] and "16m" in events(path)[1]["message"]


def test_a_lock_that_cannot_be_opened_is_named_and_nothing_runs(apm, told):
    path, notify = told
    apm.dispatch("1.2")
    project = apm.project(notify=notify)
    project.journal.lock_path("notify").mkdir(parents=True)
    (said,) = attend(Notifier(project), apm.run(git=True))
    assert "cannot lock" in said and events(path) == []
