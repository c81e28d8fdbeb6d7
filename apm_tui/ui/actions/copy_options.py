"""What the check's copies get, for a check that works in the checkout and not in a copy."""

from dataclasses import replace

from rich.text import Text

from apm_tui.evidence.own_run.accepting import accept_check
from apm_tui.journal.facts import CHECK
from apm_tui.model.proof import Check
from apm_tui.proof.copies.candidates import ignored_candidates, may_hold_secrets
from apm_tui.support.plain import listed
from apm_tui.ui.actions import check as check_actions
from apm_tui.ui.actions.context import ActionContext, CannotError
from apm_tui.ui.screens.dialogs import Ask, Choice
from apm_tui.ui.screens.note import Note
from apm_tui.ui.widgets.text_view import paragraphs


async def choose_options(context: ActionContext) -> None:
    journal = context.project.journal
    if (check := journal.get(CHECK)) is None:
        raise CannotError(f"No check is accepted yet; {context.key('set_check')} sets one")
    body = paragraphs(
        "A copy has the task's files and the installed dependencies, but no other file that git ignores.",
        listed("It also gets", ", ".join(check.carried), gap=": ") if check.carried else "",
        f"Set-up command: {check.setup}" if check.setup else "",
    )
    where = "run in a copy again" if check.in_place else "run in the checkout instead"
    answers = {"f": "carry an ignored file", "s": "a set-up command", "p": where}
    changed: Check | None = None
    match await context.ask(Ask("If your check only works in the checkout", body, answers)):
        case "f":
            changed = await _with_other_files(context, check)
        case "s":
            about = "It runs in each copy before the check, such as: npm run build."
            setup = await context.ask(Note("Set-up command", about, check.setup, "save"))
            changed = None if setup is None else replace(check, setup=setup)
        case "p":
            changed = replace(check, in_place=not check.in_place)
    if changed:
        accept_check(journal, changed)
        await check_actions.start_check(context, check_actions.task_in_view(context), changed)


async def _with_other_files(context: ActionContext, check: Check) -> Check | None:
    try:
        candidates = await context.off_thread(lambda: ignored_candidates(context.project.root))
    except OSError as error:
        raise CannotError(f"The ignored files cannot be listed: {error}") from error
    if not (paths := list(dict.fromkeys([*check.carried, *candidates]))):
        raise CannotError("Git ignores no file here that a check might need")

    def remark(path: str) -> Text:
        if path in check.carried:
            return Text("carried; enter drops it", context.look.muted)
        return Text("may hold secrets" if may_hold_secrets(path) else "", context.look.warn)

    if not (
        path := await context.pick("Carry into each copy", [Choice(Text(each), remark(each), each) for each in paths])
    ):
        return None
    return replace(check, carried=tuple(sorted({*check.carried} ^ {path})))
