"""The chats of one project, with their commands parsed."""

from pathlib import Path

from apm_tui.assistants.readers import chat_library
from apm_tui.assistants.transcripts.transcript import Transcript
from apm_tui.evidence.transcript.work import Work


class Library:
    """Use it from one thread."""

    def __init__(self, root: Path, chats: Path | None = None) -> None:
        self.chats = chat_library(root, chats)
        self.folders: list[str] = []
        self.faults: list[str] = []
        self._works: dict[Transcript, Work] = {}

    def look(self) -> None:
        self.chats.state()
        self.folders, self.faults = self.chats.folders, [fault.reason for fault in self.chats.faults]

    def since(self, moment: float) -> list[Work]:
        with self.chats.since(moment) as chats:
            return [self._works.setdefault(chat, Work(chat)) for chat in chats]
