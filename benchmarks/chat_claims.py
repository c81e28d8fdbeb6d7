"""Reads the last answer of 100 real chats as the workflow does, and lists the flags on them, to be judged one by one.

Run: python -m benchmarks.chat_claims MIRRORS

MIRRORS holds a clone of each repository that chat_claims.tsv names, at OWNER+NAME or OWNER+NAME/repo.
"""

import csv
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from apm_tui.assistants.readers import transcripts_in
from apm_tui.assistants.transcripts.transcript import Transcript
from apm_tui.evidence.text.judge import check_text
from apm_tui.evidence.transcript.attempts import attempt_of
from apm_tui.evidence.transcript.chat_index import ChatIndex
from apm_tui.evidence.transcript.parsed_chat import ParsedChat
from apm_tui.evidence.transcript.periods import PeriodFinder
from apm_tui.evidence.transcript.rules import review_of
from apm_tui.model import Flag, Log, Page
from apm_tui.workflows.chats.chat import PlainChat, chat_of
from apm_tui.workflows.chats.claims import claim_of
from apm_tui.workflows.chats.empty_run import empty_run

LABELS = Path(__file__).with_suffix(".tsv")


def transcript_of(row: dict[str, str], mirrors: Path) -> Transcript:
    """Up to the end of its last finished turn: most were saved in the middle of another."""
    clone = mirrors / row["repository"].replace("/", "+")
    show = ["git", "show", f"{row['commit']}:{row['path']}"]
    whole = subprocess.check_output(show, cwd=clone / "repo" if (clone / "repo").is_dir() else clone)
    with tempfile.NamedTemporaryFile(suffix=".jsonl") as file:
        file.write(b"\n".join(whole.split(b"\n")[: int(row["lines"])]) + b"\n")
        file.flush()
        return transcripts_in(Path(file.name))[0]


def flags_on(transcript: Transcript, chat: PlainChat) -> list[Flag]:
    """Those of the text and the transcript. The chat's code is not there, so git and our own run say nothing."""
    claim = claim_of(chat, 0, chat.edits)
    if claim.claim != "success":
        return []
    log = Log(
        page=Page(label="Answer", content=claim.text),
        prose=claim.report or None,
        status=claim.status,
        claim=claim.claim,
        modified=chat.ended_at,
        chat_ids=(chat.id,),
    )
    finder = PeriodFinder(empty_run(Path()), ChatIndex([chat.folder], [ParsedChat(transcript)]))
    flags = (*check_text(log), *review_of(log, attempt_of(finder.behind(log), finder)).flags)
    return [flag for flag in flags if flag.severity != "note"]


def main(mirrors: Path, labels: Path) -> None:
    tally: Counter[str] = Counter()
    rows = list(csv.DictReader(labels.read_text().splitlines(), delimiter="\t"))
    for row in rows:
        transcript = transcript_of(row, mirrors)
        chat = chat_of(transcript, ())
        is_right = (chat.answer_kind == "done") == (row["claims_done"] == "yes")
        flags = flags_on(transcript, chat)
        tally.update(right=is_right, flagged=bool(flags))
        if not is_right:
            print(f"{row['path']}: labelled {row['claims_done']}, read as {chat.answer_kind}")
        for flag in flags:
            print(f"{row['path']}: {flag.rule}: {flag.message}\n    {flag.quote}")
    print(f"Of {len(rows)} chats, {tally['right']} are read as labelled, and {tally['flagged']} are flagged")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]) if sys.argv[2:] else LABELS)
