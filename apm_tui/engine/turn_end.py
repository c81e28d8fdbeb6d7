"""What a stop hook asks of the engine: a chat has ended its turn, so does its work go back?"""

import logging
import threading
import time
from collections.abc import Iterator

from apm_tui.delivery.needs import Need, need_of_action
from apm_tui.delivery.returns import failed_checks, record_answer, record_return, return_text, worker_of
from apm_tui.delivery.stops import Hold, decide, still_fails_after
from apm_tui.engine.engine import Engine
from apm_tui.evidence.jobs import Job
from apm_tui.evidence.own_run.running import check_task
from apm_tui.hooks.unchanged import remember_no_claim
from apm_tui.journal.facts import CHECK
from apm_tui.model import Action, ActionView, RunView, Workspace
from apm_tui.model.chats import CHATS
from apm_tui.model.evidence import OwnRun
from apm_tui.project.project import Project
from apm_tui.support.checkout_state import CheckoutState
from apm_tui.support.git import Git
from apm_tui.support.locks import LockCancelledError, one_at_a_time
from apm_tui.workflows.protocol import EndedTurn

_FRESH_SECONDS = 120  # a report this new may be taken for that of a chat which no transcript names

_log = logging.getLogger(__name__)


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
        reading = project.read(ended_turn=turn)
        if not any(_may_be_claim(action) for run in reading.runs if not run.archived for action in run.actions):
            _remember_if_at_rest(project, reading, turn, began)
            return ""
        engine = Engine(project, reading=reading)
        project.observe(reading)
        project.keep_versions(reading)
        if (claim := next(_claims_of(turn, engine.examine().runs), None)) is None:
            return ""
        run, action = claim
        record_answer(project, run, action, before=began)
        for task in (task for task in run.tasks_of(action) if task.key in run.judgements):
            # The Worker may have mended what lies outside the code, such as a database that was down.
            own_run = run.evidence_on(task.key).of_type(OwnRun)
            is_same_failure = bool(own_run and own_run.proof.newly_failing and not own_run.is_outdated)
            check_task(engine.context, run, task, check, job, afresh=is_same_failure and run.times_returned(action) > 0)
        with one_at_a_time(project.journal.lock_path("send"), job.cancelled):
            project.journal.catch_up(0)
            outcome = _hand_back(engine, run.name, action.key, turn)
        if isinstance(outcome, str):
            return outcome
        if fault := engine.supervisor.notifier.tell(run, outcome):  # outside the lock, for which relay may wait
            _log.warning("%s", fault)
        return ""
    except LockCancelledError:
        _log.warning("the turn ends unchecked: the %.0f s for its check are over", seconds)
        return ""
    finally:
        timer.cancel()
        project.journal.catch_up(0)


def _may_be_claim(action: Action) -> bool:
    """Told from the files alone, so that most turns need not wait for the evidence."""
    return bool(action.material) and action.kind != "deliver-task" and not action.doubt


def _remember_if_at_rest(project: Project, reading: Workspace, turn: EndedTurn, read_at: float) -> None:
    """Let later turns skip the engine until a file changes.

    Not while a chat with no framework has an open change: it can call that done without touching a file.
    """
    chats = [run for run in reading.runs if run.key == CHATS]
    if any(run.problems or any(task.state != "done" for task in run.tasks) for run in chats):
        return
    paths = project.reader.files.watched_paths
    for checkout in Git(project.root).worktrees() if chats else ():
        paths += CheckoutState(checkout).paths() if checkout.is_dir() else [str(checkout)]
    remember_no_claim(turn.folder, paths, read_at)


def _claims_of(turn: EndedTurn, runs: tuple[RunView, ...]) -> Iterator[tuple[RunView, ActionView]]:
    """The claims of success that wait to be carried and are this chat's, the newest first."""
    is_known = any(turn.chat_id in _chat_ids(run).values() for run in runs)
    for run in (run for run in runs if not run.archived):
        for action in sorted(run.actions, key=lambda action: -action.since):
            has_claim = any(task.key in run.judgements for task in run.tasks_of(action))
            if not (has_claim and _may_be_claim(action) and action.pending and not action.withheld):
                continue
            author = _chat_ids(run).get(worker_of(run, action))
            if author == turn.chat_id or (not author and not is_known and _is_likely_author(turn, run, action)):
                yield run, action


def _chat_ids(run: RunView) -> dict[str, str]:
    """By agent, the chat that plays it, as far as the transcripts tell."""
    chat_ids = {name: activity.chat_id for name, activity in run.activities.items()}
    return chat_ids | {agent.name: agent.chat_id for agent in run.agents if agent.chat_id}


def _is_likely_author(turn: EndedTurn, run: RunView, action: ActionView) -> bool:
    """Where no transcript tells, the first chat to stop after the report is its author, and stays so."""
    returns = (each for task in run.tasks_of(action) for each in run.returns.get(task.key, ())[-1:])
    if handed_to := next((each.chat_id for each in returns if each.chat_id), ""):
        return handed_to == turn.chat_id
    return time.time() - action.since < _FRESH_SECONDS


def _hand_back(engine: Engine, run_name: str, action_key: str, turn: EndedTurn) -> str | Need:
    """The message for the chat, which is empty if it may stop, or else why the user must be called."""
    project, run = engine.project, engine.examine().run(run_name)
    action = next((action for action in run.actions if action.key == action_key), None) if run else None
    if run is None or action is None or not action.pending or run.open_return(action):
        return ""
    own_runs = (
        run.evidence_on(task.key).of_type(OwnRun) for task in run.tasks_of(action) if task.key in run.judgements
    )
    times = run.times_returned(action)
    # The failure of an earlier run still stands, and says nothing of the code as it is now.
    if not failed_checks(run, action) or not all(own_run and not own_run.is_outdated for own_run in own_runs):
        return _need_after_return(project, run, action) if times else ""
    if times >= project.settings.relay.returns:
        return need_of_action(run, action, "stopped", still_fails_after(times))
    record_return(project, run, action, "hook", turn.chat_id)
    # A count that is not saved could never end the loop.
    is_saved = project.journal.catch_up() and project.journal.database.is_saved
    return return_text(run, action, turn.assistant) if is_saved else ""


def _need_after_return(project: Project, run: RunView, action: ActionView) -> str | Need:
    """Work that went back may turn green by a weakened test. Relay's reason is used, so that the user is told once."""
    hold = decide(run, action, project.settings.relay, time.time())
    if run.standing_of_report(action) != "backed" and isinstance(hold, Hold) and hold.needs_user:
        return need_of_action(run, action, "stopped", hold.reason)
    return ""
