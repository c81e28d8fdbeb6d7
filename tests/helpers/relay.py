"""Automatic relay on a live project, with pretend panes and no screen."""

from apm_tui.project.live import Live

from apm_tui.delivery.deliverer import Deliverer
from apm_tui.delivery.relay import Relay
from apm_tui.demo.chats import PretendChats
from tests.helpers.terminal import eventually
from tests.helpers.transcripts import GREEN, ClaudeChat

CHATS = ("manager", "api-agent", "web-agent")


class CountedChats(PretendChats):
    def __init__(self):
        super().__init__()
        self.submits, self.pane_of = [], {}

    def press_enter(self, pane):
        self.submits.append(self.typed[pane].strip())
        super().press_enter(pane)

    def bind_all(self, bindings, root):
        for chat in CHATS:
            self.pane_of[chat] = self.open((), root)
            binding = bindings.bind(chat, self.pane_of[chat])
            bindings.replace(chat, binding, binding.model_copy(update={"used": True}))
        bindings.journal.catch_up()


def works(apm, task="1.2", output=GREEN, **log):
    ClaudeChat(apm.root).prompt().write(f"code_{task}.py").run("pytest -q | tail", output).log(apm, task, **log)


class Unattended:
    """One running copy. Another that is given its `chats` shares its panes."""

    def __init__(self, apm, chats=None, **relay):
        self.project = apm.project(send={"delay_ms": 0}, relay={"countdown_s": 0} | relay)
        self.live, self.chats = Live(self.project), chats or CountedChats()
        self.relay = Relay(Deliverer(self.project, lambda: self.live.reading, self.chats))
        self.bindings = self.relay.deliverer.bindings
        if chats is None:
            self.chats.bind_all(self.bindings, apm.root)
        self.live.start()
        self.relay.start(self.run)

    @property
    def run(self):
        self.live.reread()
        eventually(lambda: self.live.settled)
        return self.project.view(self.live.reading).runs[0]

    def step(self, times=2):
        """Two steps make a delivery: one begins its countdown."""
        for _ in range(times):
            self.relay.step(self.run)
        return self.chats.submits

    @property
    def reasons(self):
        return "; ".join(hold.reason for hold in self.relay.holds.values())
