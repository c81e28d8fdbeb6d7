"""Accepting a chat's change, and going between a workspace and the chats outside its run."""

from collections.abc import Collection

from apm_tui.delivery.deliverer import Delivery
from apm_tui.model import ActionView
from apm_tui.model.chats import CHATS
from apm_tui.model.evidence import GitReview
from apm_tui.ui.actions.context import ActionContext, CannotError
from apm_tui.workflows.chats.accepting import Acceptance

_READING_SECONDS = 60


async def accept_change(context: ActionContext, action: ActionView, agreed: Collection[str] = ()) -> None:
    """Nothing is typed. `agreed` names the concerns that the user has agreed to."""
    run = context.run
    task = run.tasks_of(action)[0]
    log = run.latest_log(task)
    assert log
    review = run.evidence_on(task.key).of_type(GitReview)

    def accept() -> None:
        try:
            acceptance = Acceptance(context.project.journal, task, log, run.bookkeeping)
            if review and review.changes and review.changes.tree != acceptance.files.tree:
                raise CannotError("Not accepted: the code has changed since this diff was made; look again")
            context.deliverer.approve_only(Delivery(run, action, is_approval=True), agreed)
            acceptance.record()
        except OSError as error:
            raise CannotError(f"Not accepted: {error}") from error

    await context.off_thread(accept)
    context.engine.follower.reread()
    context.board.is_carrying = True
    context.say(f"Accepted “{task.title}”; the next change starts here")


async def switch_to_chats(context: ActionContext) -> None:
    board, project = context.board, context.project
    frameworks = [run for run in board.workspace.runs if run.workflow != CHATS]
    if not frameworks:
        raise CannotError("There is no workspace here, so these are all the chats")
    if not project.is_repository:
        raise CannotError("Other chats are followed only where the workspace is at the top of a git repository")
    project.shows_chats = context.run.workflow != CHATS
    context.engine.follower.reread()
    if not project.shows_chats:
        board.open_run(frameworks[0])
        return
    context.say("Reading the chats…")
    await context.until(lambda: board.workspace.run(f"{CHATS}:{CHATS}") is not None, _READING_SECONDS)
    if (chats := board.workspace.run(f"{CHATS}:{CHATS}")) is None:
        raise CannotError(f"The chats are still being read; press {context.key('chats')} again in a moment")
    board.open_run(chats)
    context.say(f"The chats outside the run; {context.key('chats')} goes back")
