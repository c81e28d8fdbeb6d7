"""Where a checkout lies in its repository, and the few settings that decide what its files are."""

import os
from dataclasses import dataclass
from pathlib import Path

from apm_tui.proof.git_commands import SnapshotError, as_text, run_git, split_at_nul

_FILE_SETTINGS = r"^core\.(excludesfile|attributesfile|autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode)$"


@dataclass(frozen=True)
class SourceRepository:
    """One work tree of the user's. We only ever read it."""

    top: Path
    git_folder: Path | None = None  # None for a plain folder
    common_folder: Path | None = None  # differs from `git_folder` in a linked worktree
    object_format: str = "sha1"
    settings: tuple[str, ...] = ()  # as `git -c` takes them

    @property
    def main_top(self) -> Path:
        """The top of the main checkout, which a linked worktree was made from."""
        is_linked = self.common_folder != self.git_folder
        if is_linked and self.common_folder and self.common_folder.name == ".git":
            return self.common_folder.parent
        return self.top

    def all_tops(self) -> list[Path]:
        """The tops of this work tree, of the main checkout, and of every linked worktree."""
        pointers = self.common_folder.glob("worktrees/*/gitdir") if self.common_folder else ()
        linked = ((pointer.parent / as_text(pointer.read_bytes())).resolve().parent for pointer in pointers)
        return list(dict.fromkeys([self.top, self.main_top, *linked]))

    def object_folders(self) -> list[Path]:
        """The repository's own, and those of its submodules at any depth."""
        if not self.git_folder or not self.common_folder:
            return []
        found = [self.common_folder / "objects"]
        for owner in dict.fromkeys([self.common_folder, self.git_folder]):
            for folder, folders, files in os.walk(owner / "modules"):
                if "HEAD" in files and "objects" in folders:
                    found.append(Path(folder, "objects"))
                    folders[:] = [name for name in folders if name == "modules"]
        return found

    def resolve(self, name: str) -> str:
        """The id of a commit or tree. Empty if there is none by that name, as for HEAD before the first commit."""
        if not self.git_folder:
            return ""
        return as_text(run_git(self.top, "rev-parse", "-q", "--verify", "--end-of-options", name, allowed=(0, 1)))


def repository_of(checkout: Path) -> SourceRepository:
    """A folder that git does not know, or that its repository ignores, is a plain folder."""
    checkout = checkout.resolve()
    if not checkout.is_dir():
        raise SnapshotError(f"{checkout} is not a folder")
    if not any(_has_git(folder) for folder in (checkout, *checkout.parents)):
        return SourceRepository(checkout)
    asked = ("--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--show-object-format")
    answers = as_text(run_git(checkout, "rev-parse", *asked)).split("\n")
    if len(answers) != len(asked):
        raise SnapshotError("the project's path holds a line break")
    top, git_folder, common_folder, object_format = answers
    if Path(top) != checkout and run_git(checkout, "check-ignore", ".", allowed=(0, 1)):
        return SourceRepository(checkout)
    settings = split_at_nul(run_git(checkout, "config", "-z", "--get-regexp", _FILE_SETTINGS, allowed=(0, 1)))
    return SourceRepository(
        Path(top),
        Path(git_folder).resolve(),
        (checkout / common_folder).resolve(),
        object_format,
        tuple(setting.replace("\n", "=", 1) for setting in settings),
    )


def _has_git(folder: Path) -> bool:
    return (folder / ".git").is_file() or (folder / ".git/HEAD").exists()
