"""Going through flags, running the checks again, and comparing attempts."""

import difflib
from concurrent.futures import ThreadPoolExecutor

from apm_tui.documents.document import Document
from apm_tui.documents.files import Files
from apm_tui.evidence.repository.checkouts import Checkouts, Workplace
from apm_tui.evidence.repository.rerun import note_check
from apm_tui.journal.database import LockedError
from apm_tui.journal.facts import CHECK_COMMAND
from apm_tui.journal.history import version_name
from apm_tui.model import Flag, Page, Run
from apm_tui.support.children import Child
from apm_tui.ui.actions.desk import CannotError, Desk
from apm_tui.ui.screens.dialogs import Pager
from apm_tui.ui.screens.rerun import RerunScreen
from apm_tui.ui.widgets import subject
from apm_tui.ui.widgets.reader import LoadedDiff
from apm_tui.ui.widgets.subject import Subject, holds

_COULD_NOT_START = (126, 127)  # a shell's exit statuses


def next_flag(desk: Desk) -> None:
    """Each press shows the most urgent flag not yet visited; after the last, the round starts again."""
    flags, visited = {flag.key: flag for flag in desk.run.flags}, desk.visited_flags
    if desk.board.reader.flag is None or visited.issuperset(flags):
        visited.clear()
    flag = next(flag for key, flag in flags.items() if key not in visited)
    visited.add(flag.key)
    _open(desk, flag)
    position = f"Flag {len(visited)} of {len(flags)}"
    if any(each.severity == "note" for each in flags.values()):
        position += ", counting notes"
    desk.say(f"{position}; {desk.key('dismiss')} {'restores' if flag.dismissed else 'dismisses'} it")


def _open(desk: Desk, flag: Flag) -> None:
    board, page = desk.board, None
    if desk.run.task(flag.task_key):
        board.select_task(flag.task_key, reading=True)
        page = next((page for page in board.reader.subject.pages if holds(page, flag.path, flag.line)), None)
    if page is None:
        document = Files(desk.project.root).document(flag.path) or Document(flag.path, "")
        board.pin(lambda run: _about(run, flag, document.page("File")))
        page = board.reader.page
    board.reader.reveal(page, flag.line, flag)


def _about(run: Run, flag: Flag, page: Page) -> Subject:
    """A file that is no page of the flag's task, such as the tracker."""
    latest = next((each for each in run.documents if each.path == page.path and each.line == 1), page)
    found = subject.of_page(run, page.model_copy(update={"text": latest.text}))
    return Subject(found.key, found.title, found.pages, flags=tuple(each for each in run.flags if each.key == flag.key))


def dismiss(desk: Desk) -> None:
    reader = desk.board.reader
    flag = reader.flag = reader.flag_in_focus
    assert flag
    desk.project.history.dismiss(desk.run, flag)
    desk.host.refresh_view()
    desk.say(f"Restored {flag.rule}" if flag.dismissed else f"Dismissed {flag.rule} until its evidence changes")


class DiffLoader:
    """Asks git for the reader's Diff tab, once for each state of the run."""

    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self._asked_about: object = None
        self._thread = ThreadPoolExecutor(1, "diff")

    def load(self) -> None:
        desk, run, reader = self.desk, self.desk.run, self.desk.board.reader
        task, key = reader.subject.task, reader.subject.key
        about = (key, id(desk.live.reading), run.flags)
        if task is None or about == self._asked_about:
            return
        self._asked_about = about

        def ask_git() -> None:
            if about is self._asked_about:
                reader.diff = LoadedDiff(key, Checkouts(desk.project.surroundings, run).diff(task))
                desk.host.call_later(reader.fill)

        self._thread.submit(ask_git)


async def set_check(desk: Desk) -> str:
    from apm_tui.ui.screens.note import Note

    journal = desk.project.journal
    about = "Your own command, such as: make test. It is kept with your data, not in the project."
    command = await desk.ask(Note("Check command", about, journal.get(CHECK_COMMAND) or "", "save"))
    if command is not None:
        journal.put(CHECK_COMMAND, command or None)
    return command or ""


async def rerun(desk: Desk) -> None:
    run, project, task = desk.run, desk.project, desk.board.reader.subject.task
    log = next(iter(desk.board.reader.subject.logs), None)
    if not (command := project.journal.get(CHECK_COMMAND) or await set_check(desk)):
        return
    place = Workplace(project.root, False)
    if task:
        place = await desk.off_thread(lambda: Checkouts(project.surroundings, run).workplace(task))
    try:
        child = Child(["sh", "-c", command], place.folder)
    except (OSError, ValueError) as error:
        raise CannotError(f"Could not run it in {place.folder}: {error}") from error

    def ended(status: int, last_line: str) -> None:
        if task and not place.holds_the_work:
            desk.say(f"{task.branch} is not checked out anywhere, so this says nothing about {task.id}", True)
        elif status in _COULD_NOT_START:
            desk.say(f"The command could not start; {desk.key('set_check')} changes it", True)
        elif task:
            note_check(project.journal, run, task, log, command, status, last_line)

    await desk.ask(RerunScreen(f"{command}  in {place.folder.name}", child, ended))


def _attempt_before(run: Run, page: Page) -> str | None:
    """Where each attempt has a log of its own."""
    for log in (log for log in run.logs if log.page == page):
        earlier = [each for each in run.logs if each.owner == log.owner and each.attempt < log.attempt]
        if earlier:
            return max(earlier, key=lambda each: each.attempt).page.text
    return None


async def compare(desk: Desk) -> None:
    run, page = desk.run, desk.board.reader.page
    owners: list[tuple[str, ...]] = [(log.task,) for log in run.logs if log.page == page]
    owners += [message.tasks for message in run.messages if message.page == page]

    def changes() -> str:
        earlier = _attempt_before(run, page)
        if earlier is None and owners:
            versions = desk.project.journal.versions(run.key, version_name(page, owners[0]))
            earlier = next((version.text for version in reversed(versions) if version.text != page.text), None)
        if earlier is None:
            raise CannotError(f"No earlier version of this {page.label or 'page'} was seen")
        before, now = earlier.split("\n"), page.text.split("\n")
        return "\n".join(difflib.unified_diff(before, now, "before", "now", lineterm=""))

    try:
        text = await desk.off_thread(changes)
    except LockedError as error:
        raise CannotError("Another program has locked the journal; try again in a moment") from error
    await desk.ask(Pager(f"{page.label}: the attempt before, and now", Page(label="", text=text, syntax="diff")))
