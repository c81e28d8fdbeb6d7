"""The wide view: all runs, what one has found, and ending it."""

from rich.text import Text

from apm_tui.model import RunView
from apm_tui.project.digest import TaskDigest, digest_of
from apm_tui.support.plain import listed, one_line
from apm_tui.ui.actions.context import ActionContext, CannotError
from apm_tui.ui.screens.dialogs import Choice, Pager, matching
from apm_tui.ui.widgets.base_branch import base_trouble
from apm_tui.ui.widgets.canvas import fitted, joined
from apm_tui.ui.widgets.entries import Entry
from apm_tui.ui.widgets.lists import age
from apm_tui.ui.widgets.look import Look
from apm_tui.ui.widgets.text_view import Preface, paragraphs
from apm_tui.workflows import WORKFLOWS
from apm_tui.workflows.protocol import KitError


async def switch_run(context: ActionContext) -> None:
    look, is_wide, runs = context.look, context.host.size.width >= 100, context.board.workspace.runs
    rows = [_columns(run, look, is_wide) for run in runs]
    widths = [max(cell.cell_len for cell in column) for column in zip(*rows, strict=True)]
    choices = []
    for run, cells in zip(runs, rows, strict=True):
        name = Text.assemble(run.title, ("" if run.title == run.id else f"  {run.id}", look.muted))
        left = joined(Text("●" if run is context.run else " ", look.accent), name)
        choices.append(Choice(left, joined(*map(fitted, cells, widths), gap="  " if is_wide else " "), run))
    if chosen := await context.pick("Runs", matching(choices), "type to narrow"):
        context.board.open_run(context.board.workspace.run(chosen.name) or context.run)


def _columns(run: RunView, look: Look, is_wide: bool) -> list[Text]:
    progress = look.progress(*run.progress, 8 if is_wide else 0)
    turn = _turn(run, look)
    turn.truncate(20 if is_wide else 13, overflow="ellipsis")
    columns = [look.badge(run.flags), progress, turn]
    return (
        [*columns, Text(run.words.framework, look.muted), Text(age(run.modified), look.muted)] if is_wide else columns
    )


def _turn(run: RunView, look: Look) -> Text:
    if base_trouble(run) and not run.archived:
        return Text("base is red", f"bold {look.bad}")
    if action := next((action for action in run.actions if action.pending), None):
        return Text(f"▶ {action.turn}", look.accent)
    if run.archived or run.finished:
        return Text("archived" if run.archived else "finished", look.muted)
    working = [*(action.chat for action in run.actions), *(task.agent for task in run.tasks if task.state == "active")]
    return Text(f"with {working[0]}" if working else run.status or "idle", look.muted)


async def findings(context: ActionContext) -> None:
    run, look = context.run, context.look
    rows = Preface()
    for each in await context.off_thread(lambda: digest_of(run)):
        if entries := _entries(each, look):
            title = Text(f"{each.task.id} {each.task.title}", "bold")
            standing = look.standing(run.standing_of_task(each.task.key))
            rows += [Entry(Text(), title, each.task.key, standing, most_rows=1, is_heading=bool(rows)), *entries]
    if not rows:
        raise CannotError("No log has findings or open issues, and no flag was accepted")
    if key := await context.ask(Pager("Findings: ✦ important  ! open issue  ⚐ accepted flag", preface=rows)):
        context.board.select_task(str(key), reading=True)


def _entries(each: TaskDigest, look: Look) -> list[Entry]:
    accepted = [listed(flag.message, one_line(flag.quote, 160), gap=": ") for flag in each.accepted]
    kinds = (("✦", look.warn, each.findings), ("!", look.warn, each.issues), ("⚐", look.muted, accepted))
    return [
        Entry(Text(f"  {sign} ", style), Text(item), each.task.key, most_rows=4)
        for sign, style, items in kinds
        for item in items
    ]


async def archive(context: ActionContext) -> None:
    plan_end = next(workflow.plan_end for workflow in WORKFLOWS if workflow.plan_end)
    try:
        ending = await context.off_thread(lambda: plan_end(context.project.root))
        if await context.confirm("Archive this run?", paragraphs(*ending.description), "archive"):
            context.say(await context.off_thread(ending.carry_out))
    except KitError as error:
        raise CannotError(f"Not archived: {error}") from error
    context.engine.follower.reread()
