"""Automatic relay on a live project, with pretend panes and no screen."""

from dataclasses import replace

from apm_tui.demo.chats import PretendChats
from apm_tui.engine.engine import Engine
from tests.helpers.terminal import eventually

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
            bindings.replace(chat, binding, replace(binding, used=True))
        bindings.journal.catch_up()


class Unattended:
    """One process's engine, whose relay the test steps. Another that is given its `chats` shares its panes."""

    def __init__(self, apm, chats=None, **relay):
        self.project = apm.project(send={"delay_ms": 0}, relay={"countdown_s": 0} | relay)
        self.chats = chats or CountedChats()
        self.engine = Engine(self.project, self.chats)
        self.relay, self.switch = self.engine.supervisor.relay, self.engine.supervisor.switch
        self.bindings = self.engine.deliverer.bindings
        if chats is None:
            self.chats.bind_all(self.bindings, apm.root)
        self.engine.follower.start()
        self.engine.start_relay(self.run)

    @property
    def run(self):
        """With all evidence in."""
        engine = self.engine
        engine.follower.reread()

        def settled_run():
            if engine.follower.settled and engine.collector.answer_afresh(30) and not engine.jobs.is_busy:
                run = engine.view().runs[0]
                return None if any(evidence.pending for evidence in run.evidence.values()) else run
            return None

        return eventually(settled_run, seconds=90)

    def step(self, times=2, run=None, **options):
        """Two steps make a delivery: one begins its countdown."""
        for _ in range(times):
            self.relay.step(run or self.run, self.bindings.statuses(), **options)
        return self.chats.submits

    @property
    def holds(self):
        return list(self.switch.state.holds.values())

    @property
    def reasons(self):
        return "; ".join(hold.reason for hold in self.holds)

    def stop(self):
        self.engine.stop()
