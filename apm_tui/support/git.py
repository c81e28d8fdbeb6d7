"""Read-only git that runs none of a repository's own programs and takes none of its locks.

No command here may compare a work tree's files, which would run the repository's clean filters. `proof.snapshots`
does that safely.
"""

import os
import tempfile
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import IO, Any

os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")  # or GitPython cannot be imported where git is not installed

import git

from apm_tui.support.limits import MEGABYTE
from apm_tui.support.plain import one_line
from apm_tui.support.secrets import mask

LARGEST_TEXT_BYTES = MEGABYTE  # git takes a larger file for binary, and so never loads it to compare it
SAFE_DIFF = ("--no-ext-diff", "--no-textconv", "--ignore-submodules=all", "-M")

_SECONDS = 30
_MEANS_NO = 1  # the exit status by which git answers a question with no
# Given with -c, since git before 2.31 ignores GIT_CONFIG_COUNT.
_SAFE_CONFIG = (
    "core.fsmonitor=",
    f"core.bigFileThreshold={LARGEST_TEXT_BYTES}",
    f"core.attributesFile={os.devnull}",
    "core.quotePath=false",
    "log.showSignature=false",
    "color.ui=false",
    "color.diff=false",
    "diff.noprefix=false",
    "diff.relative=false",
    "diff.suppressBlankEmpty=false",
)
# Lazy fetching would use the network in a partial clone.
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}


class GitError(OSError):
    """Git did not answer. The message is git's own reason."""

    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.status = status  # git's exit status; None if it could not be started


class Git:
    """Git in one working folder. Every method raises GitError where git fails."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._git: Any = git.Git(folder)

    def ask(self, *arguments: str) -> str:
        return os.fsdecode(self.ask_for_bytes(*arguments)).removesuffix("\n")

    def ask_or_none(self, *arguments: str) -> str | None:
        """The output of a command that says "there is none" by exit status 1, as `merge-base` does."""
        try:
            return self.ask(*arguments)
        except GitError as error:
            if error.status == _MEANS_NO:
                return None
            raise

    def holds(self, *arguments: str) -> bool:
        """The answer of a command that says yes by exit status 0 and no by 1, as `check-ignore` does."""
        return self.ask_or_none(*arguments) is not None

    def lines(self, *arguments: str, input_lines: Iterable[str] = ()) -> list[str]:
        """The output's lines that are not empty; with -z, its records."""
        output = os.fsdecode(self.ask_for_bytes(*arguments, input_lines=input_lines))
        return [line for line in output.split("\0" if "-z" in arguments else "\n") if line]

    def ask_for_bytes(self, *arguments: str, input_lines: Iterable[str] = ()) -> bytes:
        text = "".join(f"{line}\n" for line in input_lines)
        if not text:
            return self._run(arguments, None)
        with tempfile.TemporaryFile() as standard_input:
            standard_input.write(os.fsencode(text))
            standard_input.seek(0)
            return self._run(arguments, standard_input)

    def _run(self, arguments: Sequence[str], standard_input: IO[bytes] | None) -> bytes:
        # GitPython would run the command in our own folder instead.
        if not os.access(self.folder, os.X_OK):
            raise GitError(f"{self.folder} cannot be entered")
        options = [word for setting in _SAFE_CONFIG for word in ("-c", setting)]
        try:
            status, output, complaint = self._git.execute(
                ["git", *options, *arguments],
                istream=standard_input,
                env=_ENVIRONMENT,
                kill_after_timeout=_SECONDS,
                with_extended_output=True,
                with_exceptions=False,
                stdout_as_string=False,
                strip_newline_in_stdout=False,
            )
        except git.GitCommandNotFound as error:
            raise GitError("git is not installed") from error
        except (git.GitError, OSError, ValueError) as error:
            raise GitError(f"git cannot be started: {error}") from error
        if status < 0:
            raise GitError(f"{arguments[0]} was stopped, or took more than {_SECONDS} s", status)
        if status:
            reason = one_line(mask(complaint).replace("fatal: ", "").replace("error: ", ""), 200)
            raise GitError(reason or f"{arguments[0]} ended with exit status {status}", status)
        return bytes(output)

    @cached_property
    def top(self) -> Path | None:
        """The top of the work tree. None outside any repository, and where git is not installed."""
        try:
            return Path(self.ask("rev-parse", "--show-toplevel"))
        except GitError as error:
            is_absent = isinstance(error.__cause__, git.GitCommandNotFound)
            if is_absent or str(error).startswith("not a git repository (or any"):
                return None
            raise

    @cached_property
    def common_folder(self) -> Path | None:
        """The git folder that all of a repository's worktrees share."""
        return self.folder / self.ask("rev-parse", "--git-common-dir") if self.top else None

    @property
    def is_shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository") == "true"

    def refs(self) -> dict[str, str]:
        """The commit of HEAD and of each ref, by its full name. Empty before the first commit."""
        listed = self.ask_or_none("show-ref", "--head") or ""
        return {name: commit for commit, name in (line.split(" ", 1) for line in listed.split("\n") if line)}

    def commits_among(self, names: Sequence[str]) -> dict[str, str]:
        """By name, the full id of each of the names that is a commit here."""
        if not names:
            return {}
        answers = self.lines("cat-file", "--batch-check", input_lines=names)
        found = zip(names, map(str.split, answers), strict=True)
        return {name: words[0] for name, words in found if words[1] == "commit"}

    def parent_of(self, commit: str) -> str:
        """A commit's first parent. Empty for the first commit of a history."""
        return self.ask_or_none("rev-parse", "--verify", "-q", f"{commit}^") or ""

    def is_ancestor(self, commit: str, descendant: str) -> bool:
        return self.holds("merge-base", "--is-ancestor", commit, descendant)

    def worktrees(self) -> dict[Path, str]:
        """Each worktree's branch, which is empty where its HEAD is detached."""
        found: dict[Path, str] = {}
        for line in self.lines("worktree", "list", "--porcelain") if self.top else ():
            if line.startswith("worktree "):
                folder = Path(line.removeprefix("worktree "))
                found[folder] = ""
            elif line.startswith("branch refs/heads/"):
                found[folder] = line.removeprefix("branch refs/heads/")
        return found

    def checkouts(self) -> dict[str, Path]:
        """By branch, our own folder within the worktree that has it checked out. One that was deleted is left out."""
        inside = self.folder.resolve().relative_to(self.top) if self.top else Path()
        folders = {branch: folder / inside for folder, branch in self.worktrees().items() if branch}
        return {branch: folder for branch, folder in folders.items() if folder.is_dir()}

    def worktree_of(self, branch: str) -> Path | None:
        return self.checkouts().get(branch)
