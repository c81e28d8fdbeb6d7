"""Copying, sending, approving and objecting."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.text import Text

from apm_tui.delivery import clipboard
from apm_tui.documents.files import RefusedError, read_text
from apm_tui.journal.entries import EventKind
from apm_tui.model import Action, Page, Run
from apm_tui.support.plain import count, inert
from apm_tui.ui.flows.base import CannotError, paragraphs
from apm_tui.ui.flows.panes import Panes
from apm_tui.ui.screens.dialogs import Ask, Pager
from apm_tui.ui.widgets.evidence import flag_rows
from apm_tui.ui.widgets.subject import flags_of


class Carry(Panes):
    copied = ""
    _is_sending = False
    _draft = ("", "")  # an action's key, and the note written about it

    @property
    def action(self) -> Action:
        if self.run and self.board.next.current is None:
            raise CannotError("Nothing to carry right now")
        assert self.board.next.current
        return self.board.next.current

    def _mark(self, run: Run, action: Action, kind: EventKind, detail: str = "") -> None:
        self.project.mark(run, action, kind, detail)
        self.board.is_carrying = True
        self.app.refresh_view()

    def _is_current(self, run: Run, action: Action) -> bool:
        """Whether the message is still what the user saw, on disk too: a dialog may have been open a while."""
        if action in run.commands:
            return True
        latest = self.live.reading.run(f"{run.workflow}:{run.id}")
        if not any(
            (each.key, each.material_hash) == (action.key, action.material_hash)
            for each in (latest.actions if latest else ())
        ):
            return False
        try:
            return all(page.text in read_text(self.project.root / page.path) for page in action.material if page.path)
        except RefusedError:
            return False

    def _require_current(self, run: Run, action: Action) -> None:
        if not self._is_current(run, action):
            raise CannotError("That message has changed or gone; look again")

    async def _is_allowed(self, action: Action) -> bool:
        return not action.caution or await self.confirm(
            action.summary, paragraphs(action.caution, style=f"bold {self.look.bad}"), "go ahead"
        )

    async def _copy_text(self, text: str, what: str) -> None:
        self.copied = text
        route = await self.app.off_thread(lambda: clipboard.copy(text, self.app.write_to_terminal))
        self.say(f"Copied {what} via {route}; {self.key('show_text')} shows it")

    async def _copy(self, run: Run, action: Action, text: str, chat: str) -> bool:
        self._require_current(run, action)
        await self._copy_text(text, f"for {'a new ' * action.new_chat}{chat}{' chat' * action.new_chat}")
        return True

    async def copy(self) -> None:
        run, action = self.run, self.action
        if await self._is_allowed(action) and await self._copy(run, action, action.text, action.chat):
            self._mark(run, action, "copied")

    async def copy_all(self) -> None:
        reader, action = self.board.reader, self.board.next.current
        is_hidden = self.board.has_class("narrow") and not self.board.is_reading
        page = action.material[0] if is_hidden and action and action.material else reader.page
        if not self.run or not page.text:
            raise CannotError("There is no document to copy")
        await self._copy_text(page.text, f"the whole {page.label}")

    async def show_text(self) -> None:
        text = self.copied or self.action.text
        with self.app.mouse_released():
            await self.app.ask(
                Pager("Select with the mouse; esc closes", Page(label="", text=text, syntax="text"), classes="bare")
            )

    async def mark_delivered(self) -> None:
        run, action = self.run, self.action
        self._mark(run, action, "delivered" if action.pending else "undelivered")
        self.say(f"Marked as with {action.chat}" if action.pending else "Back in Next")

    @contextmanager
    def _alone(self) -> Iterator[None]:
        if self._is_sending:
            raise CannotError("Still sending the last one")
        self._is_sending = True
        try:
            yield
        finally:
            self._is_sending = False

    async def _choose_route(self, chat: str, is_new: bool) -> str | None:
        """Returns "send" once a pane is ready, "copy", or None if the user gives up."""
        if self.app.dispatcher is None or chat == "shell":
            return "copy"
        self.dispatcher.follow_handoffs(self.run)
        if chat in await self.app.off_thread(self.dispatcher.states):
            return "send"
        answers = {"o": "open a new pane"} if is_new else {}
        body = paragraphs("This needs a new chat." * is_new, f"{chat} is not bound to a pane.")
        answer = await self.app.ask(Ask(f"Send to {chat}", body, answers | {"b": "bind a pane", "c": "copy"}))
        if answer in ("o", "b"):
            return "send" if await (self.open_chat(chat) if answer == "o" else self.bind_chat(chat)) else None
        return answer and "copy"

    async def deliver(
        self, run: Run, action: Action, text: str = "", chat: str = "", may_ask: bool = True
    ) -> EventKind | None:
        """By a pane if there is one, else by the clipboard."""
        text, chat = text or action.text, chat or action.chat
        is_new = action.new_chat and text == action.text
        route = await self._choose_route(chat, is_new) if may_ask else "send"
        if route != "send":
            return "copied" if route and await self._copy(run, action, text, chat) else None
        self.say(f"Sending to {chat}…")

        async def attempt(insist: bool) -> tuple[str, str]:
            return await self.app.off_thread(
                lambda: self.dispatcher.send(chat, text, insist, lambda: self._is_current(run, action), is_new)
            )

        result, message = await attempt(insist=False)
        if (
            result == "ask"
            and may_ask
            and await self.confirm(message, paragraphs("Type into it anyway?", text), "send")
        ):
            result, message = await attempt(insist=True)
        if result not in ("sent", "pasted"):
            raise CannotError(f"Not sent: {message}" if result in ("ask", "unbound") else message)
        self.say(message)
        self.app.look_at_chats()
        return "delivered"

    async def _pass_on(self, run: Run, action: Action, approving: bool = False) -> None:
        reasons = {"delivered": f"It is already with {action.chat}.", "held": "You held it for changes."}
        again = paragraphs(reasons.get(action.progress, f"{action.chat} has moved on, and may mistake what is meant."))
        if not action.pending and not await self.confirm("Deliver it all the same?", again, "deliver"):
            return
        if not await self._is_allowed(action):
            return
        if approving:
            self._require_current(run, action)
            self._mark(run, action, "approved")
        is_unbound = self.app.dispatcher is None or action.chat not in self.dispatcher.bindings()
        if approving and is_unbound and not action.new_chat:
            await self._copy(run, action, action.text, action.chat)
            self._mark(run, action, "copied")
        elif kind := await self.deliver(run, action):
            self._mark(run, action, kind)

    async def send(self, action: Action | None = None) -> None:
        with self._alone():
            await self._pass_on(self.run, action or self.action)

    async def send_all(self) -> None:
        run = self.run
        self.dispatcher.follow_handoffs(run)
        relays = [
            action for action in run.actions if action.pending and action.kind in ("deliver-task", "deliver-report")
        ]
        if not relays:
            raise CannotError("No delivery is pending")
        bound = self.dispatcher.bindings()
        body = [
            (
                Text(f"{action.chat}  ", self.look.accent),
                Text.assemble(
                    action.text,
                    " ",
                    self.look.badge(flags_of(run, action)),
                    (" not bound" * (action.chat not in bound), self.look.warn),
                ),
            )
            for action in relays
        ]
        with self._alone():
            if not await self.confirm(f"Send {count(len(relays), 'message')}?", body, "send all"):
                return
            faults = []
            for action in relays:
                try:
                    self._mark(run, action, await self.deliver(run, action, may_ask=False) or "copied")
                except CannotError as error:
                    faults.append(str(error))
            self.say("; ".join([f"Sent {len(relays) - len(faults)} of {len(relays)}", *faults]), bool(faults))

    async def approve(self) -> None:
        run, action = self.run, self.action
        if not action.material:
            instead = f"{self.key('copy')} copies" if action.chat == "shell" else f"{self.key('send')} sends"
            raise CannotError(f"There is nothing to approve here; {instead} it")
        if self.board.workspace.pending:
            raise CannotError("The logs are still being checked; try again in a moment")
        if not self.board.is_showing(action):
            self.board.show_action(action, read=self.board.has_class("narrow"))
            self.say(f"This is what you would approve; press {self.key('approve')} again")
            return
        with self._alone():
            if any(task.key in run.unasked and task.id in action.tasks for task in run.tasks):
                await self.app.off_thread(self.live.inspect_now)
                self.app.refresh_view()
                run = self.run
            if flags := flags_of(run, action):
                body = [row for flag in flags for row in flag_rows(flag, "", self.look)]
                if not await self.confirm(f"Approve despite {count(len(flags), 'flag')}?", body, "approve"):
                    return
            await self._pass_on(run, action, approving=True)

    async def request_changes(self) -> None:
        from apm_tui.ui.screens.note import Note

        run, action = self.run, self.action
        if not action.objection:
            raise CannotError("There is nothing here to ask changes of")
        chat = action.objection_chat or action.chat
        quoted = "".join(
            f'{inert(flag.message)}: "{inert(flag.quote)}" ({inert(flag.path)}:{flag.line}).\n'
            for flag in flags_of(run, action)[:8]
        )
        draft = self._draft[1] if self._draft[0] == action.key else quoted
        with self._alone():
            note = await self.app.ask(Note(f"Request changes from {chat}", action.objection, draft, "deliver"))
            if note is None:
                return
            if not note:
                raise CannotError("The note is empty, so nothing was delivered")
            self._draft = (action.key, note)  # a refused send must not lose it
            text = f"{action.objection} {note}"
            if self.app.dispatcher is None or chat not in self.dispatcher.bindings():
                kind: EventKind | None = "copied" if await self._copy(run, action, text, chat) else None
            else:
                kind = await self.deliver(run, action, text, chat)
            if kind:
                self._mark(run, action, "objected", note)
                self._mark(run, action, "held" if action.objection_chat else kind)
