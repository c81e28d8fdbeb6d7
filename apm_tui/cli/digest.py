"""`apm-tui digest`."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator

from apm_tui.cli.as_json import Json, base_json, flag_json, print_json
from apm_tui.cli.common import chosen_run
from apm_tui.cli.examining import engine_at, full_view
from apm_tui.cli.output import say
from apm_tui.evidence.own_run.flags import named
from apm_tui.model import WHOLE_RUN, FlagView, RunView, fields_of
from apm_tui.model.evidence import BASE_RUN, BaseRun, Failed
from apm_tui.model.standing import WORST_FIRST
from apm_tui.project.digest import TaskDigest, digest_of
from apm_tui.support.plain import count, inert_in_markdown, listed


def digest(options: Namespace) -> int:
    run = chosen_run(full_view(engine_at(options.path, run=options.run)).runs, options)
    tasks = digest_of(run)
    if options.json:
        print_json({"run": run.id, "title": run.title, "base": base_json(run), "tasks": list(map(_as_json, tasks))})
    else:
        say("\n".join(_as_markdown(run, tasks)))
    return 0


def _as_json(each: TaskDigest) -> Json:
    return fields_of(each.task, "id", "title", "state") | {
        "standing": each.standing,
        "evidence": each.evidence,
        "findings": each.findings,
        "issues": each.issues,
        "flags": list(map(flag_json, each.flags)),
        "accepted": list(map(flag_json, each.accepted)),
    }


def _flag(flag: FlagView) -> str:
    by_whom = "dismissed" if flag.dismissed else "the work was accepted"
    about = listed(flag.rule, "" if flag.urgent else by_whom, gap=", ")
    return listed(flag.message, f"“{flag.quote}”" if flag.quote else "", gap=": ") + f" ({about})"


def _trouble_on_base(run: RunView) -> str:
    """A run has not ended well while the base branch is red, whatever its tasks' standings."""
    if broken := next((flag for flag in run.flags if flag.rule == "base-broken"), None):
        return f"{broken.message}."
    base = run.base_run
    return f"Your check fails on {base.branch}: {named(base.failing)}." if base and base.failing else ""


def _state_of_base(run: RunView) -> str:
    answer = run.evidence_on(WHOLE_RUN).get(BASE_RUN)
    if isinstance(answer, BaseRun) and not answer.is_outdated:
        return f"Your check passes on {answer.branch} at {answer.commit}."
    if isinstance(answer, Failed):
        return f"There is {answer.reason}."
    return "The base branch has not been checked as it is now: apm-tui verify --base does that." if answer else ""


def _as_markdown(run: RunView, tasks: list[TaskDigest]) -> Iterator[str]:
    done, total = run.progress
    standings = Counter(each.standing for each in tasks)
    tally = ", ".join(f"{standings[name]} {name}" for name in reversed(WORST_FIRST) if standings[name])
    yield f"# {inert_in_markdown(run.title)}\n"
    if trouble := _trouble_on_base(run):
        yield f"**{inert_in_markdown(trouble)}**\n"
    yield listed(f"{done} of {count(total, 'task')} done", tally, gap="; claims of success: ") + ".\n"
    if not trouble and (base := _state_of_base(run)):
        yield f"{inert_in_markdown(base)}\n"
    yield "| Task | State | Standing | Evidence |\n|---|---|---|---|"
    for each in tasks:
        evidence = "; ".join([*dict.fromkeys(flag.rule for flag in (*each.flags, *each.accepted)), *each.evidence])
        cells = (f"{each.task.id} {each.task.title}", each.task.state, each.standing, evidence)
        yield f"| {' | '.join(map(inert_in_markdown, cells))} |"
    sections = {
        "Open flags": [(each, _flag(flag)) for each in tasks for flag in each.flags],
        "Important findings": [(each, item) for each in tasks for item in each.findings],
        "Open issues": [(each, item) for each in tasks for item in each.issues],
        "Accepted flags": [(each, _flag(flag)) for each in tasks for flag in each.accepted],
    }
    for title, items in sections.items():
        if items:
            yield f"\n## {title}\n"
            yield from (f"- **{inert_in_markdown(each.task.id)}** {inert_in_markdown(item)}" for each, item in items)
