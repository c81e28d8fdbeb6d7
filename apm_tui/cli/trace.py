"""`apm-tui trace`: the commands in a transcript, or behind a task's log."""

import sqlite3
from argparse import Namespace
from pathlib import Path
from typing import NamedTuple

from apm_tui.assistants.readers import chat_library, transcripts_in
from apm_tui.cli.as_json import print_json
from apm_tui.cli.common import chosen_run, project_at, require_runs, settings
from apm_tui.cli.output import CommandError, say
from apm_tui.evidence.transcript.parsed_chat import ParsedChat
from apm_tui.evidence.transcript.reviewer import Reviewer
from apm_tui.model import fields_of
from apm_tui.model.commands import OUTCOME_SIGNS, Ran
from apm_tui.model.evidence import Absent, Failed, TranscriptReview
from apm_tui.support.plain import clock, count, one_line


class _Trace(NamedTuple):
    commands: list[Ran]
    gaps: list[str]  # what is missing from them, and why


def trace(options: Namespace) -> int:
    commands, gaps = _of_file(options.file) if options.file else _of_task(options)
    if options.json:
        listed = [fields_of(ran, "id", "command", "status", "outcome") for ran in commands]
        print_json({"commands": listed, "gaps": gaps})
        return 0
    lines = []
    for ran in (ran for ran in commands if ran.checks or options.all):
        lines.append(f"{OUTCOME_SIGNS[ran.outcome]} {clock(ran.at)}  {one_line(ran.command, 200)}")
        lines += [f"         {line}" for line in ran.lines]
    if folded := 0 if options.all else sum(not ran.checks for ran in commands):
        lines.append(f"{count(folded, 'other command')}; --all lists them")
    lines += [f"Read only in part: {gap}" for gap in gaps]
    say("\n".join(lines) or "No command was run", settings().ascii)
    return 0


def _of_file(path: Path) -> _Trace:
    try:
        chats = transcripts_in(path)
    except (OSError, sqlite3.Error) as error:
        raise CommandError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}", 2) from error
    if not chats:
        raise CommandError(f"{path} is no transcript of a known assistant", 2)
    if chats[0].fault:
        raise CommandError(chats[0].fault, 2)
    by_id: dict[str, Ran] = {}  # older versions of Claude Code record a subagent's calls twice
    for chat in chats:
        by_id |= {call_id: ParsedChat(chat).parsed(call).ran for call_id, call in chat.commands.items()}
    gaps = [reason for chat in chats for reason in (chat.fault, *(gap.reason for gap in chat.gaps)) if reason]
    return _Trace(sorted(by_id.values(), key=lambda ran: ran.at), list(dict.fromkeys(gaps)))


def _of_task(options: Namespace) -> _Trace:
    project = project_at(None, options.run)
    if not project.settings.transcripts.read:
        raise CommandError("transcripts are turned off in your settings", 2)
    reading = project.read()
    require_runs(project, reading)
    run = chosen_run(reading.runs, options)
    logs = [log for log in run.logs if log.task_key and options.task in (None, log.task)]
    if not logs:
        raise CommandError(f"task {options.task} has no log" if options.task else "there is no log yet", 2)
    log = max(logs, key=lambda log: (not log.superseded, log.modified))
    reviewer = Reviewer(chat_library(project.root), project.journal)
    reviewer.start(run)
    answer = reviewer.review(log, is_open=False)
    if isinstance(answer, Absent | Failed):
        raise CommandError(f"task {log.task}: {answer.reason}", 2)
    assert isinstance(answer, TranscriptReview)  # only open work is ever pending
    return _Trace(list(answer.attempt.commands), [*answer.attempt.skipped, *answer.attempt.unrecorded])
