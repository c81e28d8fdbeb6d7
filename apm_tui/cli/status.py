"""`apm-tui status`."""

from argparse import Namespace
from collections.abc import Iterator

from apm_tui.cli.as_json import print_json, run_json
from apm_tui.cli.check import flag_lines
from apm_tui.cli.common import chosen_run
from apm_tui.cli.examining import engine_at, full_view
from apm_tui.cli.output import say
from apm_tui.model import ActionView, RunView
from apm_tui.support.plain import count, listed, one_line


def status(options: Namespace) -> int:
    engine = engine_at(options.path)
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
    if chats := dict.fromkeys(action.chat for action in run.actions if action.pending):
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


def _described(run: RunView) -> Iterator[str]:
    yield _headline(run)
    yield "\nNext"
    for action in run.actions:
        yield f"  {action.chat}: {action.text}\n    {'; '.join(_remarks(action))}"
    if not run.actions:
        yield "  nothing to carry"
    for stage in run.stages:
        yield f"\n{run.words.stage} {stage.id}: {stage.title}" if stage.id else f"\n{stage.title}"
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
