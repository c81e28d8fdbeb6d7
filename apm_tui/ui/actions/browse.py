"""Finding one's way: search, graph, timeline and documents."""

import os
import shlex
import subprocess
from posixpath import basename

from rich.text import Text
from textual.app import SuspendNotSupported

from apm_tui.journal.timeline import Moment
from apm_tui.journal.timeline import timeline as history_of
from apm_tui.model import Page, RunView
from apm_tui.project.search import Hit, Search
from apm_tui.support.plain import clock, count, duration, listed
from apm_tui.ui.actions.context import ActionContext, CannotError
from apm_tui.ui.screens.dialogs import Choice, Pager, matching
from apm_tui.ui.screens.graph import Graph
from apm_tui.ui.widgets import subject
from apm_tui.ui.widgets.canvas import joined
from apm_tui.ui.widgets.look import Look
from apm_tui.ui.widgets.text_view import paragraphs

_TAKE_A_LINE = ("vi", "vim", "nvim", "nano", "emacs", "micro", "kak")
_MOST_MOMENTS = 1_000


async def search(context: ActionContext) -> None:
    board, shown = context.board, context.run
    index = Search(board.workspace, shown)

    def choices(query: str) -> list[Choice]:
        return [_hit_choice(hit, query, shown, context.look) for hit in index.find(query)]

    if not (hit := await context.pick("Search", choices, "text  agent:NAME  state:done  flag:")):
        return
    _open_run(context, hit.run)
    if hit.task:
        board.select_task(hit.task.key, reading=True)
    if hit.page:
        if hit.page not in board.reader.subject.pages or not hit.task:
            _open_page(context, hit.page)
        board.reader.reveal(hit.page if hit.page in board.reader.subject.pages else board.reader.page, hit.line)


def _hit_choice(hit: Hit, query: str, shown: RunView, look: Look) -> Choice:
    text = Text(hit.text)
    text.highlight_words(query.split(), f"bold {look.warn}", case_sensitive=False)
    where = [] if hit.run is shown else [hit.run.id]
    if hit.task:
        where.append(hit.task.id if hit.page else hit.task.agent)
    if hit.page:
        where.append(f"{hit.page.label}:{hit.line}")
    left = joined(look.glyph(hit.task.state) if hit.task else " ", text)
    return Choice(left, Text(listed(*where, gap=" "), look.muted), hit)


def _open_run(context: ActionContext, run: RunView) -> None:
    context.board.open_run(context.board.workspace.run(run.name) or context.run)


def _open_page(context: ActionContext, page: Page) -> None:
    def is_same(other: Page) -> bool:
        return bool(other.path) and (other.path, other.label, other.line) == (page.path, page.label, page.line)

    def latest(run: RunView) -> subject.Subject:
        pages = (*run.documents, *(log.page for log in run.logs), *(message.page for message in run.messages))
        return subject.of_page(run, next(filter(is_same, pages), page))

    context.board.pin(latest)


async def graph(context: ActionContext) -> None:
    task = context.board.tracker.current_task
    if key := await context.ask(Graph(context.run, task.key if task else "", context.host.size.width)):
        context.board.select_task(key, reading=True)


async def timeline(context: ActionContext) -> None:
    history = history_of(context.project.journal.events(), context.run.key)
    if not history.moments:
        raise CannotError("Nothing has been seen of this run yet")
    rows = paragraphs(f"Waiting on you: {_span(history.waiting)} in all. Newest first.", style="bold")
    rows.append((Text(), Text()))
    rows += [_moment_row(moment, context.look) for moment in reversed(history.moments[-_MOST_MOMENTS:])]
    await context.ask(Pager("Timeline", preface=rows))


def _moment_row(moment: Moment, look: Look) -> tuple[Text, Text]:
    colours = {"arrived": look.accent, "approved": look.code, "delivered": look.code, "automatic": look.code}
    colours |= {"changes asked": look.warn, "held": look.warn}
    said = Text.assemble((f"{moment.what:<14}", colours.get(moment.what, "")), " ", moment.detail)
    if moment.waited is not None:
        said.append(f"  waited {_span(moment.waited)}", look.muted)
    return Text(f"{clock(moment.at)} ", look.muted), said


def _span(seconds: float) -> str:
    return f"{seconds:.0f}s" if seconds < 60 else duration(seconds)


async def documents(context: ActionContext) -> None:
    run, muted = context.run, context.look.muted
    choices = [Choice(Text(page.label), Text(basename(page.path), muted), page) for page in run.documents]
    problems = Choice(Text("Problems"), Text(count(len(run.problems), "problem"), muted), subject.of_problems)
    choices.insert(0 if run.problems else len(choices), problems)
    choices.append(Choice(Text("Summary of the run"), Text(), subject.of_run))
    chosen = await context.pick("Read", matching(choices), "type to narrow")
    if isinstance(chosen, Page):
        _open_page(context, chosen)
    elif chosen:
        context.board.pin(chosen)


def raw(context: ActionContext) -> None:
    reader = context.board.reader
    reader.raw = not reader.raw
    reader.fill()


async def edit(context: ActionContext) -> None:
    reader = context.board.reader
    line = reader.flag.line if reader.flag and reader.flag.path == reader.page.path else reader.line_at_top
    try:
        editor = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "") or ["vi"]
        position = [f"+{line}"] if basename(editor[0]) in _TAKE_A_LINE else []
        with context.host.suspend():
            try:
                subprocess.run([*editor, *position, str(context.project.root / reader.page.path)], check=False)
            except OSError as error:  # inside, so that the screen comes back
                context.say(f"Could not start {editor[0]}: {error.strerror}. Set $EDITOR", True)
    except (ValueError, SuspendNotSupported) as error:
        raise CannotError(f"Could not open $EDITOR: {error}") from error
