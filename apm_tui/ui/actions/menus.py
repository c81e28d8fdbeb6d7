"""Help, the command palette, and starting a run."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby

from rich.text import Text

from apm_tui.assistants import ASSISTANTS
from apm_tui.config.keymap import shown
from apm_tui.journal.facts import ASSISTANT
from apm_tui.model.standing import Standing
from apm_tui.ui.actions import carry, overview, why
from apm_tui.ui.actions.context import ActionContext, CannotError, Handler, KeyAction
from apm_tui.ui.screens.dialogs import Choice, Pager, matching
from apm_tui.ui.widgets.canvas import fitted, joined
from apm_tui.ui.widgets.look import GLYPHS, LOOKS
from apm_tui.ui.widgets.text_view import Preface, paragraphs
from apm_tui.workflows import WORKFLOWS
from apm_tui.workflows.protocol import KitError

_SIGNS = (
    "⚑ flag to look at  ⚐ note, or flag on accepted work  ✎ your comment  ✦ log with findings  2.1+ batch"
    "  (2.1) message that is not offered  2.1? one that needs a look"
)
_STANDINGS: dict[Standing, str] = {
    "contradicted": "An error flag is open, such as a test that the change breaks",
    "doubted": "A warning is open",
    "pending": "The evidence is still being gathered",
    "unproven": "Your check has no verdict on this code, or something was skipped; the review says why",
    "untested": "Your check passes, but would pass without the change too",
    "backed": "Your check passes on exactly this code, and a test notices when the change is taken away",
}


async def show_help(context: ActionContext, commands: Sequence[KeyAction]) -> None:
    look = context.look
    rows: Preface = []
    for group, members in groupby(commands, lambda command: command.group):
        rows += paragraphs(group, style="bold")
        for command in members:
            keys = " ".join(shown(context.board.keys[command.name])[:2])
            rows.append((Text(f"{keys:>10}  ", look.accent), Text(command.does)))
        rows.append((Text(), Text()))
    states = joined(*(look.glyph(state) + f"\xa0{state}" for state in GLYPHS), gap="  ")
    rows += [*paragraphs("Signs", style="bold"), (Text(), states), *paragraphs(_SIGNS, " ")]
    rows += paragraphs("How a claim of success stands", style="bold")
    rows += [(fitted(look.standing(word, is_headline=True), 16), Text(means)) for word, means in _STANDINGS.items()]
    await context.ask(Pager("Keys", preface=rows))


async def palette(context: ActionContext, commands: Sequence[KeyAction]) -> None:
    def offer(does: str, detail: str, handler: Handler) -> Choice:
        return Choice(Text(does), Text(detail, context.look.muted), KeyAction("", "", does, handler, why.never))

    choices = [
        Choice(Text(command.does), Text(context.key(command.name), context.look.muted), command)
        for command in commands
        if command.group != "Move" and command.name != "palette"
    ]
    if run := context.board.run:
        for action in run.commands:
            does = action.summary[0].upper() + action.summary[1:]
            choices.append(offer(does, action.text, partial(carry.send, action=action)))
        if run.bars_a_new_one:
            choices.append(offer("Archive this run", "", overview.archive))
        if len(run.assistants) > 1:
            for name in run.assistants:
                choices.append(offer(f"Write commands for {name}", "assistant", partial(_use_assistant, name=name)))
    choices += [offer(f"Theme: {name}", "", partial(_use_theme, name=name)) for name in LOOKS]
    if chosen := await context.pick("Commands", matching(choices), "type to narrow"):
        await context.perform(chosen)


def _use_assistant(context: ActionContext, name: str) -> None:
    context.project.journal.put(ASSISTANT, name)
    context.engine.follower.reread()


def _use_theme(context: ActionContext, name: str) -> None:
    context.host.theme = f"apm-{name}"
    context.refresh_view()
    context.board.redraw_all()


async def init(context: ActionContext) -> None:
    framework, start = next((workflow.name, workflow.start) for workflow in WORKFLOWS if workflow.start)
    choices = [
        Choice(
            Text(assistant.name), Text(assistant.command_files[0].path.partition("/{}")[0], context.look.muted), name
        )
        for name, assistant in ASSISTANTS.items()
    ]
    if chosen := await context.pick(f"Install the {framework} commands for which assistant?", choices):
        try:
            context.say(start(context.project.root, [chosen]))
        except KitError as error:
            raise CannotError(str(error)) from error
        context.engine.follower.reread()


def suspend(context: ActionContext) -> None:
    context.host.action_suspend_process()


def leave(context: ActionContext) -> None:
    context.host.exit()
