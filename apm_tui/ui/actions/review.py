"""Opening the evidence behind a row of the review, and asking for changes."""

from rich.text import Text

from apm_tui.model import FlagView, Page
from apm_tui.model.commands import Ran
from apm_tui.model.marks import ChangeRequest
from apm_tui.model.proof import Proof
from apm_tui.support.plain import clock, count, listed, one_line
from apm_tui.ui.actions import carry, check, comments, judge
from apm_tui.ui.actions.context import ActionContext, CannotError
from apm_tui.ui.screens.dialogs import Choice, Pager
from apm_tui.ui.widgets.commands import OtherCommands
from apm_tui.ui.widgets.diff.comments import LineComment, quote_of_hunk, quote_of_row
from apm_tui.ui.widgets.diff.file_section import FileHeading, RowOfFile
from apm_tui.ui.widgets.diff.layout import DiffSummary
from apm_tui.ui.widgets.diff.notes import PlaceInDiff
from apm_tui.ui.widgets.evidence import gist_of, requests_about
from apm_tui.ui.widgets.review.rows import LongText, RunningCheck
from apm_tui.ui.widgets.text_view import paragraphs


async def open_row(context: ActionContext) -> None:
    board, reader = context.board, context.board.reader
    if not board.is_reading:
        board.open_row()
        return
    match reader.selected:
        case RowOfFile() | LineComment():
            await comments.write_comment(context)
        case FileHeading(section):
            reader.fold([section])
        case DiffSummary(task_key):
            reader.fold([file for _, file in reader.files if file.task_key == task_key])
        case PlaceInDiff() as place:
            if not reader.seek(place):
                raise CannotError(f"{place.path} is not in the diff")
            reader.fill()
        case RunningCheck(task):
            await check.show_running(context, task)
        case FlagView() as flag:
            judge.open_at_its_line(context, flag)
        case Page() as page if page in reader.subject.pages:
            reader.turn_to(page)
        case OtherCommands():
            reader.shows_all_commands = not reader.shows_all_commands
            reader.fill()
        case opened if pager := _pager_for(opened):
            await context.ask(pager)
    board.advise()


def _pager_for(opened: object) -> Pager | None:
    match opened:
        case Ran():
            facts = listed(clock(opened.at), opened.outcome if opened.checks else "", _exit_status(opened.status))
            output = str(opened.output) or "\n".join(opened.lines) or "(no output is on record)"
            return _output_pager(facts, opened.command, output)
        case Proof():
            facts = listed(clock(opened.at), "your check", _exit_status(opened.exit_status))
            return _output_pager(facts, opened.command, "\n".join(opened.output) or "(it printed nothing)")
        case ChangeRequest():
            return Pager(f"You asked at {clock(opened.at)}", Page(label="", content=opened.note, syntax="text"))
        case LongText(title, lines):
            return Pager(title, Page(label="", content="\n".join(lines), syntax="text"))
    return None


def _exit_status(status: int | None) -> str:
    return "" if status is None else f"exit status {status}"


def _output_pager(title: str, command: str, output: str) -> Pager:
    page = Page(label="", content=output, syntax="text")
    return Pager(title, page, paragraphs(f"$ {command[:2_000]}", style="bold"), starts_at_end=True)


async def request_changes(context: ActionContext) -> None:
    """In a diff, the note starts with the line or hunk under the cursor."""
    match context.board.reader.selected:
        case RowOfFile(section, patch, row_index):
            task_key, quote = section.task_key, quote_of_row(patch, row_index)
        case FileHeading(section) if section.patch and section.patch.rows:
            task_key, quote = section.task_key, quote_of_hunk(section.patch, 0)
        case _:
            task_key, quote = "", ""
    if quote and all(task.key != task_key for task in context.run.tasks_of(context.action)):
        raise CannotError("No message of this task is waiting, so there is nothing to add a note to")
    if context.action.kind == "accept":  # a plain chat has no Manager to tell
        await comments.send_back_with_note(context, quote)
    else:
        await carry.request_changes(context, quote)


async def close_request(context: ActionContext) -> None:
    """Close the request under the cursor, else those of the task on screen, else one that the user picks."""
    reader = context.board.reader
    selected = reader.selected
    requests = [selected] if isinstance(selected, ChangeRequest) else requests_about(context.run, reader.subject)
    if not requests:
        choices = [
            Choice(Text(gist_of(each)), Text(" ".join(each.tasks)), each) for each in context.run.change_requests
        ]
        if (chosen := await context.pick("Close which request?", choices)) is None:
            return
        requests = [chosen]
    context.project.history.close(context.run, *requests)
    context.refresh_view()
    context.say(f"Closed {count(len(requests), 'request')}: {one_line(gist_of(requests[-1]), 60)}")
