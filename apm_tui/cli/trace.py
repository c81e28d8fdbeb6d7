"""`apm-tui trace`."""

import sqlite3
from argparse import Namespace
from pathlib import Path

from apm_tui.assistants.readers import transcripts_in
from apm_tui.cli.as_json import print_json
from apm_tui.cli.common import chosen_run, project_at, require_runs, settings
from apm_tui.cli.output import CommandError, say
from apm_tui.evidence.transcript.hearing import NONE_FOUND, Hearing
from apm_tui.evidence.transcript.library import Library
from apm_tui.evidence.transcript.work import Work
from apm_tui.model.commands import OUTCOME_SIGNS, Ran
from apm_tui.support.plain import clock, count, one_line


def trace(options: Namespace) -> int:
    commands = _of_file(options.file) if options.file else _of_task(options)
    if options.json:
        print_json({"commands": [ran.model_dump(include={"id", "command", "status", "outcome"}) for ran in commands]})
        return 0
    lines = []
    for ran in (ran for ran in commands if ran.checks or options.all):
        lines.append(f"{OUTCOME_SIGNS[ran.outcome]} {clock(ran.at)}  {one_line(ran.command, 200)}")
        lines += [f"         {line}" for line in ran.lines]
    if folded := 0 if options.all else sum(not ran.checks for ran in commands):
        lines.append(f"{count(folded, 'other command')}; --all lists them")
    say("\n".join(lines) or "No command was run", settings().ascii)
    return 0


def _of_file(path: Path) -> list[Ran]:
    try:
        works = list(map(Work, transcripts_in(path)))
    except (OSError, sqlite3.Error) as error:
        raise CommandError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}", 2) from error
    if not works:
        raise CommandError(f"{path} is no transcript of a known assistant", 2)
    if works[0].chat.fault:
        raise CommandError(works[0].chat.fault, 2)
    by_id = {each.id: work.judged(each).ran for work in works for each in work.chat.commands.values()}
    return sorted(by_id.values(), key=lambda ran: ran.at)


def _of_task(options: Namespace) -> list[Ran]:
    project = project_at(None)
    if not project.settings.transcripts.read:
        raise CommandError("transcripts are turned off in your settings", 2)
    reading = project.read()
    require_runs(project, reading)
    run = chosen_run(reading.runs, options)
    logs = [log for log in run.logs if log.task_key and options.task in (None, log.task)]
    if not logs:
        raise CommandError(f"task {options.task} has no log" if options.task else "there is no log yet", 2)
    log = max(logs, key=lambda log: (not log.superseded, log.modified))
    if (attempt := Hearing(Library(project.root), project.journal, run).attempt_behind(log)) is None:
        raise CommandError(f"task {log.task}: {NONE_FOUND}", 2)
    return list(attempt.commands)
