"""Chats that no framework directs: what they changed in a checkout is a task, and the last answer is its log."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from apm_tui.journal import Journal
from apm_tui.model import Run
from apm_tui.workflows.chats.empty_run import empty_run, unread_run
from apm_tui.workflows.protocol import Options

if TYPE_CHECKING:
    from apm_tui.workflows.chats.reader import ChatsReader


class ChatsWorkflow:
    """Unlike a framework it has no files in the project, so it needs the journal and has to be polled."""

    def __init__(self, root: Path, journal: Journal, transcripts: Path | None, may_read: bool) -> None:
        """`transcripts` is a folder to read instead of the assistants' own."""
        self.root, self.journal, self.transcripts, self.may_read = root, journal, transcripts, may_read
        self._reader: ChatsReader | None = None

    def read(self, options: Options, frameworks: Sequence[Run]) -> Run:
        """The run of all chats but those that play a part in the frameworks' runs."""
        if not self.may_read:
            return unread_run(self.root)
        if not options.logs:
            return empty_run(self.root)
        if self._reader is None:
            # The first frame does not wait for the readers of transcripts and git to load.
            from apm_tui.workflows.chats import reader

            self._reader = reader.ChatsReader(self.root, self.journal, self.transcripts)
        return self._reader.read(frameworks, options.ended_turn)

    def has_changed(self) -> bool:
        """Whether a new reading may differ from the last. It starts no process."""
        return self._reader is not None and self._reader.has_changed()
