"""Help, the command palette, and starting a run."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby

from rich.text import Text

from apm_tui.assistants import ASSISTANTS
from apm_tui.config.keymap import shown
from apm_tui.journal.facts import ASSISTANT
from apm_tui.ui.actions import carry, overview, why
from apm_tui.ui.actions.desk import CannotError, Command, Desk, Handler
from apm_tui.ui.screens.dialogs import Choice, Pager, matching
from apm_tui.ui.widgets.canvas import joined
from apm_tui.ui.widgets.look import GLYPHS, LOOKS
from apm_tui.ui.widgets.text_view import Preface, paragraphs
from apm_tui.workflows import WORKFLOWS
from apm_tui.workflows.protocol import KitError

_SIGNS = (
    "⚑ flag to look at  ⚐ note, or flag on accepted work  ✦ log with findings  2.1+ batch"
    "  (2.1) message that is not offered  2.1? one that needs a look"
)
_STANDINGS = (
    "A claim of success is contradicted (an error flag), doubted (a warning), pending (still being checked),"
    " unproven (only its word) or backed (a check was seen to pass on this code)."
)


async def show_help(desk: Desk, commands: Sequence[Command]) -> None:
    look = desk.look
    rows: Preface = []
    for group, members in groupby(commands, lambda command: command.group):
        rows += paragraphs(group, style="bold")
        for command in members:
            keys = " ".join(shown(desk.board.keys[command.name])[:2])
            rows.append((Text(f"{keys:>10}  ", look.accent), Text(command.does)))
        rows.append((Text(), Text()))
    states = joined(*(look.glyph(state) + f"\xa0{state}" for state in GLYPHS), gap="  ")
    rows += [*paragraphs("Signs", style="bold"), (Text(), states), *paragraphs(_SIGNS, " ", _STANDINGS)]
    await desk.ask(Pager("Keys", preface=rows))


async def palette(desk: Desk, commands: Sequence[Command]) -> None:
    def offer(does: str, detail: str, handler: Handler) -> Choice:
        return Choice(Text(does), Text(detail, desk.look.muted), Command("", "", does, handler, why.never))

    choices = [
        Choice(Text(command.does), Text(desk.key(command.name), desk.look.muted), command)
        for command in commands
        if command.group != "Move" and command.name != "palette"
    ]
    if run := desk.board.run:
        for action in run.commands:
            does = action.summary[0].upper() + action.summary[1:]
            choices.append(offer(does, action.text, partial(carry.send, action=action)))
        if run.bars_a_new_one:
            choices.append(offer("Archive this run", "", overview.archive))
        if len(run.assistants) > 1:
            for name in run.assistants:
                choices.append(offer(f"Write commands for {name}", "assistant", partial(_use_assistant, name=name)))
    choices += [offer(f"Theme: {name}", "", partial(_use_theme, name=name)) for name in LOOKS]
    if chosen := await desk.pick("Commands", matching(choices), "type to narrow"):
        await desk.perform(chosen)


def _use_assistant(desk: Desk, name: str) -> None:
    desk.project.journal.put(ASSISTANT, name)
    desk.live.reread()


def _use_theme(desk: Desk, name: str) -> None:
    desk.host.theme = f"apm-{name}"
    desk.host.refresh_view()


async def init(desk: Desk) -> None:
    framework, start = next((workflow.name, workflow.start) for workflow in WORKFLOWS if workflow.start)
    choices = [
        Choice(Text(assistant.name), Text(assistant.command_files[0].path.partition("/{}")[0], desk.look.muted), name)
        for name, assistant in ASSISTANTS.items()
    ]
    if chosen := await desk.pick(f"Install the {framework} commands for which assistant?", choices):
        try:
            desk.say(start(desk.project.root, [chosen]))
        except KitError as error:
            raise CannotError(str(error)) from error
        desk.live.reread()


def suspend(desk: Desk) -> None:
    desk.host.action_suspend_process()


def leave(desk: Desk) -> None:
    desk.host.exit()
