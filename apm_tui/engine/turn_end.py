"""What a stop hook asks of the engine: a chat has ended its turn, so does its work go back?"""

import threading
import time
from collections.abc import Iterator

from apm_tui.delivery.needs import need_of_action
from apm_tui.delivery.returns import failed_checks, record_answer, record_return, return_text, worker_of
from apm_tui.delivery.stops import still_fails_after
from apm_tui.engine.engine import Engine
from apm_tui.evidence.jobs import Job
from apm_tui.evidence.own_run.running import check_task
from apm_tui.journal.facts import CHECK
from apm_tui.model import ActionView, RunView
from apm_tui.model.evidence import OwnRun
from apm_tui.project.project import Project
from apm_tui.support.locks import LockCancelledError, one_at_a_time
from apm_tui.workflows.protocol import EndedTurn

_FRESH_SECONDS = 120  # a report this new may be taken for that of a chat which no transcript names


def on_turn_end(project: Project, turn: EndedTurn, seconds: float) -> str:
    """Check the claim that this chat has just made. Returns the message to hand back, or nothing to let it stop."""
    began = time.time()
    if (check := project.journal.get(CHECK)) is None:
        return ""
    job = Job()
    timer = threading.Timer(seconds, job.cancelled.set)
    timer.daemon = True
    timer.start()
    try:
        engine = Engine(project, reading=project.read(ended_turn=turn))
        project.observe(engine.reading)
        if (claim := next(_claims_of(turn, engine.examine().runs), None)) is None:
            return ""
        run, action = claim
        record_answer(project, run, action, before=began)
        for task in (task for task in run.tasks_of(action) if task.key in run.judgements):
            check_task(engine.context, run, task, check, job)
        with one_at_a_time(project.journal.lock_path("send"), job.cancelled):
            project.journal.catch_up(0)
            return _hand_back(engine, run.name, action.key, turn)
    except LockCancelledError:
        return ""
    finally:
        timer.cancel()
        project.journal.catch_up(0)


def _claims_of(turn: EndedTurn, runs: tuple[RunView, ...]) -> Iterator[tuple[RunView, ActionView]]:
    """The claims of success that wait to be carried and are this chat's, the newest first."""
    for run in (run for run in runs if not run.archived):
        for action in sorted(run.actions, key=lambda action: -action.since):
            has_claim = any(task.key in run.judgements for task in run.tasks_of(action))
            is_open = action.pending and action.material and action.kind != "deliver-task" and not action.doubt
            if is_open and has_claim and not action.withheld and _is_author(turn, run, action):
                yield run, action


def _is_author(turn: EndedTurn, run: RunView, action: ActionView) -> bool:
    chats = {name: activity.chat_id for name, activity in run.activities.items()}
    chats |= {agent.name: agent.chat_id for agent in run.agents if agent.chat_id}
    if (author := chats.get(worker_of(run, action))) or turn.chat_id in chats.values():
        return author == turn.chat_id
    # No transcript tells. The first chat to stop after the report is its author, and stays so.
    returns = (each for task in run.tasks_of(action) for each in run.returns.get(task.key, ())[-1:])
    if handed_to := next((each.chat_id for each in returns if each.chat_id), ""):
        return handed_to == turn.chat_id
    return time.time() - action.since < _FRESH_SECONDS


def _hand_back(engine: Engine, run_name: str, action_key: str, turn: EndedTurn) -> str:
    project, run = engine.project, engine.examine().run(run_name)
    action = next((action for action in run.actions if action.key == action_key), None) if run else None
    if run is None or action is None or not action.pending or run.open_return(action):
        return ""
    own_runs = (
        run.evidence_on(task.key).of_type(OwnRun) for task in run.tasks_of(action) if task.key in run.judgements
    )
    # The failure of an earlier run still stands, and says nothing of the code as it is now.
    if not failed_checks(run, action) or not all(own_run and not own_run.is_outdated for own_run in own_runs):
        return ""
    if (times := run.times_returned(action)) >= project.settings.relay.returns:
        engine.supervisor.notifier.tell(run, need_of_action(run, action, "stopped", still_fails_after(times)))
        return ""
    record_return(project, run, action, "hook", turn.chat_id)
    # A count that is not saved could never end the loop.
    is_saved = project.journal.catch_up() and project.journal.database.is_saved
    return return_text(run, action, turn.assistant) if is_saved else ""
