"""A temporary project whose scripted agents answer whatever the user delivers."""

import sys
from dataclasses import replace
from pathlib import Path

from apm_tui.config.settings import AssistantTable, Settings
from apm_tui.delivery.bindings import Bindings
from apm_tui.demo import story
from apm_tui.demo.agents import Agents
from apm_tui.demo.scripted import LISTEN_SECONDS, TYPING_SECONDS, ScriptedDemo, for_a_demo, unittest_command
from apm_tui.journal import Event, Journal
from apm_tui.journal.facts import CHECK, UNCONFIRMED_CHECK
from apm_tui.model import ActionView, RunView
from apm_tui.project.project import Project


class Demo(ScriptedDemo):
    def __init__(self, settings: Settings, thinking_seconds: float = 1.5) -> None:
        super().__init__(thinking_seconds)
        root = Path(self._folder.name, "tidepool")
        self.agents = Agents(root)
        self.agents.set_up()
        journal = Journal(Path(self._folder.name, "journal.sqlite"))
        # The panes are pretend, so this is never started.
        settings = replace(for_a_demo(settings), assistants={"claude": AssistantTable(launch=(sys.executable,))})
        journal.put(UNCONFIRMED_CHECK, unittest_command())
        self.project = Project(root, settings, journal, self.agents.chats)
        self._listener = Project(root, settings, journal)
        self._bindings = Bindings(self.chats, journal, root)
        for chat in ("manager", *story.WORKERS):
            binding = self._bindings.bind(chat, self.chats.open((), root))
            self._bindings.replace(chat, binding, replace(binding, used=chat != "web-agent"))

    def _listen(self) -> None:
        """The journal tells of copies too, so the story goes on whichever key was used."""
        heard, objected = 0, set()
        while not self._stopping.wait(LISTEN_SECONDS):
            events = self.project.journal.events()
            for event in events[heard:]:
                if event.kind == "objected":
                    objected.add(event.subject)
                elif event.kind in ("copied", "delivered", "held", "returned"):
                    self._answer(event, event.subject in objected)
                    objected.discard(event.subject)
            heard = len(events)

    def _answer(self, event: Event, has_change_request: bool) -> None:
        actions = (action for run in self._listener.read(logs=False).runs for action in run.actions)
        if (action := next((action for action in actions if action.key == event.subject), None)) is None:
            return
        chat = {"held": "manager", "returned": action.agent}.get(event.kind, action.chat)
        binding = self._bindings.of(chat)
        if event.kind == "returned":  # it is on record before it is typed
            self._stopping.wait(TYPING_SECONDS)
        self.chats.busy = {binding.pane} if binding else set()
        self._stopping.wait(self.thinking_seconds)
        self.chats.busy = set()
        if event.kind == "returned":
            self.agents.mend(action.agent)
        elif event.kind == "held":
            self.agents.rewrite(action.agent)
        elif action.kind == "deliver-report":
            self.agents.review(action.agent, has_change_request)
        elif action.kind in ("deliver-task", "resume-handoff"):
            self.agents.work(action.agent)

    def coach(self, run: RunView) -> str:
        pending = [action for action in run.actions if action.progress == "new"]
        if run.finished:
            return "Demo: that was a whole run, but for its archive. t shows the timeline, g the graph; q quits."
        if not pending:
            return "Demo: the agents are working. Meanwhile, t shows the timeline."
        action = pending[0]
        if action.kind == "resume-handoff":
            return "Demo: web-agent ran low on context. Press s, then o, to open its successor."
        if action.kind == "deliver-report" and (said := self._coach_on_report(run, action)):
            return f"Demo: {said}"
        if self.is_relayed():
            return "Demo: automatic relay carries what is backed, and sends back what fails. A pauses it."
        if len(pending) > 1:
            return "Demo: two Workers can go in parallel. S sends both; or A relays such things by itself."
        return f"Demo: the Manager wrote a {'follow-up' if action.follow_up else 'prompt'}. Press s to send it."

    def _coach_on_report(self, run: RunView, action: ActionView) -> str:
        standing = run.standing_of_report(action)
        if self.project.journal.get(CHECK) is None:
            return "the agent says that its tests pass. Only a run of your own can back that: Y accepts the check."
        if run.open_return(action):
            return f"{action.agent} has been told which test fails, and is mending it."
        if standing == "pending" or any(run.evidence_on(task.key).pending for task in run.tasks_of(action)):
            return "a report has come, and your check runs on a copy of its code."
        if self.is_relayed():
            return ""
        if standing == "contradicted":
            return "it says Success, but it broke a test that it never ran. R sends it back."
        if standing != "backed":
            return f"this report is {standing}; the review says why."
        mended = "it is mended: " if run.times_returned(action) else ""
        return f"{mended}the tests pass, and fail without the change. Press a to approve."
