"""The commits on a task's branch."""

from collections.abc import Sequence
from dataclasses import dataclass

from apm_tui.support.git import SAFE_DIFF, Git
from apm_tui.support.plain import printable

_MOST_COMMITS = 200
USUAL_BASES = ("main", "master", "develop")


@dataclass(frozen=True)
class Work:
    """The commits of a task, oldest first, in the repository that has them."""

    git: Git
    commits: tuple[str, ...]
    branch_exists: bool
    fork: str = ""  # where it leaves the base branch, while it is not merged

    def diff(self, left_out: Sequence[str]) -> str:
        if not self.commits:
            return ""
        # Commit by commit, so that merges from the base do not count as this task's work.
        shown = ("show", *SAFE_DIFF, "--format=commit %h %s", "--end-of-options", *self.commits)
        return printable(self.git.ask(*shown, *_anywhere_but(left_out)) or "")


def _anywhere_but(paths: Sequence[str]) -> list[str]:
    return ["--", ":/", *(f":(exclude,literal){path}" for path in paths)]


def base_tip(refs: dict[str, str], base: str) -> str:
    return next((refs[ref] for name in (base, *USUAL_BASES) if (ref := f"refs/heads/{name}") in refs), "")


def work_on(
    git: Git, refs: dict[str, str], branch: str, base: str, remembered: tuple[str, ...], left_out: Sequence[str]
) -> Work:
    tip = refs.get(f"refs/heads/{branch}")
    if tip is None:
        return Work(git, remembered if remembered and git.has_commit(remembered[-1]) else (), False)
    others = [commit for ref, commit in refs.items() if ref.startswith("refs/heads/") and ref != f"refs/heads/{branch}"]
    bases = [found] if (found := base_tip(refs, base)) else others
    limit = f"--max-count={_MOST_COMMITS}"
    ahead = git.lines("rev-list", "--no-merges", "--reverse", limit, tip, "--not", *bases, *_anywhere_but(left_out))
    if ahead:
        return Work(git, tuple(ahead), True, git.ask("merge-base", tip, *bases) or "")
    if remembered or tip not in (git.ask("merge-base", tip, *bases), *bases):
        return Work(git, remembered, True)
    entries = git.lines("log", "-g", limit, "--format=%H %gs", f"refs/heads/{branch}", "--")  # merged, but not deleted
    made_here = (entry.partition(" ") for entry in reversed(entries))
    return Work(git, tuple(commit for commit, _, how in made_here if how.startswith("commit")), True)
