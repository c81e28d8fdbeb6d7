"""What stands above a page in the reader: its flags, or what was checked."""

from collections.abc import Iterator
from posixpath import basename

from rich.text import Text

from apm_tui.model import Flag, Log, Page, Run
from apm_tui.support.plain import one_line, unmarked
from apm_tui.ui.widgets.look import Look
from apm_tui.ui.widgets.subject import Subject
from apm_tui.ui.widgets.text_view import Preface

_MOST_FLAGS = 30


def remarks_on(flag: Flag) -> Iterator[str]:
    if flag.dismissed:
        yield "dismissed"
    if flag.previous:
        yield "previous attempt"


def flag_rows(flag: Flag, page_path: str, look: Look) -> Preface:
    style = look.flag(flag)
    headline = Text.assemble(
        (flag.message, f"bold {style}"), (f"  {', '.join([flag.rule, *remarks_on(flag)])}", look.muted)
    )
    where = f"line {flag.line}" if flag.path == page_path else f"{basename(flag.path)}:{flag.line}"
    quote = Text.assemble((f"{where}  ", look.muted), f"“{flag.quote}”")
    return [(Text("⚑ " if flag.open else "⚐ ", style), headline), *([(Text("  "), quote)] if flag.quote else [])]


def evidence(run: Run, subject: Subject, page: Page, look: Look) -> Preface:
    rows: Preface = []
    task = subject.task
    log = next((log for log in subject.logs if log.page == page), None)
    if task:
        facts = [f"{task.state} (inferred)" if task.inferred else task.state, task.agent, task.branch]
        if task.depends_on:
            facts.append(f"needs {', '.join(task.depends_on)}")
        rows.append((look.glyph(task.state) + " ", Text(" · ".join(filter(None, facts)), look.muted)))
    if task and task.next_action:
        rows.append((Text("→ ", look.warn), Text(task.next_action)))
    for flag in subject.flags[:_MOST_FLAGS]:
        rows += flag_rows(flag, page.path, look)
    if log:
        rows += _verdict(run, subject, log, look)
    if log and task and task.criteria:
        rows.append((Text("Plan asks  ", look.muted), Text(_run_on(task.criteria))))
        rows.append((Text("Log says   ", look.muted), Text(_run_on(log.validation) or "(no checks listed)")))
    return [*rows, (Text(), Text())] if rows else rows


def _run_on(markdown: str) -> str:
    lines = (unmarked(line.strip().removeprefix("- ").removeprefix("* ")) for line in markdown[:2_000].split("\n"))
    return one_line(" · ".join(filter(None, lines)), 300)


def _verdict(run: Run, subject: Subject, log: Log, look: Look) -> Preface:
    if log.superseded:
        return [(Text("· "), Text("An earlier attempt; a later one has replaced it.", look.muted))]
    if log.previous:
        return [(Text("· "), Text("The previous attempt; a follow-up is under way.", look.muted))]
    if log.claim == "none":
        return [(Text("· "), Text("This log makes no claim of success or failure.", look.muted))]
    if log.claim != "success" or any(flag.severity != "note" for flag in subject.flags):
        return []
    if sources := run.awaited(log.owner):
        return [(Text("· "), Text(f"Not checked yet: {', '.join(sources)}…", look.muted))]
    evidence = run.evidence_on(log.owner)
    done = ", ".join(basis for basis, found in evidence.items() if found.status == "done")
    checked = "; ".join([done, *(found.reason for found in evidence.values() if found.reason)])
    return [
        (Text("✓ ", look.good), Text.assemble(("No contradiction found", look.good), (f" in {checked}", look.muted)))
    ]
