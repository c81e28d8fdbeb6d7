"""How this project's settings and jobs reach `proof.prove`."""

import time
from dataclasses import replace
from pathlib import Path

from apm_tui.evidence.jobs import Job
from apm_tui.evidence.protocol import SourceContext
from apm_tui.model import Run
from apm_tui.model.proof import Check, NoVerdict, Proof
from apm_tui.proof.request import Progress, Request
from apm_tui.proof.snapshots import Snapshots


def request_for(context: SourceContext, run: Run, checkout: Path, tree: str, base_tree: str, check: Check) -> Request:
    return Request(
        checkout=checkout,
        tree=tree,
        base_tree=base_tree,
        check=check,
        timeout_s=context.settings.verify.timeout_s,
        store=context.journal.lock_path("snapshots"),
        left_out=run.bookkeeping,
        disk_limit_mb=context.settings.verify.disk_mb,
    )


def prove_as_job(request: Request, job: Job) -> Proof | NoVerdict:
    from apm_tui.proof.prove import prove  # the copies and test runners are loaded with the first check

    def show(progress: Progress) -> None:
        job.move_on(progress.step, progress.lines)

    return prove(request, job.cancelled, show)


def prove_files(context: SourceContext, run: Run, check: Check, afresh: bool) -> Proof | NoVerdict:
    """Run the check on the project's files as they are, for no task."""
    try:
        tree = Snapshots(context.journal.lock_path("snapshots"), context.root).of_files(run.bookkeeping)
    except OSError as error:
        return NoVerdict(reason=str(error), at=time.time())
    request = request_for(context, run, context.root, tree, "", check)
    return prove_as_job(replace(request, tries_without_change=False, afresh=afresh), Job())
