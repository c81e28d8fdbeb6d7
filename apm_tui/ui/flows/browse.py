"""Finding one's way: search, graph, timeline, runs and documents."""

import os
import shlex
import subprocess
import time
from posixpath import basename

from rich.text import Text
from textual.app import SuspendNotSupported

from apm_tui.journal.timeline import timeline
from apm_tui.model import Page, Run
from apm_tui.project.search import Hit, Search
from apm_tui.support.plain import count, duration
from apm_tui.ui.flows.base import CannotError, Flow
from apm_tui.ui.screens.dialogs import Choice, Pager, Picker, matching
from apm_tui.ui.screens.graph import Graph
from apm_tui.ui.widgets import subject
from apm_tui.ui.widgets.canvas import joined
from apm_tui.ui.widgets.lists import age

_TAKE_A_LINE = ("vi", "vim", "nvim", "nano", "emacs", "micro", "kak")
_MOST_MOMENTS = 1_000


class Browse(Flow):
    async def search(self) -> None:
        index, look, shown = Search(self.board.workspace, self.run), self.look, self.run

        def choice(hit: Hit, query: str) -> Choice:
            text = Text(hit.text)
            text.highlight_words(query.split(), f"bold {look.warn}", case_sensitive=False)
            where = [hit.run.id * (hit.run is not shown), hit.task.id if hit.task and hit.page else ""]
            where.append(f"{hit.page.label}:{hit.line}" if hit.page else hit.task.agent if hit.task else "")
            left = joined(look.glyph(hit.task.state) if hit.task else " ", text)
            return Choice(left, Text(" ".join(filter(None, where)), look.muted), hit)

        picker = Picker(
            "Search",
            lambda query: [choice(hit, query) for hit in index.find(query)],
            "text  agent:NAME  state:done  flag:",
        )
        if hit := await self.app.ask(picker):
            self._open_run(hit.run)
            if hit.task:
                self.board.select_task(hit.task.key, reading=True)
            if hit.page:
                if hit.page not in self.board.reader.subject.pages or not hit.task:
                    self._open_page(hit.page)
                page = hit.page if hit.page in self.board.reader.subject.pages else self.board.reader.page
                self.board.reader.reveal(page, hit.line)

    def _open_run(self, run: Run) -> None:
        self.board.open_run(self.board.workspace.run(f"{run.workflow}:{run.id}") or self.run)

    def _open_page(self, page: Page) -> None:
        def latest(run: Run) -> subject.Subject:
            pages = (*run.documents, *(log.page for log in run.logs), *(message.page for message in run.messages))
            same = (
                each
                for each in pages
                if each.path and (each.path, each.label, each.line) == (page.path, page.label, page.line)
            )
            return subject.of_page(run, next(same, page))

        self.board.pin(latest)

    async def graph(self) -> None:
        if not any(self.run.tasks):
            raise CannotError("This run has no tasks to draw")
        task = self.board.tracker.current[1] if self.board.tracker.current else None
        if key := await self.app.ask(Graph(self.run, task.key if task else "", self.app.size.width)):
            self.board.select_task(key, reading=True)

    async def timeline(self) -> None:
        look, history = self.look, timeline(self.project.journal.events(), self.run.key)
        if not history.moments:
            raise CannotError("Nothing has been seen of this run yet")
        rows = [
            (Text(), Text(f"Waiting on you: {_span(history.waiting)} in all. Newest first.", "bold")),
            (Text(), Text()),
        ]
        colours = {
            "arrived": look.accent,
            "approved": look.good,
            "delivered": look.good,
            "changes asked": look.warn,
            "held": look.warn,
        }
        for moment in history.moments[: -_MOST_MOMENTS - 1 : -1]:
            clock = time.strftime(
                "%H:%M" if time.time() - moment.at < 43_200 else "%b %d %H:%M", time.localtime(moment.at)
            )
            waited = "" if moment.waited is None else f"  waited {_span(moment.waited)}"
            said = Text.assemble(
                (f"{moment.what:<10}", colours.get(moment.what, "")), " ", moment.detail, (waited, look.muted)
            )
            rows.append((Text(f"{clock} ", look.muted), said))
        await self.app.ask(Pager("Timeline", preface=rows))

    async def switch_run(self) -> None:
        look, choices = self.look, []
        for run in self.board.workspace.runs if self.run else ():
            done, total = run.progress
            name = run.id if run.title == run.id else f"{run.id}  {run.title}"
            facts = f"{run.words.framework}  {done}/{total}  {age(run.modified):>3}"
            left = joined(Text("●" if run is self.run else " ", look.accent), name)
            choices.append(Choice(left, joined(look.badge(list(run.flags)), Text(facts, look.muted)), run))
        if chosen := await self.app.ask(Picker("Switch run", matching(choices), "type to narrow")):
            self._open_run(chosen)

    async def documents(self) -> None:
        run, muted = self.run, self.look.muted
        choices = [Choice(Text(page.label), Text(basename(page.path), muted), page) for page in run.documents]
        problems = Choice(Text("Problems"), Text(count(len(run.problems), "problem"), muted), subject.of_problems)
        choices.insert(0 if run.problems else len(choices), problems)
        choices.append(Choice(Text("Summary of the run"), Text(), subject.of_run))
        chosen = await self.app.ask(Picker("Read", matching(choices), "type to narrow"))
        if chosen:
            self._open_page(chosen) if isinstance(chosen, Page) else self.board.pin(chosen)

    async def raw(self) -> None:
        self.board.reader.raw = not self.board.reader.raw
        self.board.reader.fill()

    async def edit(self) -> None:
        reader = self.board.reader
        if not self.run or not reader.page.path:
            raise CannotError("This page is not a file")
        line = reader.flag.line if reader.flag and reader.flag.path == reader.page.path else reader.line_at_top
        try:
            editor = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "") or ["vi"]
            position = [f"+{line}"] if basename(editor[0]) in _TAKE_A_LINE else []
            with self.app.suspend():
                try:
                    subprocess.run([*editor, *position, str(self.project.root / reader.page.path)], check=False)
                except OSError as error:  # inside, so that the screen comes back
                    self.say(f"Could not start {editor[0]}: {error.strerror}. Set $EDITOR", True)
        except (ValueError, SuspendNotSupported) as error:
            raise CannotError(f"Could not open $EDITOR: {error}") from error


def _span(seconds: float) -> str:
    return f"{seconds:.0f}s" if seconds < 60 else duration(seconds)
