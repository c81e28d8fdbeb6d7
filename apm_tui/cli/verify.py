"""`apm-tui verify`."""

from argparse import Namespace

from apm_tui.cli.common import CommandError, chosen_run, project_at, require_runs, save_journal, say, warn
from apm_tui.evidence.verification.running import Verification
from apm_tui.evidence.verification.suggesting import suggested_check
from apm_tui.journal.facts import CHECK_COMMAND
from apm_tui.model import Run, Task


def _task(run: Run, task_id: str | None) -> Task | None:
    if task_id:
        if not (named := [task for task in run.tasks if task.id == task_id]):
            raise CommandError(f"there is no task {task_id}", 2)
        return named[-1]
    reported = [task for task in run.tasks if task.key in run.awaiting_review]
    if len(reported) > 1:
        raise CommandError(f"name one with --task: {', '.join(task.id for task in reported)} await review", 2)
    return next(iter(reported), None)


def verify(options: Namespace) -> int:
    project = project_at(options.path)
    reading = project.read()
    require_runs(project, reading)
    run = chosen_run(reading, options)
    task = _task(run, options.task)
    if not (command := (options.command or "").strip() or project.journal.get(CHECK_COMMAND)):
        likely = suggested_check(project.root) or "make test"
        raise CommandError(f"no check command is set; give yours once, such as: --command '{likely}'", 2)
    project.journal.put(CHECK_COMMAND, command)
    verification = Verification(project.surroundings, run, task, command)
    result = verification.go()
    say("\n".join(verification.lines))
    save_journal(project)
    if result.no_verdict:
        raise CommandError(f"no verdict: {result.no_verdict}", 2)
    recorded = f"recorded for task {task.id}" if task else "no task awaits review, so nothing was recorded"
    warn(f"{command} {f'exited with {result.status}' if result.status else 'passed'}; {recorded}")
    return 1 if result.status else 0
