"""A project's files, settings and journal: all that the first frame needs."""

from pathlib import Path

from apm_tui.config.settings import Settings
from apm_tui.journal import Journal
from apm_tui.journal.facts import ASSISTANT
from apm_tui.journal.history import History
from apm_tui.model import Workspace
from apm_tui.project.reader import ProjectReader
from apm_tui.workflows.protocol import EndedTurn, Options


class Project:
    def __init__(
        self, root: Path, settings: Settings, journal: Journal | None = None, chats: Path | None = None
    ) -> None:
        """`chats` is a folder of transcripts to read instead of the assistants' own."""
        self.settings, self.chats = settings, chats
        self.reader = ProjectReader(root)
        self.root = self.reader.files.root
        self.journal = journal or Journal.of(root)
        self.history = History(self.journal)

    @property
    def chosen_assistant(self) -> str:
        return self.journal.get(ASSISTANT) or self.settings.assistant

    def read(self, logs: bool = True, ended_turn: EndedTurn | None = None) -> Workspace:
        """Read what the files say."""
        return self.reader.read(Options(logs=logs, assistant=self.chosen_assistant, ended_turn=ended_turn))

    def observe(self, reading: Workspace) -> None:
        """Note in the journal what is new in a reading."""
        for run in reading.runs:
            if not run.archived:
                self.history.observe(run)
