"""A task's diff as a model gets it: masked, bounded, and without what programs wrote."""

from typing import NamedTuple

from apm_tui.evidence.own_run.facts import PROOF
from apm_tui.evidence.protocol import SourceContext
from apm_tui.evidence.repository.change import TreeDiff
from apm_tui.evidence.repository.patches import file_patch
from apm_tui.evidence.repository.task_code import CodeNotFoundError, locate_code
from apm_tui.model import Run, Task
from apm_tui.model.changes import Changes
from apm_tui.proof.snapshots import Snapshots
from apm_tui.support import limits
from apm_tui.support.file_kinds import is_code, is_test
from apm_tui.support.plain import count

_MOST_FILES = 50


class ShownChange(NamedTuple):
    patch: str = ""
    tree: str = ""
    proved_tree: str = ""  # the code that our own run has last judged
    unread: str = ""  # what was left out, and why


def change_to_show(context: SourceContext, run: Run, task: Task | None) -> ShownChange:
    if task is None or not context.settings.opinion.diff:
        return ShownChange()
    proof = context.journal.get(PROOF, run.key, task.key)
    proved_tree = proof.tree if proof else ""
    try:
        code = locate_code(context, run, task)
        if not code.base_tree:
            return ShownChange(proved_tree=proved_tree, unread="the diff, since the task's base is not known")
        git = Snapshots(context.journal.lock_path("snapshots"), code.checkout).git
        paths = [file.path for file in TreeDiff(git, code.base_tree, code.tree).files()]
        changes = Changes(
            checkout=str(code.checkout), folder=str(git.folder), base_tree=code.base_tree, tree=code.tree, files=()
        )
        patch, left_out = _patch(changes, paths)
    except (CodeNotFoundError, OSError) as error:
        return ShownChange(proved_tree=proved_tree, unread=f"the diff: {error}")
    unread = f"{count(left_out, 'file')} of the diff, as binary or too large" if left_out else ""
    return ShownChange(patch, code.tree, proved_tree, unread)


def _patch(changes: Changes, paths: list[str]) -> tuple[str, int]:
    """The patches that fit, and how many files were left out. The product's own code goes first."""
    paths = sorted(paths, key=lambda path: (not is_code(path), is_test(path)))
    parts, room = [], limits.OPINION_DIFF_CHARACTERS
    for path in paths[:_MOST_FILES]:
        patch = file_patch(changes, path)
        if not patch.omitted and len(patch.text) <= room:
            parts.append(patch.text)
            room -= len(patch.text)
    return "".join(parts), len(paths) - len(parts)
