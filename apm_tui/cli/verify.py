"""`apm-tui verify`."""

import os
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace

from apm_tui.cli.as_json import print_json
from apm_tui.cli.common import chosen_run, save_journal
from apm_tui.cli.examining import engine_at
from apm_tui.cli.output import CommandError, say, warn
from apm_tui.engine.engine import Engine
from apm_tui.evidence.jobs import Job
from apm_tui.evidence.own_run.accepting import NO_SANDBOX, accept_check, check_to_offer, set_known, with_command
from apm_tui.evidence.own_run.base_branch import check_base
from apm_tui.evidence.own_run.proving import prove_files
from apm_tui.evidence.own_run.running import check_task
from apm_tui.evidence.repository.task_code import base_branch
from apm_tui.journal.facts import CHECK, KNOWN_FAILURES, UNCONFIRMED_CHECK
from apm_tui.model import Run, Task
from apm_tui.model.proof import Check, NoVerdict, Proof
from apm_tui.support.git import GitError
from apm_tui.support.plain import listed
from apm_tui.support.secrets import mask

_TEST_SETS = ("broken", "fixed", "new", "still_failing", "gone", "flaky")
_MOST_NAMES = 20  # of one set, outside the JSON
_COPY_ADVICE = "if it passes in your checkout, the copy lacks something: see --carry, --setup and --in-place"


def verify(options: Namespace) -> int:
    engine = engine_at(options.path, run=options.run)
    run = chosen_run(engine.reading.runs, options)
    task = None if options.base else _task(run, options.task)
    check = _check(engine, options)
    try:
        if options.base:
            return _verify_base(engine, run, check, options)
        if task:
            outcome = check_task(engine.context, run, task, check, Job(), options.again)
        else:
            outcome = prove_files(engine.context, run, check, options.again)
        if options.accept_known and isinstance(outcome, Proof):
            set_known(engine.project.journal, outcome.still_failing, is_known=True)
        return _report(engine, run, task, outcome, options)
    except GitError as error:
        raise CommandError(f"no verdict: git says “{error}”", 2) from error
    finally:
        save_journal(engine.project)


def _task(run: Run, task_id: str | None) -> Task | None:
    if task_id:
        if not (named := [task for task in run.tasks if task.id == task_id]):
            raise CommandError(f"there is no task {task_id}", 2)
        return named[-1]
    awaiting_review = run.awaiting_review
    reported = [task for task in run.tasks if task.key in awaiting_review]
    if len(reported) > 1:
        raise CommandError(f"name one with --task: {', '.join(task.id for task in reported)} await review", 2)
    return next(iter(reported), None)


def _check(engine: Engine, options: Namespace) -> Check:
    """The check to run now. What the options say of it is remembered, but for --in-place."""
    journal = engine.project.journal
    accepted = journal.get(CHECK)
    given = (options.command or "").strip()
    if not (command := given or (accepted.command if accepted else journal.get(UNCONFIRMED_CHECK))):
        likely = check_to_offer(journal, engine.project.root, None) or "make test"
        raise CommandError(f"no check command is set; give yours once, such as: --command '{likely}'", 2)
    check = with_command(journal, command)
    if options.setup is not None:
        check = replace(check, setup=options.setup.strip())
    if options.carry is not None:
        check = replace(check, carried=tuple(_inside_project(path) for path in options.carry if path))
    if check != accepted and (given or accepted):
        accept_check(journal, check)
        journal.catch_up(0)
        if accepted is None and engine.project.settings.verify.auto:
            warn(f"each report is now checked with this command. {NO_SANDBOX}")
    return replace(check, in_place=True) if options.in_place else check


def _inside_project(path: str) -> str:
    normal = os.path.normpath(path)
    if os.path.isabs(normal) or normal.split("/")[0] in ("..", ".", ".git"):
        raise CommandError(f"--carry takes a path within the project, from its top, and not {path}", 2)
    return normal


