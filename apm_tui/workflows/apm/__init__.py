"""Agentic Project Management: v1 with its variants, v0.5, and archives of either."""

from apm_tui.documents.files import Files
from apm_tui.model import Run
from apm_tui.workflows.protocol import Options, Watch

LOOKS_FOR = ".apm/ with plan.md, tracker.md or Implementation_Plan.md (APM)"


def version_in(files: Files, folder: str | None) -> str | None:
    if files.child(folder, "plan.md") or files.child(folder, "tracker.md"):
        return "1"
    if files.child(folder, "Implementation_Plan.md") or files.child(folder, "Memory", "Memory_Root.md"):
        return "0.5"
    return None


def _run_folders(files: Files) -> dict[str, str]:
    folders = [".apm", *files.folders(files.child(".apm", "archives"))]
    return {folder: version for folder in folders if (version := version_in(files, folder))}


def detect(files: Files) -> bool:
    return bool(_run_folders(files))


def watched(files: Files) -> list[Watch]:
    # Never all of .apm/: worktrees/ holds whole checkouts, and an archive may hold a worktrees/.
    deep = [files.child(".apm", name) for name in ("bus", "memory")]
    return [Watch(".apm", False), Watch(".apm/archives", False), *(Watch(path, True) for path in deep if path)]


def read(files: Files, options: Options) -> list[Run]:
    from apm_tui.workflows.apm.installation import Installation, between_runs

    folders = _run_folders(files)
    runs = []
    for folder, version in folders.items():
        installation = Installation.read(files, folder, options)
        if version == "1":
            from apm_tui.workflows.apm.v1.run import read_run
        else:
            from apm_tui.workflows.apm.v05.run import read_run
        runs.append(read_run(files, installation, options))
    return [between_runs(files), *runs] if folders and ".apm" not in folders else runs
