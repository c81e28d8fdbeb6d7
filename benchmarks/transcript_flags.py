"""Prints the flags on real chats, each closing message taken as a log, to be read for false alarms.

Run: python -m benchmarks.transcript_flags FILE...
"""

import os
import sys
from math import inf
from pathlib import Path

from apm_tui.assistants.readers import transcripts_in
from apm_tui.evidence.transcript.attempts import attempt_of
from apm_tui.evidence.transcript.chat_index import ChatIndex
from apm_tui.evidence.transcript.parsed_chat import ParsedChat
from apm_tui.evidence.transcript.periods import Period, PeriodFinder
from apm_tui.evidence.transcript.rules import review_of
from apm_tui.model import Log, Page, Run, Words

SAMPLE = 100


def main(paths: list[str]) -> None:
    run = Run(id="", workflow="", title="", key="", words=Words(framework=""))
    examined = flagged = partly_read = 0
    for path in paths:
        chats = transcripts_in(Path(path))
        folders = [command.folder for chat in chats for command in chat.commands.values() if command.folder]
        if examined == SAMPLE or not folders or not chats[0].answer:
            continue
        index = ChatIndex([os.path.normpath(folders[0])], list(map(ParsedChat, chats)))
        attempt = attempt_of([Period(index.chats[0], -inf, inf)], PeriodFinder(run, index))
        if attempt.checks:
            log = Log(page=Page(label="Log", content=chats[0].answer, path=path), status="Success", claim="success")
            review = review_of(log, attempt)
            flags = [flag for flag in review.flags if flag.severity != "note"]
            examined, flagged, partly_read = examined + 1, flagged + bool(flags), partly_read + bool(review.skipped)
            for flag in flags:
                print(f"{path}: {flag.rule}: {flag.message}\n    {flag.quote}")
            for reason in review.skipped:
                print(f"{path}: {reason}")
    print(f"{flagged} of {examined} chats are flagged; in {partly_read} something was skipped")


if __name__ == "__main__":
    main(sys.argv[1:])
