"""Going through flags, running the checks again, and comparing attempts."""

import asyncio
import difflib
from concurrent.futures import Future

from apm_tui.documents.document import Document
from apm_tui.documents.files import Files
from apm_tui.evidence.rerun import Rerun
from apm_tui.model import Flag, Page, Run
from apm_tui.project.project import version_name
from apm_tui.ui.flows.base import CannotError, Flow
from apm_tui.ui.screens.dialogs import Pager
from apm_tui.ui.screens.rerun import RerunScreen
from apm_tui.ui.widgets import subject
from apm_tui.ui.widgets.subject import Subject, holds


class Judge(Flow):
    _visited: frozenset[str] = frozenset()
    _diff_of: object = None
    running: Rerun | None = None

    async def next_flag(self) -> None:
        """Each press shows the most urgent flag not yet visited; after the last, the round starts again."""
        flags = list({flag.key: flag for flag in self.run.flags}.values())
        if not flags:
            raise CannotError("No flags in this run")
        if self.board.reader.flag is None or self._visited.issuperset(flag.key for flag in flags):
            self._visited = frozenset()
        flag = next(flag for flag in flags if flag.key not in self._visited)
        self._visited |= {flag.key}
        self._open(flag)
        verb = "restores" if flag.dismissed else "dismisses"
        counting = ", counting notes" * any(each.severity == "note" for each in flags)
        self.say(f"Flag {len(self._visited)} of {len(flags)}{counting}; {self.key('dismiss')} {verb} it")

    def _open(self, flag: Flag) -> None:
        if self.run.task(flag.task_key):
            self.board.select_task(flag.task_key, reading=True)
        page = next((page for page in self.board.reader.subject.pages if holds(page, flag.path, flag.line)), None)
        if page is None or not self.run.task(flag.task_key):
            document = Files(self.project.root).document(flag.path) or Document(flag.path, "")
            self.board.pin(lambda run: _about(run, flag, document.page("File")))
            page = self.board.reader.page
        self.board.reader.reveal(page, flag.line, flag)

    async def dismiss(self) -> None:
        reader = self.board.reader
        flag = reader.flag or next(iter(reader.subject.flags), None)
        if not self.run or flag is None:
            raise CannotError(f"No flag is shown; {self.key('next_flag')} goes to the next")
        reader.flag = flag
        self.project.dismiss(self.run, flag)
        self.app.refresh_view()
        self.say(f"Restored {flag.rule}" if flag.dismissed else f"Dismissed {flag.rule} until its evidence changes")

    def load_diff(self) -> None:
        run, reader = self.run, self.board.reader
        task, key = reader.subject.task, reader.subject.key
        if task is None or self._diff_of == (key, id(self.live.reading), run.flags):
            return
        self._diff_of = (key, id(self.live.reading), run.flags)

        def show(done: Future[Page]) -> None:
            if not done.cancelled():
                reader.diff = (key, done.result())
                self.app.call_later(reader.fill)

        self.live.with_git(lambda: self.project.inspector.diff(run, task, self.project.commits(run))).add_done_callback(
            show
        )

    async def set_check(self) -> str:
        from apm_tui.ui.screens.note import Note

        about = "Your own command, such as: make test. It is kept with your data, not in the project."
        command = await self.app.ask(Note("Check command", about, self.project.preference("check") or "", "save"))
        if command is not None:
            self.project.prefer("check", command or None)
        return command or ""

    async def rerun(self) -> None:
        run, task = self.run, self.board.reader.subject.task
        log = next(iter(self.board.reader.subject.logs), None)
        if not (command := self.project.preference("check") or await self.set_check()):
            return
        folder, has_work = self.project.root, False
        if task:
            self.app.let_keys_through()
            folder, has_work = await asyncio.wrap_future(
                self.live.with_git(lambda: self.project.inspector.folder_of(run, task))
            )
        try:
            self.running = Rerun(command, folder)
        except (OSError, ValueError) as error:
            raise CannotError(f"Could not run it in {folder}: {error}") from error

        def ended(status: int, last_line: str) -> None:
            if task and not has_work:
                self.say(f"{task.branch} is not checked out anywhere, so this says nothing about {task.id}", True)
            elif status in (126, 127):
                self.say(f"The command could not start; {self.key('set_check')} changes it", True)
            elif task:
                self.project.note_rerun(run, task, log, command, status, last_line)
                self.app.refresh_view()

        await self.app.ask(RerunScreen(f"{command}  in {folder.name}", self.running, ended))

    async def compare(self) -> None:
        run, page = self.run, self.board.reader.page
        owners = [(log.task,) for log in run.logs if log.page == page] + [
            m.tasks for m in run.messages if m.page == page
        ]
        versions = self.project.journal.versions(run.key, version_name(page, owners[0])) if owners else []
        earlier = next((version for version in reversed(versions) if version.text != page.text), None)
        if earlier is None:
            raise CannotError(f"No earlier version of this {page.label or 'page'} was seen")
        lines = difflib.unified_diff(earlier.text.split("\n"), page.text.split("\n"), "before", "now", lineterm="")
        text = await self.app.off_thread(lambda: "\n".join(lines))
        await self.app.ask(
            Pager(f"{page.label}: the attempt before, and now", Page(label="", text=text, syntax="diff"))
        )


def _about(run: Run, flag: Flag, page: Page) -> Subject:
    """A file that is no page of the flag's task, such as the tracker."""
    latest = next((each for each in run.documents if each.path == page.path and each.line == 1), page)
    shown = page.model_copy(update={"text": latest.text})
    found = subject.of_page(run, shown)
    return Subject(found.key, found.title, found.pages, flags=tuple(each for each in run.flags if each.key == flag.key))
