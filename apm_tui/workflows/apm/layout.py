"""Where APM keeps its runs."""

from pathlib import Path

from apm_tui.documents.files import Files
from apm_tui.workflows.protocol import Watch

OWN_KIT = "apm-tui/kit"  # as the repository in metadata.json
ARCHIVING = ".apm/archives/.archiving.json"  # exists from an archive's first step to its last


def version_in(files: Files, folder: str | None) -> str | None:
    if files.child(folder, "plan.md") or files.child(folder, "tracker.md"):
        return "1"
    if files.child(folder, "Implementation_Plan.md") or files.child(folder, "Memory", "Memory_Root.md"):
        return "0.5"
    return None


def run_folders(files: Files) -> dict[str, str]:
    """Each with its version."""
    folders = [".apm", *files.folders(files.child(".apm", "archives"))]
    return {folder: version for folder in folders if (version := version_in(files, folder))}


def watched(files: Files) -> list[Watch]:
    # Never all of .apm/: worktrees/ holds whole checkouts, and an archive may hold a worktrees/.
    deep = [files.child(".apm", name) for name in ("bus", "memory")]
    return [Watch(".apm", False), Watch(".apm/archives", False), *(Watch(path, True) for path in deep if path)]


def home_of(folder: Path) -> Path:
    """A task's worktree may hold a checked-in copy of .apm/; the live one is above it."""
    folder = Path(str(folder).partition("/.apm/worktrees/")[0])
    return folder.parent if folder.name == ".apm" else folder
