"""Reads and colours the reader's diffs off the screen's thread, and moves through them."""

import asyncio
from functools import partial

from apm_tui.evidence.repository.patches import file_patch
from apm_tui.evidence.repository.task_changes import changes_of_task
from apm_tui.model import RunView, Task
from apm_tui.model.changes import Changes
from apm_tui.ui.actions import comments
from apm_tui.ui.actions.context import ActionContext, Handler
from apm_tui.ui.widgets.diff.parsing import parse_patch
from apm_tui.ui.widgets.diff.patch import Block, Patch, PatchRequest, RowColours
from apm_tui.ui.widgets.inline import styled_inline


def connect(context: ActionContext) -> None:
    """Hand the reader what the first frame does without: git, the parsers and the syntax colours."""
    reader = context.board.reader
    reader.inline = styled_inline
    reader.diffs.cache.on_missing = PatchLoader(context).start
    reader.diffs.comments_on = partial(comments.comments_on, context)
    reader.unreviewed_changes = ChangesLoader(context).changes_of


class PatchLoader:
    """Loads what the reader misses, one part at a time, so that what has scrolled away is never loaded."""

    def __init__(self, context: ActionContext) -> None:
        self.context, self.reader, self.cache = context, context.board.reader, context.board.reader.diffs.cache
        self._is_running = False

    def start(self) -> None:
        if not self._is_running:
            self._is_running = True
            self.context.host.run_worker(self._load())

    async def _load(self) -> None:
        while self.cache.missing:
            part = self.cache.missing[0]
            if isinstance(part, Block):
                self.cache.add_colours(part, await asyncio.to_thread(_colours_of, part))
            else:
                self.cache.add_patch(part, await asyncio.to_thread(_read_patch, part))
            self.cache.missing = []  # the reader says again what it needs, if it is still shown
            self.reader.fill()
        self._is_running = False


def _colours_of(block: Block) -> list[RowColours]:
    from apm_tui.ui.widgets.diff.colouring import colours_of  # Pygments is loaded with the first diff

    return colours_of(block)


def _read_patch(request: PatchRequest) -> Patch:
    try:
        found = file_patch(request.changes, request.file.path, request.is_since_earlier)
    except OSError as error:
        return Patch(request.file.path, omitted=f"git could not show it: {error}")
    return parse_patch(request.file.path, found.text, found.omitted)


class ChangesLoader:
    """Asks git what a task has changed, where no review of it says so: once for each state of the run."""

    def __init__(self, context: ActionContext) -> None:
        self.context = context
        self._answers: dict[tuple[str, str], tuple[object, Changes | str]] = {}  # by the run's key and the task's
        self._is_asking = False

    def changes_of(self, run: RunView, task: Task) -> Changes | str:
        state = (self.context.engine.reading, run.flags)
        answered_for, answer = self._answers.get((run.key, task.key), (None, "Asking git…"))
        if answered_for != state and not self._is_asking:
            self._is_asking = True
            self.context.host.run_worker(self._ask(run, task, state))
        return answer

    async def _ask(self, run: RunView, task: Task, state: object) -> None:
        try:
            found = await asyncio.to_thread(changes_of_task, self.context.engine.context, run, task)
            answer = found if isinstance(found, Changes) else f"There is no diff: {found.reason}."
        except OSError as error:
            answer = f"There is no diff: {error}."
        reader = self.context.board.reader
        shown = {(run.key, each.key) for each in reader.subject.reviewed}
        self._answers = {key: known for key, known in self._answers.items() if key in shown}
        self._answers[run.key, task.key], self._is_asking = (state, answer), False
        reader.fill()
        self.context.board.advise()


def jump(direction: int, by_hunk: bool) -> Handler:
    def handle(context: ActionContext) -> None:
        board = context.board
        board.is_carrying = False
        board.activate(reading=True)
        if not board.reader.jump(direction, by_hunk):
            which = "last" if direction > 0 else "first"
            context.say(f"That is the {which} {'hunk' if by_hunk else 'file'}")
        board.advise()

    return handle


def switch_attempts(context: ActionContext) -> bool:
    """Between the whole change and what is new since the attempt before. Returns False if there was none before."""
    reader = context.board.reader
    follow_ups = [(task, changes) for task, changes in reader.changes_shown() if changes.earlier_attempts]
    for task, changes in follow_ups:
        reader.diffs.switch_attempts(context.run, task, changes)
    reader.fill()
    return bool(follow_ups)
