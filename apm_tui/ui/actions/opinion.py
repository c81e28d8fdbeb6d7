"""Asking the user's model for a second opinion."""

from apm_tui.evidence.opinion.asking import NoOpinionError, ask_in_background, call_for, is_answered
from apm_tui.evidence.opinion.change import change_to_show
from apm_tui.evidence.opinion.facts import OPINION, TOLD_OF, Case, disclosure_of
from apm_tui.evidence.opinion.prompt import instructions, project_texts
from apm_tui.model import Log
from apm_tui.ui.actions.context import ActionContext, CannotError
from apm_tui.ui.widgets.text_view import Preface, paragraphs


def claims_in_view(context: ActionContext) -> list[Log]:
    return [log for log in context.board.reader.subject.logs if log.claim == "success" and not log.superseded]


def _disclosure(command: str, case: Case, patch: str, muted: str) -> Preface:
    own_text = "\n".join(project_texts(case, patch).values())[:20_000]
    what = "this text of your project, with the task's diff" if patch else "this text of your project"
    return [
        *paragraphs(f"This runs, in an empty folder: {command}", f"It gets {what}:", style="bold"),
        *paragraphs(*own_text.split("\n"), style=muted),
        *paragraphs("And these instructions:", style="bold"),
        *paragraphs(*(" ".join(part.split()) for part in instructions(bool(patch)).split("\n\n")), style=muted),
    ]


async def second_opinion(context: ActionContext) -> None:
    """Pressed again while the model is at work, it cancels."""
    project, settings = context.project, context.project.settings.opinion
    journal, jobs = project.journal, context.engine.jobs
    try:
        call = call_for(settings)
    except NoOpinionError as error:
        raise CannotError(f"No second opinion: {error}") from error
    cases = [Case.of(log, context.run.task(log.task_key), settings) for log in claims_in_view(context)]
    if under_way := [case for case in cases if jobs.get(case.job_name)]:
        for case in under_way:
            jobs.cancel(case.job_name)
        context.say("Cancelled")
        return
    run, source_context = context.run, context.engine.context
    changes = await context.off_thread(
        lambda: {case.key: change_to_show(source_context, run, case.task) for case in cases}
    )
    cases = [case for case in cases if not is_answered(journal.get(OPINION, item=case.key), changes[case.key])]
    if not cases:
        raise CannotError(f"{settings.name} has been asked about this log; its answer is in the review")
    if journal.get(TOLD_OF) != disclosure_of(settings):
        body = _disclosure(str(call), cases[0], changes[cases[0].key].patch, context.look.muted)
        if not await context.confirm(f"Ask {settings.name} for a second opinion?", body, "ask"):
            return
        journal.put(TOLD_OF, disclosure_of(settings))
    for case in cases:
        ask_in_background(source_context, run, case)
    context.say(f"Asking {settings.name}; {context.key('opinion')} cancels")


def announce_automatic_opinions(context: ActionContext) -> None:
    """The setting is the user's consent, so this only tells."""
    settings, journal = context.project.settings.opinion, context.project.journal
    try:
        call = call_for(settings)
    except NoOpinionError as error:
        context.say(f"No second opinion: {error}", is_trouble=True)
        return
    if journal.get(TOLD_OF) != disclosure_of(settings):
        what = "the task's plan and its diff" if settings.diff else "the plan's criteria"
        context.say(f"Each new report's log, with {what}, will be given to: {call}", seconds=60)
        journal.put(TOLD_OF, disclosure_of(settings))
