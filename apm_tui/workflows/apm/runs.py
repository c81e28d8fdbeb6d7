"""The current run and the archives, each read by its own version."""

import re
from dataclasses import replace

from apm_tui.documents.files import Files
from apm_tui.model import Action, Problem, Run, Words
from apm_tui.workflows.apm.installation import Installation
from apm_tui.workflows.apm.layout import ARCHIVING, run_folders
from apm_tui.workflows.protocol import Options

_COMMAND = re.compile(r"[/$](apm[\w-]*)")


def read_runs(files: Files, options: Options) -> list[Run]:
    runs = []
    for folder, version in run_folders(files).items():
        if version == "1":
            from apm_tui.workflows.apm.v1.run import read_run
        else:
            from apm_tui.workflows.apm.v05.run import read_run
        run = read_run(files, Installation.read(files, folder, options), options)
        runs.append(replace(run, actions=_named(run.actions), commands=_named(run.commands)))
    if runs and runs[0].archived:
        runs.insert(0, _between_runs(files))
    if runs and files.exists(ARCHIVING):
        runs[0] = _half_archived(runs[0])
    return runs


def _named(actions: tuple[Action, ...]) -> tuple[Action, ...]:
    """Each with the name of the installed command that it starts with, if any."""
    matches = ((action, _COMMAND.match(action.text)) for action in actions)
    return tuple(replace(action, command=match[1]) if match else action for action, match in matches)


def _between_runs(files: Files) -> Run:
    """The current run of a project that has only archives."""
    start = Action(kind="start", agent="", chat="shell", text="apm-tui init", summary="start the next run")
    return Run(
        id="current",
        workflow="apm-1",
        title=files.root.name,
        key="apm:between runs",
        words=Words(framework="APM 1"),
        status="archived",
        actions=(start,),
        modified=files.modified(".apm"),
    )


def _half_archived(run: Run) -> Run:
    """Some of its files have moved, so nothing that is left can be offered or flagged."""
    summary = "an archive was interrupted; this completes it"
    finish = Action(kind="finish", agent="", chat="shell", text="apm-tui archive", summary=summary)
    problem = Problem(path=ARCHIVING, message="an archive was interrupted; run `apm-tui archive`", unread=True)
    return replace(run, actions=(finish,), flags=(), problems=(problem,), status="archive interrupted")
