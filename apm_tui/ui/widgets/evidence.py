"""What stands above a page in the reader: its flags, its standing, and what the user has asked of it."""

import re
from collections.abc import Iterator, Sequence
from posixpath import basename

from rich.text import Text

from apm_tui.model import FlagView, Log, Page, RunView
from apm_tui.model.marks import ChangeRequest
from apm_tui.support.plain import listed, one_line
from apm_tui.ui.widgets.diff.comments import LineComment
from apm_tui.ui.widgets.entries import Entry
from apm_tui.ui.widgets.look import Look
from apm_tui.ui.widgets.subject import Subject, holds
from apm_tui.ui.widgets.text_view import Preface

_MOST_FLAGS = 30

# The lines that `r` puts in a note: a hunk's rows, a flag or a hunk's place, and one line of a diff.
_QUOTATION = re.compile(r"^> |:\d+(?:\)\.|:)$|^\S+:\d+(?: \(removed\))?: \"")


def remarks_on(flag: FlagView) -> Iterator[str]:
    if flag.basis == "opinion":
        yield "a model's opinion"
    if flag.dismissed:
        yield "dismissed"
    if flag.previous:
        yield "previous attempt"


def flag_rows(flag: FlagView, page_path: str, look: Look) -> Preface:
    style = look.flag(flag)
    headline = Text.assemble(
        (flag.message, f"bold {style}"), (f"  {', '.join([flag.rule, *remarks_on(flag)])}", look.muted)
    )
    where = f"line {flag.line}" if flag.path == page_path else f"{basename(flag.path)}:{flag.line}"
    quote = Text.assemble((f"{where}  ", look.muted), f"“{flag.quote}”")
    if flag.file or flag.command_id or flag.tests:
        quote = Text(flag.quote)
    return [(Text("⚑ " if flag.open else "⚐ ", style), headline), *([(Text("  "), quote)] if flag.quote else [])]


def gist_of(request: ChangeRequest) -> str:
    """The user's own words; where the note only quotes, what it quotes first."""
    lines = [line for line in request.note.split("\n") if line.strip()]
    return one_line(" ".join([line for line in lines if not _QUOTATION.search(line)] or lines))


def request_entry(request: ChangeRequest, look: Look) -> Entry:
    return Entry(Text("You asked   ", look.warn), Text(f"“{gist_of(request)}”"), request)


def paragraphs_of_comments(comments: Sequence[LineComment], look: Look) -> Preface:
    return [(Text("✎ ", look.accent), Text.assemble((f"{each.place}  ", look.muted), each.text)) for each in comments]


def evidence(run: RunView, subject: Subject, page: Page, look: Look) -> Preface:
    rows: Preface = []
    task = subject.task
    log = next((log for log in subject.logs if log.page == page), None)
    if task:
        state = f"{task.state} (inferred)" if task.inferred else task.state
        needs = f"needs {', '.join(task.depends_on)}" if task.depends_on else ""
        rows.append((look.glyph(task.state) + " ", Text(listed(state, task.agent, task.branch, needs), look.muted)))
    if task and task.next_action:
        rows.append((Text("→ ", look.warn), Text(task.next_action)))
    if log:
        rows.append(_verdict(run, log, look))
    # Where there is a review, it has them all.
    flags = [flag for flag in subject.flags if not subject.reviewed or holds(page, flag.path, flag.line)]
    for flag in flags[:_MOST_FLAGS]:
        rows += flag_rows(flag, page.path, look)
    rows += [request_entry(each, look)._replace(opens=None) for each in requests_about(run, subject)]
    return [*rows, (Text(), Text())] if rows else rows


def requests_about(run: RunView, subject: Subject) -> list[ChangeRequest]:
    if tasks := [task.id for task in (subject.task, *subject.reviewed) if task]:
        return run.change_requests_on(*tasks)
    paths = {page.path for page in subject.pages}
    return [request for request in run.change_requests if paths.intersection(request.paths)]


def _verdict(run: RunView, log: Log, look: Look) -> tuple[Text, Text]:
    said = f"Claims {log.status}."
    if log.superseded:
        said = "An earlier attempt; a later one has replaced it."
    elif log.previous:
        said = "The previous attempt; a follow-up is under way."
    elif log.claim == "none":
        said = "This log makes no claim of success or failure."
    elif standing := run.standing_of(log):
        because = run.judgements[log.owner].because if log.owner in run.judgements else ""
        return look.standing(standing, is_headline=True) + "  ", Text(because, look.muted)
    return Text("· "), Text(said, look.muted)
