"""The user's own check, and the second opinion of their model."""

from apm_tui.evidence.opinion.facts import OPINION, TOLD_OF, Case
from apm_tui.journal.facts import CHECK_COMMAND
from apm_tui.model import Log, Task
from apm_tui.ui.actions.desk import CannotError, Desk
from apm_tui.ui.widgets.text_view import Preface, paragraphs


async def set_check(desk: Desk) -> str:
    from apm_tui.evidence.verification.suggesting import suggested_check
    from apm_tui.ui.screens.note import Note

    journal = desk.project.journal
    about = "Your own command, such as: make test. It is kept with your data, not in the project."
    known = journal.get(CHECK_COMMAND) or ""
    if suggestion := "" if known else suggested_check(desk.project.root):
        about = "Suggested by the project's files. Enter accepts it; typing replaces it."
    command = await desk.ask(Note("Check command", about, known or suggestion, "save", is_selected=bool(suggestion)))
    if command is not None:
        journal.put(CHECK_COMMAND, command or None)
    return command or ""


async def rerun(desk: Desk) -> None:
    from apm_tui.evidence.verification.facts import errand_of
    from apm_tui.evidence.verification.running import Verification
    from apm_tui.ui.screens.rerun import RerunScreen

    run, project, task = desk.run, desk.project, _task_in_view(desk)
    if task and project.surroundings.errands.is_under_way(errand := errand_of(run, task)):
        if await desk.confirm(
            "The check is running", paragraphs(f"It runs for {task.id}, behind the screen."), "stop it"
        ):
            project.surroundings.errands.cancel(errand)
    elif command := project.journal.get(CHECK_COMMAND) or await set_check(desk):
        await desk.ask(RerunScreen(Verification(project.surroundings, run, task, command)))


def _task_in_view(desk: Desk) -> Task | None:
    """Of a batch, the first that is not backed yet."""
    subject = desk.board.reader.subject
    tasks = sorted(subject.reviewed, key=lambda task: desk.run.standings.get(task.key) == "backed")
    return subject.task or next(iter(tasks), None)


def claims_in_view(desk: Desk) -> list[Log]:
    return [log for log in desk.board.reader.subject.logs if log.claim == "success" and not log.superseded]


def _disclosure(command: str, case: Case, muted: str) -> Preface:
    from apm_tui.evidence.opinion.prompt import instructions

    own_text = f"{case.criteria}\n{case.log.words}"[:20_000]
    return [
        *paragraphs(f"This runs, in an empty folder: {command}", "It gets this text of your project:", style="bold"),
        *paragraphs(*own_text.split("\n"), style=muted),
        *paragraphs("And these instructions:", style="bold"),
        *paragraphs(*(" ".join(part.split()) for part in instructions().split("\n\n")), style=muted),
    ]


async def second_opinion(desk: Desk) -> None:
    """Pressed again while the model is at work, it cancels."""
    from apm_tui.evidence.opinion.asking import NoOpinionError, ask_in_background, call_for

    project, settings = desk.project, desk.project.settings.opinion
    journal, errands = project.journal, project.surroundings.errands
    try:
        call = call_for(settings)
    except NoOpinionError as error:
        raise CannotError(f"No second opinion: {error}") from error
    cases = [Case.of(log, desk.run.task(log.task_key), settings) for log in claims_in_view(desk)]
    if under_way := [case for case in cases if errands.is_under_way(case.errand)]:
        for case in under_way:
            errands.cancel(case.errand)
        desk.say("Cancelled")
        return
    cases = [case for case in cases if (known := journal.get(OPINION, item=case.key)) is None or known.fault]
    if not cases:
        raise CannotError(f"{settings.name} has been asked about this log; its answer is in the review")
    if journal.get(TOLD_OF) != settings.identity:
        body = _disclosure(str(call), cases[0], desk.look.muted)
        if not await desk.confirm(f"Ask {settings.name} for a second opinion?", body, "ask"):
            return
        journal.put(TOLD_OF, settings.identity)
    for case in cases:
        ask_in_background(project.surroundings, case)
    desk.say(f"Asking {settings.name}; {desk.key('opinion')} cancels")


def announce_automatic_opinions(desk: Desk) -> None:
    """The setting is the user's consent, so this only tells."""
    from apm_tui.evidence.opinion.asking import NoOpinionError, call_for

    settings, journal = desk.project.settings.opinion, desk.project.journal
    try:
        call = call_for(settings)
    except NoOpinionError as error:
        desk.say(f"No second opinion: {error}", is_trouble=True)
        return
    if journal.get(TOLD_OF) != settings.identity:
        desk.say(f"Each new report's log, with the plan's criteria, will be given to: {call}", seconds=60)
        journal.put(TOLD_OF, settings.identity)
