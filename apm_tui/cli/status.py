"""`apm-tui status`."""

from argparse import Namespace
from collections.abc import Iterator

from apm_tui.cli.as_json import print_json, run_json
from apm_tui.cli.check import flag_lines
from apm_tui.cli.common import chosen_run
from apm_tui.cli.examining import engine_at, full_view
from apm_tui.cli.output import say
from apm_tui.model import ActionView, RunView
from apm_tui.model.chats import CHATS
from apm_tui.support.plain import count, listed, one_line


def status(options: Namespace) -> int:
    engine = engine_at(options.path, run=options.run)
    project = engine.project
    if options.short:  # a status bar asks often, so neither slow sources nor late files are waited for
        say(_short(chosen_run(engine.examine(is_hurried=True).runs, options)), project.settings.ascii)
        return 0
    view = full_view(engine)
    run = chosen_run(view.runs, options)
    if options.json:
        print_json({"root": view.root, "runs": list(map(run_json, [run] if options.run else view.runs))})
        return 0
    lines = list(_described(run))
    if others := [f"  {other.id}  {_headline(other)}" for other in view.runs if other is not run]:
        lines += ["\nOther runs (--run ID)", *others]
    say("\n".join(lines), project.settings.ascii)
    return 0


def _short(run: RunView) -> str:
    done, total = run.progress
    line = f"{done}/{total}"
    if chats := dict.fromkeys(action.turn for action in run.actions if action.pending):
        line += f" ▶ {', '.join(chats)}"
    if flags := sum(flag.urgent for flag in run.flags):
        line += f" ⚑ {flags}"
    return one_line(line).replace("#", "")  # tmux reads # as the start of a style


def _headline(run: RunView) -> str:
    done, total = run.progress
    flags = count(sum(flag.open for flag in run.flags), "flag")
    inferred = "inferred" if run.inferred else ""
    return listed(run.title, run.words.framework, run.status, f"{done}/{total} done", flags, inferred)


def _remarks(action: ActionView) -> Iterator[str]:
    yield action.summary
    if action.doubt:
        yield f"NEEDS A LOOK: {action.doubt}"
    if action.new_chat:
        yield "new chat"
    if action.inferred:
        yield "inferred"
    if action.progress != "new":
        yield action.progress


def _next(run: RunView) -> Iterator[str]:
    yield "\nNext"
    for action in run.actions:
        yield f"  {action.chat}: {action.text}\n    {'; '.join(_remarks(action))}"
    if not run.actions:
        yield "  nothing to carry"


def _chats(run: RunView) -> Iterator[str]:
    yield f"\n{run.waiting_for or 'Chats'}"
    for row in (row for row in run.chat_rows if not row.is_folded):
        task = run.task(row.task_key)
        change = f"change {task.id}: {run.standing_of_task(task.key) or task.status.lower()}" if task else ""
        yield f"  {row.state:8} {row.title}  ({listed(row.name, row.branch, change, gap=', ')})"
    if folded := sum(row.is_folded for row in run.chat_rows):
        yield f"  and {count(folded, 'earlier chat')}"
    if run.actions and (unproven := [each.because for each in run.judgements.values() if each.standing == "unproven"]):
        yield f"\nUnproven: {unproven[0]}. `apm-tui verify` runs your check."


def _described(run: RunView) -> Iterator[str]:
    yield _headline(run)
    yield from _chats(run) if run.workflow == CHATS else _next(run)
    for stage in run.stages:
        is_numbered = stage.id and run.workflow != CHATS
        yield f"\n{run.words.stage} {stage.id}: {stage.title}" if is_numbered else f"\n{stage.title}"
        for task in stage.tasks:
            line = f"  {task.state:8} {task.id:6} {task.title}"
            standing = run.standing_of_task(task.key) or ""
            yield listed(line, f"({task.agent})" if task.agent else "", standing, gap="  ")
    if flags := [flag for flag in run.flags if not flag.dismissed]:
        yield "\nFlags"
        yield from map(flag_lines, flags)
    if run.problems:
        yield "\nProblems"
        yield from (f"{problem.path}:{problem.line}: {problem.message}" for problem in run.problems)
