"""A run's events, folded into what still holds."""

from dataclasses import dataclass, field

from apm_tui.journal.entries import Event


@dataclass
class Memory:
    showing: dict[str, str] = field(default_factory=dict)  # the latest action of each thread
    marks: dict[str, Event] = field(default_factory=dict)  # by action
    approvals: dict[str, Event] = field(default_factory=dict)  # by message id
    objected: dict[str, str] = field(default_factory=dict)  # by action, the material that changes were asked of
    not_to_relay: dict[str, Event] = field(default_factory=dict)  # by action: it was tried, or the user cancelled
    dismissed: set[str] = field(default_factory=set)

    def copy(self) -> "Memory":
        return Memory(**{name: held.copy() for name, held in vars(self).items()})

    def take(self, event: Event) -> None:
        if event.kind == "appeared":
            # A message that comes back after another one, such as the same report after a follow-up, is new again.
            if self.showing.get(event.thread_id, event.subject) != event.subject:
                self.marks.pop(event.subject, None)
                self.not_to_relay.pop(event.subject, None)
            self.showing[event.thread_id] = event.subject
            # A prompt's approval is used up once its report has come, and a report's once a follow-up has.
            used = [
                message_id
                for message_id, each in self.approvals.items()
                if each.thread_id == event.thread_id and message_id != event.message_id
            ]
            for message_id in used:
                del self.approvals[message_id]
        elif event.kind == "approved":
            self.approvals[event.message_id] = event
            self.objected.pop(event.subject, None)
        elif event.kind == "objected":
            self.objected[event.subject] = event.material
        elif event.kind == "undelivered":
            self.marks.pop(event.subject, None)
        elif event.kind in ("delivered", "held"):
            self.marks[event.subject] = event
        elif event.kind == "copied":  # copying what was delivered does not bring it back
            if event.subject not in self.marks or self.marks[event.subject].material != event.material:
                self.marks[event.subject] = event
        elif event.kind in ("relayed", "withheld"):
            self.not_to_relay[event.subject] = event
        elif event.kind == "dismissed":
            self.dismissed.add(event.subject)
        elif event.kind == "restored":
            self.dismissed.discard(event.subject)
        if event.kind in ("held", "objected"):
            self.approvals.pop(event.message_id, None)
