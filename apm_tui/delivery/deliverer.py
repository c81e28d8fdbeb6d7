"""Whether a message may go, by which route, and what is then remembered. The screen and the commands both use it."""

import logging
import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from apm_tui.assistants import ASSISTANTS
from apm_tui.assistants.protocol import NEVER
from apm_tui.assistants.wording import has_command, safe_note
from apm_tui.delivery import clipboard
from apm_tui.delivery.bindings import Bindings
from apm_tui.delivery.pane_sender import PaneSender
from apm_tui.delivery.returns import ReturnedBy, can_go_back, record_return, return_text, worker_of
from apm_tui.documents.files import RefusedError, read_text
from apm_tui.journal.entries import EventKind
from apm_tui.model import ActionView, FlagView, RunView, WorkspaceView
from apm_tui.model.evidence import Pending
from apm_tui.multiplexers.protocol import Multiplexer
from apm_tui.project.project import Project
from apm_tui.support.locks import LockError, one_at_a_time
from apm_tui.support.plain import count, inert

_QUOTED_FLAGS = 8

_log = logging.getLogger(__name__)


class Delivery(NamedTuple):
    run: RunView
    action: ActionView
    note: str = ""  # the user's request for changes, which then goes instead of the action's own text
    is_approval: bool = False
    returned_by: ReturnedBy | None = None  # set where a report's work goes back to its Worker instead
    comments: str = ""  # the user's, on lines of the diff; they go with a return

    @property
    def chat(self) -> str:
        if self.returned_by:
            return worker_of(self.run, self.action)
        return self.action.request_chat if self.note and self.action.request_chat else self.action.chat

    @property
    def needs_new_chat(self) -> bool:
        return self.action.new_chat and not self.note and not self.returned_by


class Concern(NamedTuple):
    """A reason to go on only once the user has agreed."""

    name: str
    title: str
    detail: str
    verb: str  # what agreeing does
    flags: tuple[FlagView, ...] = ()


class NotDeliveredError(Exception):
    """A message did not go, for the reason given."""


class NotBoundError(NotDeliveredError):
    """The chat has no pane."""


class AskFirstError(NotDeliveredError):
    def __init__(self, concern: Concern) -> None:
        super().__init__(f"{concern.title} {concern.detail}".strip())
        self.concern = concern


def _concerns_of_action(delivery: Delivery) -> list[Concern]:
    run, action, found = delivery.run, delivery.action, []
    verb = "accept" if action.kind == "accept" else "approve"
    if delivery.is_approval and (flags := run.urgent_flags_on(action)):
        found.append(Concern("flags", f"{verb.title()} despite {count(len(flags), 'flag')}?", "", verb, tuple(flags)))
    if delivery.is_approval and (slow := slow_work(run, action)):
        found.append(
            Concern("unfinished", f"{verb.title()} before the result is in?", f"We are still {slow[0]}.", verb)
        )
    if not action.pending:
        reasons = {"delivered": f"It is already with {action.chat}.", "held": "You held it for changes."}
        reason = reasons.get(action.progress, f"{action.chat} has moved on, and may mistake what is meant.")
        found.append(Concern("again", "Deliver it all the same?", reason, "deliver"))
    elif action.relayed_at:
        reason = f"Automatic relay began to send it, so look at {action.chat} first."
        found.append(Concern("again", "Deliver it all the same?", reason, "deliver"))
    if action.doubt:
        found.append(Concern("doubt", "This message may be stale.", f"It needs a look: {action.doubt}.", "deliver"))
    if action.caution:
        found.append(Concern("caution", action.summary, action.caution, "go ahead"))
    return found


def _concerns_of_return(delivery: Delivery) -> list[Concern]:
    if delivery.run.open_return(delivery.action) and not delivery.comments:
        return [Concern("again", "Send it back again?", f"{delivery.chat} has not answered the last return.", "send")]
    return []


def _require_something_to_say(delivery: Delivery) -> None:
    if delivery.action.kind == "accept" and not (delivery.note or delivery.returned_by):
        raise NotDeliveredError("There is nothing to send: this change waits to be accepted, or sent back")


def awaited(run: RunView, action: ActionView) -> list[str]:
    """The sources of evidence that an approval still has to wait for. Of slow work, the user is asked instead."""
    return sorted({source for source, pending in _pending(run, action) if not pending.doing})


def slow_work(run: RunView, action: ActionView) -> list[str]:
    """What is being done for an action's tasks that may take long, such as the user's check."""
    return [pending.doing for _, pending in _pending(run, action) if pending.doing]


