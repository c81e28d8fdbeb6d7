"""Opening the evidence behind a row of the review, and following up on requests for changes."""

from pathlib import Path

from rich.text import Text

from apm_tui.model import FlagView, Page
from apm_tui.model.commands import Ran
from apm_tui.model.marks import ChangeRequest
from apm_tui.model.proof import Proof
from apm_tui.support.plain import clock, count, listed, one_line
from apm_tui.ui.actions import carry, judge, why
from apm_tui.ui.actions.context import ActionContext, CannotError
from apm_tui.ui.screens.dialogs import Choice, Pager
from apm_tui.ui.widgets.evidence import gist_of, requests_about
from apm_tui.ui.widgets.ran import OTHER_COMMANDS
from apm_tui.ui.widgets.review import FileOfChange
from apm_tui.ui.widgets.subject import DIFF
from apm_tui.ui.widgets.text_view import paragraphs


async def open_row(context: ActionContext) -> None:
    reader = context.board.reader
    opened = reader.entry.opens if reader.entry else None
    if not context.board.is_reading:
        context.board.open_row()
    elif reader.tab is DIFF:
        await _go_through(context, {reader.subject.title: reader.page.text})
    elif isinstance(opened, FileOfChange):
        await _go_through(context, await context.off_thread(lambda: _patches(opened)))
    elif isinstance(opened, Ran):
        facts = listed(clock(opened.at), opened.outcome if opened.checks else "", _exit_status(opened.status))
        output = str(opened.output) or "\n".join(opened.lines) or "(no output is on record)"
        await _show_output(context, facts, opened.command, output)
    elif isinstance(opened, Proof):
        facts = listed(clock(opened.at), "your check", _exit_status(opened.exit_status))
        await _show_output(context, facts, opened.command, "\n".join(opened.output))
    elif isinstance(opened, ChangeRequest):
        title = f"You asked at {clock(opened.at)}"
        await context.ask(Pager(title, Page(label="", text=opened.note, syntax="text")))
    elif isinstance(opened, FlagView):
        judge.open_at_its_line(context, opened)
    elif isinstance(opened, Page) and opened in reader.subject.pages:
        reader.turn_to(opened)
    elif opened is OTHER_COMMANDS:
        reader.shows_all_commands = not reader.shows_all_commands
        reader.fill()


def _exit_status(status: int | None) -> str:
    return "" if status is None else f"exit status {status}"


async def _show_output(context: ActionContext, title: str, command: str, output: str) -> None:
    page = Page(label="", text=output, syntax="text")
    await context.ask(Pager(title, page, paragraphs(f"$ {command[:2_000]}", style="bold"), starts_at_end=True))


def _patches(opened: FileOfChange) -> dict[str, str]:
    """By title. On a follow-up, what changed since the last attempt comes first."""
    from apm_tui.evidence.repository.change import Stretch
    from apm_tui.support.git import Git

    changes, file = opened
    whole = Stretch(Git(Path(changes.folder)), changes.base, changes.tip)
    paths = list(filter(None, (file.old_path, file.path)))
    patch = whole.patch(*paths)
    recent = whole._replace(base=changes.earlier_tip).patch(*paths) if changes.earlier_tip and file.is_new else ""
    if recent in ("", patch):
        return {file.path: patch}
    return {f"{file.path}, since attempt {changes.earlier_attempts}": recent, f"{file.path}, all attempts": patch}


async def _go_through(context: ActionContext, patches: dict[str, str]) -> None:
    from apm_tui.ui.screens.diff import DiffScreen, Version
    from apm_tui.ui.widgets.patch import patch_entries

    look, key = context.look, context.key
    versions = await context.off_thread(
        lambda: [Version(title, patch_entries(patches[title], look)) for title in patches]
    )
    other = f"{key('compare')} all or new" if len(versions) > 1 else ""
    hint = listed(f"{key('next_action')} next hunk", f"{key('request_changes')} quote", other, "esc close", gap="  ")
    if quote := await context.ask(DiffScreen(versions, hint)):
        subject = context.board.reader.subject
        tasks = {task.id for task in (subject.task, *subject.reviewed) if task}
        if why.nothing_to_object_to(context) or not tasks.intersection(context.action.tasks):
            raise CannotError("No message of this task is waiting, so there is nothing to add a note to")
        await carry.request_changes(context, quote)


async def close_request(context: ActionContext) -> None:
    """The one under the cursor, else those of the task on screen, else any of the run's."""
    reader = context.board.reader
    selected = reader.entry.opens if reader.entry and reader.shows_cursor else None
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
