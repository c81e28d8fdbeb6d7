"""Comments on lines of a diff: writing them, dropping them, and sending them to the Worker."""

from collections.abc import Sequence
from dataclasses import replace

from apm_tui.delivery.returns import can_go_back
from apm_tui.journal import Fact
from apm_tui.model import SETTLED, ActionView, RunView, Task
from apm_tui.model.evidence import OwnRun
from apm_tui.support.plain import count, inert, one_line, printable
from apm_tui.support.secrets import mask
from apm_tui.ui.actions import carry
from apm_tui.ui.actions.context import ActionContext, CannotError
from apm_tui.ui.screens.note import Note
from apm_tui.ui.widgets.diff.comments import LineComment, comments_message
from apm_tui.ui.widgets.diff.file_section import FileHeading, RowOfFile
from apm_tui.ui.widgets.diff.patch import HUNK
from apm_tui.ui.widgets.evidence import paragraphs_of_comments

LINE_COMMENTS = Fact("line comments", list[LineComment])  # of a run, one for each task
_MOST_PLACES = 10


def comments_on(context: ActionContext, run: RunView, task: Task) -> list[LineComment]:
    return context.project.journal.get(LINE_COMMENTS, run.key, task.key) or []


def unsent_comments(context: ActionContext, action: ActionView) -> list[LineComment]:
    tasks = context.run.tasks_of(action) if action.material and action.kind != "deliver-task" else []
    return [each for task in tasks for each in comments_on(context, context.run, task)]


def comment_at_cursor(context: ActionContext) -> LineComment | None:
    """The comment under the cursor or on its line; else an empty one for that line. None outside a diff."""
    match context.board.reader.selected:
        case LineComment() as comment:
            return comment
        case FileHeading(section):
            blank, row_index = LineComment(task_key=section.task_key, path=section.path), None
        case RowOfFile(section, patch, row_index):
            if patch.rows[row_index].sign == HUNK:
                row_index = next(index for index in patch.hunk_around(row_index) if patch.rows[index].sign in "+-")
            row = patch.rows[row_index]
            blank = LineComment(
                task_key=section.task_key, path=section.path, line=row.number, is_removed=row.sign == "-", code=row.text
            )
        case _:
            return None
    there = (each for each in section.comments_at(row_index) if bool(each.line) == bool(blank.line))
    return next(there, blank)


async def write_comment(context: ActionContext) -> None:
    comment, run, drafts = comment_at_cursor(context), context.run, context.board.reader.diffs.drafts
    assert comment
    if not comment.text and (task := run.task(comment.task_key)) and task.state in SETTLED:
        raise CannotError("This work was accepted, so no Worker would get a comment on it")
    text = drafts.pop(comment, comment.text)
    note = Note(f"Comment on {comment.place}", one_line(comment.code), text, "save", classes="docked")
    answer = await context.ask(note)
    if answer is None:
        if note.editor.text.strip() != comment.text:
            drafts[comment] = note.editor.text  # Esc must not lose what was typed
        return
    written = [replace(comment, text=mask(printable(answer)))] if answer else []
    _replace(context, run, [comment], written)
    if written:
        context.say(f"Saved; {context.key('send_back')} sends the work back with your comments")


def drop_comment(context: ActionContext, comment: LineComment) -> None:
    _replace(context, context.run, [comment], [])
    context.board.reader.diffs.drafts[replace(comment, text="")] = comment.text
    context.say(f"Dropped your comment on {comment.place}")


def _replace(context: ActionContext, run: RunView, old: Sequence[LineComment], new: Sequence[LineComment]) -> None:
    for task_key in {each.task_key for each in (*old, *new)}:

        def changed(known: list[LineComment] | None, task_key: str = task_key) -> list[LineComment] | None:
            kept = [each for each in known or () if each not in old]
            return [*kept, *(each for each in new if each.task_key == task_key)] or None

        context.project.journal.update(LINE_COMMENTS, changed, run.key, task_key)
    context.board.reader.fill()
    context.board.advise()


async def send_back(context: ActionContext) -> None:
    """Return the work to its Worker in one message: what speaks against it, and the user's comments."""
    run, action = context.run, context.action
    comments = unsent_comments(context, action)
    if not comments and not can_go_back(run, action):
        await send_back_with_note(context)
    elif await carry.send_comments(context, comments_message(comments)):
        _replace(context, run, comments, [])


async def send_back_with_note(context: ActionContext, quote: str = "") -> None:
    """Return the work with the user's own words. They start with the places that no test noticed."""
    run, action = context.run, context.action
    draft = context.unsent_notes.get(action.key) or _asking_for_tests(run, action)
    note = await context.ask(Note("Send it back", "What should change?", f"{draft}\n{quote}".strip(), "send"))
    if note == "":
        raise CannotError("The note is empty, so nothing was sent back")
    if note:
        context.unsent_notes = {action.key: note}  # a refused send must not lose it
        if context.board.next.current is None or context.action.key != action.key:
            raise CannotError("That work has changed meanwhile; read it again")
        comments = unsent_comments(context, action)
        if await carry.send_comments(context, f"{mask(printable(note))}\n\n{comments_message(comments)}".strip()):
            context.unsent_notes = {}
            _replace(context, run, comments, [])


def _asking_for_tests(run: RunView, action: ActionView) -> str:
    untested = (task for task in run.tasks_of(action) if run.standing_of_task(task.key) == "untested")
    own_runs = (run.evidence_on(task.key).of_type(OwnRun) for task in untested)
    places = [inert(place.label) for own_run in own_runs if own_run for place in own_run.proof.unnoticed]
    return f"Add tests that fail without your change to {', '.join(places[:_MOST_PLACES])}." if places else ""


async def approve(context: ActionContext) -> None:
    """Approving would leave comments behind, so it asks first."""
    action = context.action
    if (comments := unsent_comments(context, action)) and context.board.is_showing(action):
        title = f"Go on without sending {count(len(comments), 'comment')}?"
        if not await context.confirm(title, paragraphs_of_comments(comments, context.look), "leave them unsent"):
            return
        if context.board.next.current is None or context.action.key != action.key:
            raise CannotError("That message has changed meanwhile; read it again")
    await carry.approve(context)
