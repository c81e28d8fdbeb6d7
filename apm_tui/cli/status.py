"""`apm-tui status`."""

from argparse import Namespace

from apm_tui.cli.as_json import print_json, run_json
from apm_tui.cli.check import flag_lines
from apm_tui.cli.common import chosen_run, full_view, project_at, require_runs, say
from apm_tui.model import Run
from apm_tui.support.plain import count, one_line


def status(options: Namespace) -> int:
    project = project_at(options.path)
    if options.short:  # a status bar asks often, so neither git nor late files are waited for
        workspace = project.read()
        require_runs(project, workspace)
        say(_short(chosen_run(project.view(workspace), options), project.settings.ascii))
        return 0
    view = full_view(project)
    run = chosen_run(view, options)
    if options.json:
        print_json({"root": view.root, "runs": list(map(run_json, [run] if options.run else view.runs))})
        return 0
    _describe(run)
    if others := [other for other in view.runs if other is not run]:
        say("\nOther runs (--run ID)")
        for other in others:
            say(f"  {other.id}  {_headline(other)}")
    return 0


def _short(run: Run, ascii_only: bool) -> str:
    done, total = run.progress
    chats = dict.fromkeys(action.chat for action in run.actions if action.pending)
    flags = sum(flag.urgent for flag in run.flags)
    parts = [
        f"{done}/{total}",
        f"{'>' if ascii_only else '▶'} {', '.join(chats)}" * bool(chats),
        f"{'!' if ascii_only else '⚑'} {flags}" * bool(flags),
    ]
    return one_line(" ".join(parts)).replace("#", "")  # tmux reads # as the start of a style


def _headline(run: Run) -> str:
    done, total = run.progress
    flags = count(sum(flag.open for flag in run.flags), "flag")
    return " · ".join(
        filter(
            None, [run.title, run.words.framework, run.status, f"{done}/{total} done", flags, "inferred" * run.inferred]
        )
    )


def _describe(run: Run) -> None:
    say(_headline(run))
    say("\nNext")
    for action in run.actions:
        marks = [
            action.summary,
            "new chat" * action.new_chat,
            "inferred" * action.inferred,
            action.progress * (action.progress != "new"),
        ]
        say(f"  {action.chat}: {action.text}\n    {'; '.join(filter(None, marks))}")
    if not run.actions:
        say("  nothing to carry")
    for stage in run.stages:
        say(f"\n{run.words.stage} {stage.id}: {stage.title}" if stage.id else f"\n{stage.title}")
        for task in stage.tasks:
            say(f"  {task.state:8} {task.id:6} {task.title}" + f"  ({task.agent})" * bool(task.agent))
    if flags := [flag for flag in run.flags if not flag.dismissed]:
        say("\nFlags\n" + "\n".join(map(flag_lines, flags)))
    if run.problems:
        say("\nProblems\n" + "\n".join(f"{each.path}:{each.line}: {each.message}" for each in run.problems))
