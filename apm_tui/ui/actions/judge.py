"""Going through flags, and comparing attempts."""

import difflib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from apm_tui.documents.document import Document
from apm_tui.documents.files import Files
from apm_tui.evidence.repository.checkouts import Checkouts
from apm_tui.journal.database import LockedError
from apm_tui.journal.history import version_name
from apm_tui.model import FlagView, Page, RunView
from apm_tui.support.plain import digest
from apm_tui.support.secrets import mask
from apm_tui.ui.actions.context import ActionContext, CannotError
from apm_tui.ui.screens.dialogs import Pager
from apm_tui.ui.widgets import subject
from apm_tui.ui.widgets.reader import LoadedDiff
from apm_tui.ui.widgets.subject import Subject, holds


def next_flag(context: ActionContext) -> None:
    """Each press shows the most urgent flag not yet visited; after the last, the round starts again."""
    flags, visited = {flag.key: flag for flag in context.run.flags}, context.visited_flags
    if context.board.reader.flag is None or visited.issuperset(flags):
        visited.clear()
    flag = next(flag for key, flag in flags.items() if key not in visited)
    visited.add(flag.key)
    _open(context, flag)
    alike = [each for each in flags.values() if _kind_of(each) == _kind_of(flag)]
    position = f"{_kind_of(flag)} {alike.index(flag) + 1} of {len(alike)}"
    context.say(f"{position}; {context.key('dismiss')} {'restores' if flag.dismissed else 'dismisses'} it")


def _kind_of(flag: FlagView) -> str:
    """Each kind is counted apart, as in the header."""
    if flag.urgent:
        return "Flag"
    if flag.dismissed:
        return "Dismissed flag"
    return "Quiet flag" if flag.open else "Note"


def _open(context: ActionContext, flag: FlagView) -> None:
    """A command or a diff is shown in the review; any other evidence is a line of a file."""
    if (flag.file or flag.command_id) and context.run.task(flag.task_key):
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
    """A file that is no page of the flag's task, such as the tracker."""
    latest = next((each for each in run.documents if each.path == page.path and each.line == 1), page)
    found = subject.of_page(run, replace(page, text=latest.text))
    return Subject(found.key, found.title, found.pages, flags=tuple(each for each in run.flags if each.key == flag.key))


def dismiss(context: ActionContext) -> None:
    reader = context.board.reader
    flag = reader.flag = reader.flag_in_focus
    assert flag
    context.project.history.dismiss(context.run, flag)
    context.refresh_view()
    context.say(f"Restored {flag.rule}" if flag.dismissed else f"Dismissed {flag.rule} until its evidence changes")


class DiffLoader:
    """Asks git for the reader's Diff tab, once for each state of the run."""

    def __init__(self, context: ActionContext) -> None:
        self.context = context
        self._asked_about: object = None
        self._thread = ThreadPoolExecutor(1, "diff")

    def load(self) -> None:
        context, run, reader = self.context, self.context.run, self.context.board.reader
        task, key = reader.subject.task, reader.subject.key
        about = (key, id(context.engine.reading), run.flags)
        if task is None or about == self._asked_about:
            return
        self._asked_about = about

        def ask_git() -> None:
            if about is self._asked_about:
                reader.diff = LoadedDiff(key, Checkouts(context.engine.context, run).diff(task))
                context.host.call_later(reader.fill)

        self._thread.submit(ask_git)


def _attempt_before(run: RunView, page: Page) -> str | None:
    """Where each attempt has a log of its own."""
    for log in (log for log in run.logs if log.page == page):
        earlier = [each for each in run.logs if each.owner == log.owner and each.attempt < log.attempt]
        if earlier:
            return max(earlier, key=lambda each: each.attempt).page.text
    return None


async def compare(context: ActionContext) -> None:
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
    await context.ask(Pager(f"{page.label}: before, and now", Page(label="", text=text, syntax="diff")))