def _report(engine: Engine, run: Run, task: Task | None, outcome: Proof | NoVerdict, options: Namespace) -> int:
    view = engine.examine().run(run.name) if task else None
    judgement = view.judgements.get(task.key) if view and task else None
    proof = outcome if isinstance(outcome, Proof) else None
    if options.json:
        body = {
            "task": task.id if task else "",
            "standing": judgement.standing if judgement else "",
            "because": judgement.because if judgement else "",
            "tests": {name: list(getattr(proof, name, ())) for name in _TEST_SETS},
            "failures": dict(proof.failures) if proof else {},
            "unnoticed": [place.label for place in proof.unnoticed] if proof else [],
            "no_verdict": outcome.reason if isinstance(outcome, NoVerdict) else "",
        }
        print_json(body)
    else:
        say("\n".join([*outcome.output, *(_findings(proof) if proof else ())]), engine.project.settings.ascii)
    if isinstance(outcome, NoVerdict):
        raise CommandError(listed(f"no verdict: {outcome.reason}", _COPY_ADVICE if outcome.output else "", gap="; "), 2)
    known = engine.project.journal.get(KNOWN_FAILURES) or ()
    old_failures = [name for name in outcome.still_failing if name not in known]
    if old_failures and not outcome.in_place:
        warn(f"it fails on the base too; --accept-known accepts that for the project, or {_COPY_ADVICE}")
    has_failed = bool(outcome.newly_failing or old_failures)
    result = f"{outcome.command} {'failed' if has_failed else 'passed'}"
    if task is None:
        warn(f"{result}; no task awaits review, so nothing was recorded")
    else:
        standing = listed(f"it is {judgement.standing}", judgement.because, gap=": ") if judgement else ""
        warn(listed(result, f"recorded for task {task.id}", standing, gap="; "))
    return int(has_failed)


def _findings(proof: Proof) -> Iterator[str]:
    yield ""
    for kind in _TEST_SETS:
        names = sorted(getattr(proof, kind), key=lambda name: name not in proof.failures)
        for name in names[:_MOST_NAMES]:
            yield f"{kind.replace('_', ' '):<14} {listed(name, proof.failures.get(name, ''), gap='  ')}"
        if names[_MOST_NAMES:]:
            yield f"{'':<14} and {len(names) - _MOST_NAMES} more"
    yield from (f"{'not noticed':<14} {place.label}" for place in proof.unnoticed)


def _verify_base(engine: Engine, run: Run, check: Check, options: Namespace) -> int:
    if (base := base_branch(engine.context, run)) is None:
        raise CommandError("no verdict: there is no base branch here", 2)
    journal = engine.project.journal
    record = check_base(engine.context, run, base, check, Job(), options.again)
    failures = {} if record.no_verdict else record.failures
    if options.accept_known:
        set_known(journal, failures, is_known=True)
    broken = [name for name in failures if name in record.broken]
    if options.json:
        tests: dict[str, list[str]] = {name: [] for name in _TEST_SETS}
        tests["broken"] = broken
        tests["still_failing"] = [name for name in failures if name not in broken]
        about = {"base": base.name, "commit": base.tip, "broken_by": record.broken_by if broken else ""}
        no_verdict = record.no_verdict.reason if record.no_verdict else ""
        body = {"task": "", "standing": "", "tests": tests, "unnoticed": [], "failures": dict(failures)}
        print_json(body | about | {"no_verdict": no_verdict})
    else:
        lines = (f"{'broken' if name in broken else 'failing':<8} {name}  {why}" for name, why in failures.items())
        say("\n".join(record.no_verdict.output if record.no_verdict else lines))
    if record.no_verdict:
        raise CommandError(f"no verdict on {base.name}: {record.no_verdict.reason}", 2)
    has_failed = bool(failures.keys() - set(journal.get(KNOWN_FAILURES) or ()))
    since = f" since {record.broken_by}" if has_failed and broken else ""
    warn(f"{mask(check.command)} {'fails' if has_failed else 'passes'} on {base.name}{since}")
    return int(has_failed)
