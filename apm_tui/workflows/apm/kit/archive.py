"""`archive`: end a run in upstream's layout. Every step can be repeated, so a second run completes a killed one."""

import os
import re
from contextlib import suppress
from datetime import date
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from apm_tui.assistants import ASSISTANTS
from apm_tui.documents.files import Files, RefusedError, read_text
from apm_tui.support.git import Git
from apm_tui.support.plain import digest
from apm_tui.workflows.apm.kit import disk
from apm_tui.workflows.apm.layout import ARCHIVING, version_in
from apm_tui.workflows.apm.runs import read_runs
from apm_tui.workflows.protocol import ArchivePlan, KitError, Options

_SAFE_NAME = re.compile(r"\w[\w.-]{0,99}")
# metadata.json is a project file like any other, so its list may only name an assistant's APM files.
_ASSISTANT_FOLDERS = {f".{name}" for name in ASSISTANTS} | {
    style.path.partition("/")[0] for assistant in ASSISTANTS.values() for style in assistant.command_files
}
_INSTALLED = re.compile(rf"(?:{'|'.join(map(re.escape, _ASSISTANT_FOLDERS))})/(?:[\w.-]+/)*apm[\w./-]+")


class Archive(NamedTuple):
    name: str
    moves: list[str]  # names in .apm/
    removes: list[str]
    keeps: list[str]  # listed as installed, but edited or not APM's
    resumed: bool


def ending(root: Path, name: str | None) -> ArchivePlan:
    plan = plan_archive(root, name)
    verb = "Completing the move" if plan.resumed else "Moving"
    description = [f"{verb} to .apm/archives/{plan.name}/: {', '.join(plan.moves)}"]
    for title, paths in (("Removing installed files", plan.removes), ("Keeping, as edited or not APM's", plan.keeps)):
        if paths:
            description.append("\n  ".join([f"{title}:", *paths]))

    def finish() -> str:
        carry_out(root, plan_archive(root, plan.name))  # things may have changed while the user was asked
        return f"Archived as {plan.name}. `apm-tui init` starts the next run."

    return ArchivePlan(description, finish)


def plan_archive(root: Path, name: str | None) -> Archive:
    disk.require_inside(root, ".apm/archives")
    begun = disk.read_json(root, ARCHIVING).get("name")
    if begun is None and not version_in(Files(root), ".apm"):
        raise KitError("there is no APM run to archive here")
    if begun is not None and name not in (None, begun):
        raise KitError(f"the archive {begun} was interrupted; run again without --name to complete it")
    if left := _task_worktrees(root):
        raise KitError(f"task worktrees still exist ({', '.join(left)}); merge and remove them first")
    archives = root / ".apm/archives"
    defaults = (f"session-{date.today()}-{number:03}" for number in count(1))
    if begun is not None:
        name = str(begun)
    elif name is None:
        name = next(default for default in defaults if not os.path.lexists(archives / default))
    if not _SAFE_NAME.fullmatch(name) or name.lower() == "index.md":
        raise KitError(f"{name!r} is not a safe name; use letters, digits, dots and dashes")
    if begun is None and os.path.lexists(archives / name):
        raise KitError(f"the name {name} is taken")
    disk.require_inside(root, f".apm/archives/{name}")
    # Gem Team and Microsoft's Agent Package Manager keep their own folders in .apm/.
    foreign = ("skills", "agents", "instructions", "prompts") if (root / "apm.yml").exists() else ("skills",)
    moves = [
        entry for entry in sorted(os.listdir(root / ".apm")) if entry not in ("archives", "metadata.json", *foreign)
    ]
    return Archive(name, moves, *_installed(root, disk.read_json(root, disk.METADATA)), resumed=begun is not None)


def _task_worktrees(root: Path) -> list[str]:
    """Those in APM's own folder, and any other that has a task's branch checked out."""
    git, runs = Git(root), read_runs(Files(root), Options(logs=False))
    branches = {task.branch for run in runs if run.id == "current" for task in run.tasks if task.branch}
    linked = (
        folder
        for folder in map(git.worktree_of, branches)
        if folder and folder != git.top and (folder / ".git").is_file()
    )
    return sorted({os.path.relpath(folder, root) for folder in (*root.glob(".apm/worktrees/*/"), *linked)})


def _installed(root: Path, metadata: dict[str, Any]) -> tuple[list[str], list[str]]:
    originals = disk.digests(metadata)
    removes: list[str] = []
    keeps: list[str] = []
    for path in dict.fromkeys(str(path) for paths in metadata.get("installedFiles", {}).values() for path in paths):
        if not path.startswith(".apm/") and os.path.lexists(root / path):
            is_apms = (
                _INSTALLED.fullmatch(path)
                and ".." not in path
                and disk.is_inside(root, path)
                and (root / path).is_file()
            )
            (removes if is_apms and not _is_edited(root / path, originals.get(path)) else keeps).append(path)
    return removes, keeps


def _is_edited(path: Path, original: str | None) -> bool:
    try:
        return original is not None and digest(read_text(path)) != original
    except RefusedError:
        return True


def carry_out(root: Path, archive: Archive) -> None:
    target = root / ".apm/archives" / archive.name
    try:
        disk.write_json(root / ARCHIVING, {"name": archive.name})
        if not (target / "metadata.json").exists():
            metadata = disk.read_json(root, disk.METADATA)
            disk.write_json(target / "metadata.json", metadata | {"archivedAt": disk.now(), "reason": "archive"})
        # The bus goes first, so that no message is ever seen without its tracker.
        for name in sorted(archive.moves, key=lambda name: name != "bus"):
            places = (target / (f"{name}.{number}" if number else name) for number in count())
            (root / ".apm" / name).rename(next(place for place in places if not os.path.lexists(place)))
        for path in archive.removes:
            (root / path).unlink(missing_ok=True)
            for folder in Path(path).parents[:-2]:  # up to the assistant's own folder, while they are empty
                with suppress(OSError):
                    (root / folder).rmdir()
        (root / disk.METADATA).unlink(missing_ok=True)
        (root / ARCHIVING).unlink()
    except OSError as error:
        raise KitError(f"stopped at {error.filename}: {error.strerror}. Nothing is lost; run it again") from error
