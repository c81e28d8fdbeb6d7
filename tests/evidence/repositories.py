"""Asks the repository source about a task of a test's project."""

from apm_tui.engine.engine import Engine
from apm_tui.evidence.repository.patches import file_patch
from apm_tui.evidence.repository.task_code import locate_code


def context_of(apm):
    return Engine(apm.project()).context


def review_of(apm, task="1.2"):
    return apm.run(git=True).evidence_on(task)["repository"]


def code_of(apm, task="1.2"):
    run = apm.run()
    return locate_code(context_of(apm), run, run.task(task))


def patch_of(apm, path, **options):
    return file_patch(review_of(apm).changes, path, **options)
