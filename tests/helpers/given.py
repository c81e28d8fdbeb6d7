"""Delivery and relay on real files, with the evidence given by the test: no check is run, so each test is quick."""

from apm_tui.delivery.deliverer import Deliverer, Delivery
from apm_tui.delivery.relay import Relay
from apm_tui.delivery.relay_switch import RelaySwitch
from apm_tui.model import Evidence, Place, raise_flag
from apm_tui.model.evidence import OWN_RUN, OwnRun, RunEvidence
from apm_tui.model.proof import Proof
from apm_tui.project.view import view_of
from tests.helpers.relay import CountedChats


def proof(**fields):
    usual = {"command": "make test", "tree": "abc", "at": 0, "seconds": 1, "exit_status": 0, "runners": ("pytest",)}
    return Proof(**usual | fields)


class GivenEvidence:
    """Every claim is backed until the test says otherwise."""

    def __init__(self, folder, **relay):
        self.project = folder.project(send={"delay_ms": 0}, relay={"countdown_s": 0} | relay)
        self.reading, self.answers, self.flags = self.project.read(), {}, []
        self.chats = CountedChats()
        self.deliverer = Deliverer(self.project, self.view, self.chats)
        self.bindings, self.switch = self.deliverer.bindings, RelaySwitch(self.project.journal)
        self.relay = Relay(self.deliverer, self.switch, lambda seconds: seconds > 0)
        self.chats.bind_all(self.bindings, folder.root)

    def view(self):
        (run,) = self.reading.runs
        backed = {log.owner: Evidence({OWN_RUN: OwnRun(proof=proof(noticed="new-test"))}) for log in run.logs}
        return view_of(self.project, self.reading, [RunEvidence(backed | self.answers, self.flags)])

    def read_again(self):
        self.reading = self.project.read()

    @property
    def run(self):
        return self.view().runs[0]

    def delivery(self, **fields):
        run = self.run
        return Delivery(run, run.actions[0], **fields)

    def key_of(self, task):
        return self.reading.runs[0].task(task).key

    def answer(self, answer, task="1.2", source=OWN_RUN):
        key = self.key_of(task)
        self.answers[key] = Evidence({**self.answers.get(key, {}), source: answer})

    def flag(self, rule, severity="error", task="1.2", quote="", **details):
        place = Place(path="log.md", line=3, quote=quote)
        self.flags.append(
            raise_flag(rule, severity, f"About {rule}", place, self.reading.runs[0].task(task), **details)
        )

    def fails(self, failures=None, task="1.2", is_outdated=False, **fields):
        failures = failures or {"test_total": "90 != 100"}
        self.answer(OwnRun(proof=proof(failures=failures, **fields), is_outdated=is_outdated), task)
        self.flag("rerun-failed", task=task, tests=tuple(failures))

    def step(self, times=2, chats=None, **options):
        """Two steps make a delivery: one begins its countdown. Returns what the last one says."""
        return [self.relay.step(self.run, chats or {}, **options) for _ in range(times)][-1]

    @property
    def holds(self):
        return list(self.switch.state.holds.values())

    def events(self, kind):
        self.project.journal.catch_up()
        return [event.detail for event in self.project.journal.events() if event.kind == kind]
