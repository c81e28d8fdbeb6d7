"""A project's files, settings and journal: all that the first frame needs."""

from dataclasses import replace
from pathlib import Path

from apm_tui.config.settings import Settings
from apm_tui.journal import Journal
from apm_tui.journal.facts import ASSISTANT
from apm_tui.journal.history import History
from apm_tui.model import Workspace
from apm_tui.project.reader import ProjectReader
from apm_tui.workflows.chats import ChatsWorkflow
from apm_tui.workflows.chats.git_folders import git_folders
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
        self.shows_chats = False  # beside a workspace, the chats outside its runs are read only on request
        self._chats_workflow = ChatsWorkflow(self.root, self.journal, chats, settings.transcripts.read)
        self._has_read_chats = False

    @property
    def chosen_assistant(self) -> str:
        return self.journal.get(ASSISTANT) or self.settings.assistant

    def read(self, logs: bool = True, ended_turn: EndedTurn | None = None) -> Workspace:
        """Read what the files say. In a git repository with no workspace, the chats are the one run."""
        options = Options(logs=logs, assistant=self.chosen_assistant, ended_turn=ended_turn)
        reading = self.reader.read(options)
        is_wanted = self.shows_chats or ended_turn is not None or not (reading.runs or self.reader.has_workspace())
        self._has_read_chats = is_wanted and self.is_repository
        if not self._has_read_chats:
            return reading
        return replace(reading, runs=(*reading.runs, self._chats_workflow.read(options, reading.runs)))

    @property
    def is_repository(self) -> bool:
        """Whether the project is the top of a git checkout, as a run of chats needs."""
        return git_folders(self.root) is not None

    @property
    def follows_chats(self) -> bool:
        """Whether the last reading had a run of chats. They give no file events, so poll `have_chats_changed`."""
        return self._has_read_chats

    def have_chats_changed(self) -> bool:
        return self._has_read_chats and self._chats_workflow.has_changed()

    def observe(self, reading: Workspace) -> None:
        """Note in the journal what is new in a reading."""
        for run in reading.runs:
            if not run.archived:
                self.history.observe(run)

    def keep_versions(self, reading: Workspace) -> None:
        """Store the files of a reading that have changed, since the agents will overwrite them."""
        for run in reading.runs:
            if not run.archived:
                self.history.keep_versions(run)
