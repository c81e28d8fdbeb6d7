"""Prints the flags on real chats, each closing message taken as a log, to be read for false alarms.

Run: python -m benchmarks.transcript_flags FILE...
"""

import os
import sys
from math import inf
from pathlib import Path

from apm_tui.evidence.transcript.work import Work

from apm_tui.assistants.readers import transcripts_in
from apm_tui.evidence.transcript.attempts import Attempts, Span
from apm_tui.evidence.transcript.rules import flags_on
from apm_tui.model import Log, Page, Run, Words

SAMPLE = 100


def main(paths: list[str]) -> None:
    run = Run(id="", workflow="", title="", key="", words=Words(framework=""))
    examined = flagged = 0
    for path in paths:
        works = list(map(Work, transcripts_in(Path(path))))
        folders = [command.folder for work in works for command in work.chat.commands.values() if command.folder]
        if examined == SAMPLE or not folders or not works[0].chat.answer:
            continue
        attempt = Attempts(run, [os.path.normpath(folders[0])], works).of_spans([Span(works[0], -inf, inf)])
        if attempt.checks:
            log = Log(page=Page(label="Log", text=works[0].chat.answer, path=path), status="Success", claim="success")
            flags = [flag for flag in flags_on(log, attempt) if flag.open]
            examined, flagged = examined + 1, flagged + bool(flags)
            for flag in flags:
                print(f"{path}: {flag.rule}: {flag.message}\n    {flag.quote}")
    print(f"{flagged} of {examined} chats are flagged")


if __name__ == "__main__":
    main(sys.argv[1:])