def _pending(run: RunView, action: ActionView) -> list[tuple[str, Pending]]:
    return [each for task in run.tasks_of(action) for each in run.evidence_on(task.key).pending.items()]


def quoted_flags(run: RunView, action: ActionView) -> str:
    """The start of a request for changes."""
    flags = run.urgent_flags_on(action)[:_QUOTED_FLAGS]
    return "".join(f'{inert(f.message)}: "{inert(f.quote)}" ({inert(f.where)}).\n' for f in flags)


class Deliverer:
    """`copy` and `send` block. Each takes the names of the concerns that the user has agreed to."""

    def __init__(
        self, project: Project, current_view: Callable[[], WorkspaceView], multiplexer: Multiplexer | None
    ) -> None:
        self.project, self.current_view = project, current_view
        self.bindings = Bindings(multiplexer, project.journal, project.root) if multiplexer else None
        self.sender = PaneSender(self.bindings, project.settings.send) if self.bindings else None

    def is_bound(self, chat: str) -> bool:
        return self.bindings is not None and self.bindings.of(chat) is not None

    def assistant_of(self, delivery: Delivery) -> str:
        """The one that is bound, else the only one that it can be. Empty if that is not known."""
        if self.bindings and (binding := self.bindings.of(delivery.chat)):
            return binding.assistant
        named = [self.project.chosen_assistant] if self.project.chosen_assistant else delivery.run.assistants
        return named[0] if len(named) == 1 and named[0] in ASSISTANTS else ""

    def text_of(self, delivery: Delivery) -> str:
        """The text that goes, whether it is copied or sent."""
        if delivery.returned_by:
            return return_text(delivery.run, delivery.action, self.assistant_of(delivery), delivery.comments)
        if delivery.note:
            return f"{delivery.action.request_opening} {safe_note(delivery.note, self.assistant_of(delivery))}".strip()
        return delivery.action.text

    def concerns(self, delivery: Delivery) -> list[Concern]:
        """The concerns that are known without looking at a pane."""
        if delivery.returned_by:
            return _concerns_of_return(delivery)
        if not delivery.note:
            return _concerns_of_action(delivery)
        safe = safe_note(delivery.note, self.assistant_of(delivery))
        if safe.split() == delivery.note.split():
            return []
        detail = f"The assistant would run, expand or drop some characters, so look-alikes stand for them:\n\n{safe}"
        return [Concern("wording", "Deliver your note like this?", detail, "deliver")]

    def copy(self, delivery: Delivery, agreed: Collection[str], write_to_terminal: Callable[[str], object]) -> str:
        """Returns the clipboard's route."""
        _require_something_to_say(delivery)
        delivery = self._admit(delivery, agreed)
        route = clipboard.copy(self.text_of(delivery), write_to_terminal)
        if delivery.returned_by:
            record_return(self.project, delivery.run, delivery.action, delivery.returned_by)
        self._remember(delivery, "copied")
        return route

    def advice_on_pasting(self, delivery: Delivery) -> str:
        text, assistant = self.text_of(delivery), ASSISTANTS.get(self.assistant_of(delivery))
        if assistant and text.startswith(assistant.command_prefix) and re.search(assistant.folded_paste, text):
            return f"{assistant.name} folds so long a paste, so type {text.split()[0]} there first"
        return ""

    def send(
        self, delivery: Delivery, agreed: Collection[str] = (), may_type: Callable[[Delivery], object] = lambda _: None
    ) -> str:
        """Returns what to tell the user. `may_type` is called just before the first key, and refuses by raising."""
        try:
            with one_at_a_time(self.project.journal.lock_path("send")):
                try:
                    return self._send(delivery, agreed, may_type)
                finally:
                    self.project.journal.catch_up(0)  # so that the next process in line sees it
        except LockError as error:
            raise NotDeliveredError(f"Not sent: {error}") from error

    def approve_only(self, delivery: Delivery, agreed: Collection[str]) -> None:
        """Record an approval that has nothing to pass on, after the same questions as any other."""
        self._admit(delivery, agreed)

    def _send(self, delivery: Delivery, agreed: Collection[str], may_type: Callable[[Delivery], object]) -> str:
        _require_something_to_say(delivery)
        if delivery.chat == "shell":
            raise NotDeliveredError(f"this is for a shell, not a chat: {delivery.action.text}")
        if self.bindings is None or self.sender is None:
            raise NotBoundError("there is no tmux to send through")
        self.project.journal.catch_up(0)  # another copy may just have delivered it
        self.bindings.follow_handoffs(delivery.run)
        delivery = self._admit(delivery, agreed)
        if "command" not in agreed and self._would_be_plain_text(delivery):
            title = f"{delivery.chat} does not seem to know {delivery.action.command}."
            raise AskFirstError(Concern("command", title, self._how_to_install(delivery), "send anyway"))
        text = self.text_of(delivery)

        def still_wanted() -> bool:
            self.project.journal.catch_up(0)
            if (current := self._current(delivery)) is None:
                return False
            may_type(current)
            if current.returned_by:
                record_return(self.project, current.run, current.action, current.returned_by)
                self.require_saved_marks()
            return True

        outcome = self.sender.send(
            delivery.chat,
            text,
            insist="pane" in agreed,
            still_wanted=still_wanted,
            new_chat=delivery.needs_new_chat,
        )
        _log.info("%s to %s: %s. %s", delivery.action.summary, delivery.chat, *outcome)
        if outcome.result == "ask":
            raise AskFirstError(Concern("pane", outcome.message, f"Type into it anyway?\n{text}", "send"))
        if outcome.result == "unbound":
            raise NotBoundError(outcome.message)
        if outcome.result == "rejected":
            raise NotDeliveredError(f"Not delivered: {outcome.message}. {self._how_to_install(delivery)}")
        if outcome.result not in ("sent", "queued", "pasted"):
            raise NotDeliveredError(outcome.message)
        self._remember(delivery, "delivered")
        return outcome.message

    def require_saved_marks(self) -> None:
        """Call it before the first key of an automatic delivery: after a kill, nobody can tell how far that got."""
        journal = self.project.journal
        if not (journal.catch_up() and journal.database.is_saved):
            raise NotDeliveredError("the journal cannot be saved, so it could be sent twice")

    def _would_be_plain_text(self, delivery: Delivery) -> bool:
        """Some assistants say nothing of an unknown command, and hand its bare name to the model."""
        assistant_id, command = self.assistant_of(delivery), delivery.action.command
        if not (assistant_id and command and self.is_bound(delivery.chat)) or command not in self.text_of(delivery):
            return False
        signs = ASSISTANTS[assistant_id].signs
        return bool(signs and signs.rejection == NEVER) and not has_command(assistant_id, command, self.project.root)

    def _how_to_install(self, delivery: Delivery) -> str:
        assistant_id = self.assistant_of(delivery)
        command = delivery.run.install_command.format(assistant_id) or "the framework's own installer"
        return f"Install the commands with {command}, then restart {ASSISTANTS[assistant_id].name}."

    def _admit(self, delivery: Delivery, agreed: Collection[str]) -> Delivery:
        """Check that a delivery may go, and return it as it stands now."""
        if not self.project.journal.is_loaded:
            raise NotDeliveredError("The journal is locked, so what was delivered already is not known")
        if (current := self._current(delivery)) is None:
            raise NotDeliveredError("That message has changed or gone; look again")
        if delivery.is_approval and (not self.current_view().has_logs or awaited(current.run, current.action)):
            raise NotDeliveredError("It is still being checked; try again in a moment")
        if current.returned_by and not current.comments and not can_go_back(current.run, current.action):
            raise NotDeliveredError("Nothing speaks against this work, so there is nothing to send back")
        if current.action.needs_note and not (current.note or current.returned_by):
            raise NotDeliveredError("This needs your guidance, so write it as a request for changes")
        for concern in self.concerns(current):
            if concern.name not in agreed:
                raise AskFirstError(concern)
        if delivery.is_approval and current.action.approval != "approved":
            self.project.history.approve(current.run, current.action)
        return current

    def _current(self, delivery: Delivery) -> Delivery | None:
        """With today's marks and flags, if it is still what the user saw: a dialog may have been open a while."""
        seen = delivery.action
        if any(seen.key == command.key for command in delivery.run.commands):
            assistant = ASSISTANTS.get(self.assistant_of(delivery)) if self.is_bound(delivery.chat) else None
            return delivery._replace(action=seen.with_prefix(assistant.command_prefix)) if assistant else delivery
        if run := self.current_view().run(delivery.run.name):
            for action in run.actions:
                if action.key == seen.key and action.material_hash == seen.material_hash and self._is_on_disk(action):
                    return delivery._replace(run=run, action=action)
        return None

    def _is_on_disk(self, action: ActionView) -> bool:
        try:
            return all(page.text in read_text(self.project.root / page.path) for page in action.material if page.path)
        except RefusedError:
            return False

    def _remember(self, delivery: Delivery, kind: EventKind) -> None:
        run, action, history = delivery.run, delivery.action, self.project.history
        if delivery.returned_by:  # the report itself has gone nowhere
            return
        if delivery.note:
            history.request_changes(run, action, delivery.note)
        history.mark(run, action, kind if delivery.chat == action.chat else "held")
