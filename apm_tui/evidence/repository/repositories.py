"""The git repositories of a run, as they stand at one moment."""

import os
import re
from functools import cached_property
from pathlib import Path

from apm_tui.model import Run
from apm_tui.support.git import Git

USUAL_BASES = ("main", "master", "develop")
_LOCAL, _REMOTE = "refs/heads/", "refs/remotes/"


class RepositoryState:
    """One repository. Each question is put to git once, so make a new one to see a change."""

    def __init__(self, git: Git, name: str, stated_base: str) -> None:
        self.git, self.folder = git, git.folder
        self.name = name  # its path from the project
        self.stated_base = stated_base  # the base branch by the tracker, if that names one
        self.refs = git.refs()
        self.head = self.refs.get("HEAD", "")
        self.branches = {
            ref.removeprefix(_LOCAL): commit for ref, commit in self.refs.items() if ref.startswith(_LOCAL)
        }

    @cached_property
    def base_name(self) -> str:
        """The base branch. Empty if there is none by a stated or a usual name."""
        return next((name for name in (self.stated_base, *USUAL_BASES) if name and self._tips_of(name)), "")

    @cached_property
    def base_tips(self) -> list[str]:
        """The commits of the base branch's local and remote refs, the local one first."""
        return self._tips_of(self.base_name)

    @cached_property
    def checkouts(self) -> dict[str, Path]:
        """By branch, where it is checked out."""
        return self.git.checkouts()

    @cached_property
    def current_branch(self) -> str:
        return (self.git.ask_or_none("symbolic-ref", "-q", "HEAD") or "").removeprefix(_LOCAL)

    @cached_property
    def is_shallow(self) -> bool:
        return self.git.is_shallow

    def has_commit(self, name: str) -> bool:
        """Whether this repository or a submodule has the commit, or may: a submodule may not have been fetched."""
        return bool(self.git.commits_among([name])) or any(
            not (folder / ".git").exists() or Git(folder).commits_among([name]) for folder in self._submodules
        )

    def is_in_history(self, commit: str) -> bool:
        """Whether the commit is HEAD or one of its ancestors."""
        if not commit or not self.head:
            return False
        return commit == self.head or bool(self.git.commits_among([commit]) and self.git.is_ancestor(commit, self.head))

    def branch_named_in(self, text: str) -> str:
        """A branch that the text calls one, other than a base branch."""
        names = (name for name in self.branches if name in text and name not in (self.stated_base, *USUAL_BASES))
        return next((name for name in names if re.search(rf"(?i)branch\W{{1,6}}{re.escape(name)}(?![\w/-])", text)), "")

    @cached_property
    def _submodules(self) -> list[Path]:
        entries = self.git.lines("ls-files", "-z", "--stage")
        return [self.folder / entry.partition("\t")[2] for entry in entries if entry.startswith("160000")]

    def _tips_of(self, branch: str) -> list[str]:
        remote = (commit for ref, commit in self.refs.items() if ref.startswith(_REMOTE) and _name_of(ref) == branch)
        return list(dict.fromkeys(filter(None, [self.branches.get(branch), *remote])))


def _name_of(remote_ref: str) -> str:
    return remote_ref.removeprefix(_REMOTE).partition("/")[2]


def repository_folders(root: Path, run: Run) -> dict[Path, str]:
    """The project and those of the tracker's repositories that lie in it, each with its stated base branch."""
    folders = {root: next((repository.base for repository in run.repositories), "")}
    for repository in run.repositories:
        folder = Path(os.path.realpath(root / repository.name.strip("/ ")))
        if folder.is_relative_to(root) and os.path.exists(folder / ".git"):
            folders[folder] = repository.base
    return folders


def repositories_of(root: Path, run: Run) -> list[RepositoryState]:
    """The run's repositories; none where the project has no git. Raises GitError."""
    gits = ((Git(folder), base) for folder, base in repository_folders(root, run).items())
    return [RepositoryState(git, str(git.folder.relative_to(root)), base) for git, base in gits if git.top]
