"""Going through flags, and comparing attempts."""

import difflib
from dataclasses import replace

from apm_tui.documents.document import Document
from apm_tui.documents.files import Files
from apm_tui.journal.database import LockedError
from apm_tui.journal.history import version_name
from apm_tui.model import FlagView, Page, RunView
from apm_tui.support.plain import digest
from apm_tui.support.secrets import mask
from apm_tui.ui.actions import check, comments, diffs
from apm_tui.ui.actions.context import ActionContext, CannotError
from apm_tui.ui.screens.dialogs import Pager
from apm_tui.ui.widgets import subject
from apm_tui.ui.widgets.diff.comments import LineComment
from apm_tui.ui.widgets.hints import KNOWN_FAILURE_RULES
from apm_tui.ui.widgets.subject import Subject, holds


def next_flag(context: ActionContext) -> None:
    """Each press shows the most urgent flag not yet visited; after the last, the round starts again."""
    flags, visited = {flag.key: flag for flag in context.run.flags}, context.visited_flags
    if context.board.reader.flag is None or visited.issuperset(flags):
        visited.clear()
    flag = next(flag for key, flag in flags.items() if key not in visited)
    visited.add(flag.key)
    _open(context, flag)
    context.board.advise()
    alike = [each for each in flags.values() if _kind_of(each) == _kind_of(flag)]
    position = f"{_kind_of(flag)} {alike.index(flag) + 1} of {len(alike)}"
    context.say(f"{position}; {context.key('dismiss')} {'restores' if flag.dismissed else 'dismisses'} it")


def _kind_of(flag: FlagView) -> str:
    """The name under which a flag is counted. Urgent and quiet ones are counted apart, as in the header."""
    if flag.urgent:
        return "Flag"
    if flag.dismissed:
        return "Dismissed flag"
    return "Quiet flag" if flag.open else "Note"


def _open(context: ActionContext, flag: FlagView) -> None:
    """A command, a test or a diff is shown in the review; any other evidence is a line of a file."""
    if (flag.file or flag.command_id or flag.tests) and context.run.task(flag.task_key):
        context.board.select_task(flag.task_key, reading=True)
        if context.board.reader.subject.reviewed:
            context.board.reader.reveal_in_review(flag)
            return
    open_at_its_line(context, flag)


def open_at_its_line(context: ActionContext, flag: FlagView) -> None:
    board, page = context.board, None
    if context.run.task(flag.task_key):
        board.select_task(flag.task_key, reading=True)
        page = next((page for page in board.reader.subject.pages if holds(page, flag.path, flag.line)), None)
    if page is None:
        document = Files(context.project.root).document(flag.path) or Document(flag.path, "")
        board.pin(lambda run: _about(run, flag, document.page("File")))
        page = board.reader.page
    board.reader.reveal(page, flag.line, flag)


def _about(run: RunView, flag: FlagView, page: Page) -> Subject:
    """The reader's subject for a file that is no page of the flag's task, such as the tracker."""
    latest = next((each for each in run.documents if each.path == page.path and each.line == 1), page)
    found = subject.of_page(run, replace(page, content=latest.text))
    return Subject(found.key, found.title, found.pages, flags=tuple(each for each in run.flags if each.key == flag.key))


def dismiss(context: ActionContext) -> None:
    reader = context.board.reader
    if isinstance(reader.selected, LineComment):
        comments.drop_comment(context, reader.selected)
        return
    flag = reader.flag = reader.flag_in_focus
    assert flag
    reader.has_moved = reader.has_moved or reader.shows_cursor  # the cursor stays, so that the same key undoes this
    if flag.rule in KNOWN_FAILURE_RULES:
        check.toggle_known(context, flag)
        return
    context.project.history.dismiss(context.run, flag)
    context.refresh_view()
    context.say(f"Restored {flag.rule}" if flag.dismissed else f"Dismissed {flag.rule} until its evidence changes")


def _attempt_before(run: RunView, page: Page) -> str | None:
    """The log of the attempt before, in a framework where each attempt has its own."""
    for log in (log for log in run.logs if log.page == page):
        earlier = [each for each in run.logs if each.owner == log.owner and each.attempt < log.attempt]
        if earlier:
            return max(earlier, key=lambda each: each.attempt).page.text
    return None


async def compare(context: ActionContext) -> None:
    """On a follow-up's diff, switch between all attempts and the last. Elsewhere, show how the page has changed."""
    if diffs.switch_attempts(context):
        return
    run, page = context.run, context.board.reader.page
    owners: list[tuple[str, ...]] = [(log.task,) for log in run.logs if log.page == page]
    owners += [message.tasks for message in run.messages if message.page == page]
    owners.append(())  # a document, such as the Spec

    def changes() -> str:
        earlier = _attempt_before(run, page)
        if earlier is None:
            versions = context.project.journal.versions(run.key, version_name(page, owners[0]))
            earlier = next((version.text for version in reversed(versions) if version.hash != digest(page.text)), None)
        if earlier is None:
            raise CannotError(f"No earlier version of this {page.label or 'page'} was seen")
        before, now = mask(earlier).split("\n"), mask(page.text).split("\n")
        return "\n".join(difflib.unified_diff(before, now, "before", "now", lineterm=""))

    try:
        text = await context.off_thread(changes)
    except LockedError as error:
        raise CannotError("Another program has locked the journal; try again in a moment") from error
    await context.ask(Pager(f"{page.label}: before, and now", Page(label="", content=text, syntax="diff")))
