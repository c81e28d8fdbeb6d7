"""Accepting the user's check, running it by a key, and choosing what its copies get."""

from functools import partial

from apm_tui.evidence.jobs import Job
from apm_tui.evidence.own_run.accepting import (
    NO_SANDBOX,
    WAS_OFFERED,
    accept_check,
    check_to_offer,
    set_known,
    with_command,
)
from apm_tui.evidence.own_run.base_branch import base_job_name, check_base
from apm_tui.evidence.own_run.running import check_task, job_name
from apm_tui.evidence.repository.task_code import base_branch
from apm_tui.journal.facts import CHECK
from apm_tui.model import FlagView, Task
from apm_tui.model.evidence import OwnRun
from apm_tui.model.proof import Check
from apm_tui.support.git import GitError
from apm_tui.support.plain import count, one_line
from apm_tui.support.secrets import mask
from apm_tui.ui.actions.context import ActionContext, CannotError
from apm_tui.ui.screens.job_output import JobOutput
from apm_tui.ui.screens.note import Note
from apm_tui.ui.widgets.text_view import paragraphs


async def ask_for_check(context: ActionContext) -> Check | None:
    """Ask for the command, and return the check that is accepted afterwards."""
    journal = context.project.journal
    known = journal.get(CHECK)
    offered = "" if known else check_to_offer(journal, context.project.root, context.board.run)
    how = "Enter accepts this one; typing replaces it." if offered else "Your own command, such as: make test."
    about = f"{how} Each report is then checked with it. {NO_SANDBOX}"
    command = await context.ask(
        Note("Check command", about, known.command if known else offered, "accept", bool(offered))
    )
    if command is not None:
        accept_check(journal, with_command(journal, command) if command else None)
    journal.put(WAS_OFFERED, True)
    context.refresh_view()
    return journal.get(CHECK)


async def accept_offered(context: ActionContext) -> None:
    """The offer is on screen, with its command and its warning, so one key is enough."""
    if not (command := context.offered_check):
        await ask_for_check(context)
        return
    accept_check(context.project.journal, Check(command=command))
    context.refresh_view()
    context.say(
        f"Each report is now checked with {one_line(mask(command), 60)}; {context.key('set_check')} changes that"
    )


async def run_check(context: ActionContext) -> None:
    """Run it behind the screen, on the task in view or else on the base branch. Pressed again, it offers to stop."""
    run, task, jobs = context.run, task_in_view(context), context.engine.jobs
    name = job_name(run, task) if task else base_job_name(run)
    if jobs.get(name):
        body = paragraphs(f"It runs for {task.id if task else 'the base branch'}, behind the screen.")
        if await context.confirm("The check is running", body, "stop it"):
            jobs.cancel(name)
    elif check := context.project.journal.get(CHECK) or await ask_for_check(context):
        await start_check(context, task, check)


async def start_check(context: ActionContext, task: Task | None, check: Check) -> None:
    run, engine = context.run, context.engine
    if task:
        # A failure may have had a cause outside the code, such as a database that was down.
        own_run = run.evidence_on(task.key).of_type(OwnRun)
        afresh = bool(own_run and own_run.proof.failures and not own_run.is_outdated)
        job = engine.jobs.start(
            job_name(run, task), partial(check_task, engine.context, run, task, check, afresh=afresh)
        )
        context.refresh_view()
        context.say(f"Checking {task.id}; {context.key('rerun')} cancels")
        if task.key not in run.judgements:  # with no claim, no review shows how it goes
            await _watch(context, job, check)
        return
    try:
        base = await context.off_thread(lambda: base_branch(engine.context, run))
    except GitError as error:
        raise CannotError(f"Not checked: git says “{error}”") from error
    if base is None:
        raise CannotError("No task is in view, and there is no base branch to check")
    work = partial(check_base, engine.context, run, base, check, afresh=bool(run.base_run and run.base_run.failing))
    await _watch(context, engine.jobs.start(base_job_name(run), work), check)


async def show_running(context: ActionContext, task: Task) -> None:
    """Show the output of a task's check as it comes."""
    job, check = context.engine.jobs.get(job_name(context.run, task)), context.project.journal.get(CHECK)
    if job and check:
        await _watch(context, job, check)


def toggle_known(context: ActionContext, flag: FlagView) -> None:
    """Accept the failure of a flag's tests for the whole project, or take that back."""
    is_known = flag.rule != "known-failure"
    set_known(context.project.journal, flag.tests, is_known)
    context.refresh_view()
    failures = count(len(flag.tests), "failing test")
    context.say(f"Accepted {failures} as known, for the whole project" if is_known else f"{failures} no longer known")


async def _watch(context: ActionContext, job: Job, check: Check) -> None:
    # A key that is meant for the dashboard closes the output, and then does its own work.
    if action := await context.ask(JobOutput(mask(check.command), job)):
        await context.perform_by_name(action)


def task_in_view(context: ActionContext) -> Task | None:
    """Of a batch, the first that is not backed yet. A task that nobody has begun has no code to check."""
    subject = context.board.reader.subject
    tasks = sorted(subject.reviewed, key=lambda task: context.run.standing_of_task(task.key) == "backed")
    task = subject.task or next(iter(tasks), None)
    return task if task and task.state not in ("waiting", "ready") else None
