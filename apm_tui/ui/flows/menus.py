"""Help, the command palette, and starting a run."""

from collections.abc import Awaitable, Callable
from functools import partial
from itertools import groupby

from rich.text import Text

from apm_tui.config.keymap import KEYS, shown
from apm_tui.ui.flows.base import CannotError, Flow
from apm_tui.ui.screens.dialogs import Choice, Pager, Picker, matching
from apm_tui.ui.widgets.canvas import joined
from apm_tui.ui.widgets.look import GLYPHS, LOOKS
from apm_tui.ui.widgets.text_view import Preface


class Menus(Flow):
    async def help(self) -> None:
        look = self.look
        rows: Preface = []
        for group, keys in groupby(KEYS, lambda key: key.group):
            rows.append((Text(), Text(group, "bold")))
            rows += [
                (Text(f"{' '.join(shown(self.app.keys[key.name])[:2]):>10}  ", look.accent), Text(key.does))
                for key in keys
            ]
            rows.append((Text(), Text()))
        states = joined(*(look.glyph(state) + f"\xa0{state}" for state in GLYPHS), gap="  ")
        signs = "⚑ flag to look at  ⚐ note, or flag on accepted work  ✦ log with findings"
        signs += "  2.1+ batch  (2.1) message that is not offered"
        await self.app.ask(
            Pager("Keys", preface=[*rows, (Text(), Text("Signs", "bold")), (Text(), states), (Text(), Text(signs))])
        )

    async def palette(self) -> None:
        run = self.board.run
        entries: list[tuple[str, str, Callable[[], Awaitable[object]]]] = [
            (key.does, self.key(key.name), partial(self.app.perform, key.name))
            for key in KEYS
            if key.group != "Move" and key.name != "palette"
        ]
        for command in run.commands if run else ():
            entries.append(
                (command.summary[0].upper() + command.summary[1:], command.text, partial(self.app.carry.send, command))
            )
        for name in run.assistants if run and len(run.assistants) > 1 else ():
            entries.append((f"Write commands for {name}", "assistant", partial(self._use_assistant, name)))
        entries += [(f"Theme: {name}", "", partial(self._use_theme, name)) for name in LOOKS]
        choices = [Choice(Text(title), Text(detail, self.look.muted), work) for title, detail, work in entries]
        if chosen := await self.app.ask(Picker("Commands", matching(choices), "type to narrow")):
            await chosen()

    async def _use_assistant(self, name: str) -> None:
        self.project.prefer("assistant", name)
        self.live.reread()

    async def _use_theme(self, name: str) -> None:
        self.app.theme = f"apm-{name}"
        self.app.refresh_view()

    async def init(self) -> None:
        from apm_tui.workflows.apm.kit import KitError
        from apm_tui.workflows.apm.kit.formats import FORMATS
        from apm_tui.workflows.apm.kit.install import install

        if any(run.id == "current" and run.stages for run in self.board.workspace.runs):
            raise CannotError("An APM run is already under way here")
        choices = [Choice(Text(each.name), Text(each.folder, self.look.muted), name) for name, each in FORMATS.items()]
        if assistant := await self.app.ask(Picker("Install the APM commands for which assistant?", choices)):
            try:
                self.say(install(self.project.root, [assistant]).summary)
            except KitError as error:
                raise CannotError(str(error)) from error
            self.live.reread()

    async def suspend(self) -> None:
        self.app.action_suspend_process()

    async def quit(self) -> None:
        self.app.exit()
