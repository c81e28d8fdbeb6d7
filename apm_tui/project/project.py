"""A project as the screen and the commands both see it: its files, the evidence and the journal together."""

import time
from pathlib import Path

from apm_tui.assistants import ASSISTANTS
from apm_tui.config.settings import Settings
from apm_tui.evidence.errands import Errands
from apm_tui.evidence.examiner import Examiner
from apm_tui.evidence.protocol import Surroundings
from apm_tui.journal import Journal
from apm_tui.journal.facts import ASSISTANT, BINDING, BINDINGS_SCOPE, FOLLOW_UPS, OBJECTIONS, ROUNDS
from apm_tui.journal.history import History
from apm_tui.journal.marks import marked
from apm_tui.model import Action, Flag, Run, Workspace
from apm_tui.model.standing import Standing, standing_from
from apm_tui.project.handoffs import suggested_handoffs
from apm_tui.project.reader import Reader
from apm_tui.support.keys_first import give_way
from apm_tui.workflows.protocol import Options


class Project:
    def __init__(
        self, root: Path, settings: Settings, journal: Journal | None = None, chats: Path | None = None
    ) -> None:
        self.settings = settings
        self.reader = Reader(root)
        self.root = self.reader.files.root
        self.journal = journal or Journal.of(root)
        self.history = History(self.journal)
        self.surroundings = Surroundings(self.root, settings, self.journal, Errands(), chats)
        self.examiner = Examiner(self.surroundings)

    @property
    def chosen_assistant(self) -> str:
        return self.journal.get(ASSISTANT) or self.settings.assistant

    def read(self, logs: bool = True) -> Workspace:
        """The reading: what the files say."""
        return self.reader.read(Options(logs=logs, assistant=self.chosen_assistant))

    def view(self, reading: Workspace, now: float | None = None) -> Workspace:
        """The view: a reading with the evidence so far and the user's marks."""
        examined = self.examiner.examined(reading)
        runs = tuple(self._with_history(self._with_marks(run, now or time.time())) for run in examined.runs)
        return examined.model_copy(update={"runs": runs})

    def first_view(self, reading: Workspace) -> Workspace:
        """Only what the first frame needs: the user's marks, and no evidence."""
        runs = (self._with_marks(run, time.time()) for run in reading.runs)
        return reading.model_copy(update={"runs": tuple(runs)})

    def observe(self, reading: Workspace) -> None:
        for run in reading.runs:
            if not run.archived:
                self.history.observe(run)

    def _with_marks(self, run: Run, now: float) -> Run:
        if handoffs := tuple(suggested_handoffs(run)):
            run = run.model_copy(update={"actions": (*run.actions, *handoffs)})
        give_way()
        run = marked(run, self.journal.memory(run.key), now, self.settings.rules.off)
        actions, commands = (tuple(map(self._for_its_pane, each)) for each in (run.actions, run.commands))
        return run.model_copy(update={"actions": actions, "commands": commands})

    def _with_history(self, run: Run) -> Run:
        return run.model_copy(
            update={
                "follow_ups": len(self.journal.get(FOLLOW_UPS, run.key) or ()),
                "rounds": self.journal.get(ROUNDS, run.key) or {},
                "objections": tuple(self.journal.get(OBJECTIONS, run.key) or ()),
                "standings": _standings(run),
            }
        )

    def _for_its_pane(self, action: Action) -> Action:
        """The sigil is that of the assistant which is bound, so that one may manage Workers of another."""
        binding = self.journal.get(BINDING, BINDINGS_SCOPE, action.chat)
        assistant = ASSISTANTS.get(binding.assistant) if binding else None
        return action.with_sigil(assistant.sigil) if assistant else action


def _standings(run: Run) -> dict[str, Standing]:
    flags: dict[str, list[Flag]] = {}
    for flag in run.flags:
        flags.setdefault(flag.task_key or flag.path, []).append(flag)
    owners = {log.owner for log in run.logs if log.claim == "success" and not log.superseded}
    sources = [found for found in run.evidence.values() if found]
    return {
        owner: standing_from(flags.get(owner, ()), [found[owner] for found in sources if owner in found])
        for owner in owners
    }
