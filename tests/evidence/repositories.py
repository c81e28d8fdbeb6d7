"""Asks the repository source about a task of a test's project."""

import os
import shutil

from apm_tui.engine.engine import Engine
from apm_tui.evidence.repository.patches import file_patch
from apm_tui.evidence.repository.task_code import locate_code
from apm_tui.proof.snapshots import Snapshots


def context_of(apm):
    return Engine(apm.project()).context


def review_of(apm, task="1.2"):
    return apm.run(git=True).evidence_on(task)["repository"]


def code_of(apm, task="1.2"):
    run = apm.run()
    return locate_code(context_of(apm), run, run.task(task))


def patch_of(apm, path, **options):
    return file_patch(review_of(apm).changes, path, **options)


def paths_of(apm, task="1.2"):
    """The files in which the task's code differs from its base; None if the base is unknown."""
    code = code_of(apm, task)
    if not code.base_tree:
        return None
    git = Snapshots(apm.project().journal.lock_path("snapshots"), code.checkout).git
    return git.lines("diff-tree", "-r", "--name-only", code.base_tree, code.tree)


def wrap_git(monkeypatch, folder, script):
    """Put a git on PATH that runs these shell lines first."""
    wrapper = folder / "bin/git"
    wrapper.parent.mkdir()
    wrapper.write_text(f'#!/bin/sh\n{script}\nexec {shutil.which("git")} "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{wrapper.parent}:{os.environ['PATH']}")


def count_git_calls(monkeypatch, folder):
    """A function that gives the number of git commands since it was last called."""
    calls = folder / "calls"
    wrap_git(monkeypatch, folder, f"echo >> {calls}")

    def since_last():
        number = len(calls.read_text()) if calls.exists() else 0
        calls.unlink(missing_ok=True)
        return number

    return since_last
