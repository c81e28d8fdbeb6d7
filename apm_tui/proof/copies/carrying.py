"""What a check needs that is in no snapshot: installed dependencies, a few generated files, and the user's choices."""

import hashlib
import os
import re
import shutil
import site
import stat
import threading
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

from apm_tui.proof.copies.disk import bytes_on_disk, parents_of, walk
from apm_tui.proof.copies.relocating import Relocation, files_with_paths
from apm_tui.proof.git_commands import run_git
from apm_tui.proof.repository import SourceRepository
from apm_tui.proof.request import NoVerdictError, ProofCancelledError
from apm_tui.proof.snapshots import Snapshots

CarriedKind = Literal["virtual environment", "dependencies", "other"]

# Where a virtual environment from outside the project goes: beside the copy of the code, not in it.
OUTSIDE_ENVIRONMENT = "../.environment"
# Tools write these as they run, so they are no sign that an environment has changed.
CACHE_NAMES = frozenset(["__pycache__", ".cache", ".vite", ".vite-temp", ".vitest", ".tmp"])
_DEPENDENCY_FOLDERS = re.compile(r"node_modules|vendor|\.yarn|\.bundle|__pypackages__")
# What an install leaves among the sources. Other ignored code is not carried: a fresh clone would lack it too.
_INSTALLED_FILES = re.compile(
    r".+\.(?:egg-info|so|pyd|dylib|node|mo)|_?_?version_?_?\.py|\.pnp\..+|\.python-version|\.tool-versions"
    r"|(?:Cargo|Gemfile|composer|uv|poetry|pdm|yarn|bun)\.lock|package-lock\.json|pnpm-lock\.yaml|go\.work(?:\.sum)?"
)


class FolderState(NamedTuple):
    fingerprint: str  # changes when any file in it does
    size: int


@dataclass(frozen=True)
class Carried:
    """A file or folder that each copy gets."""

    path: str  # from the top of the copy
    source: Path
    kind: CarriedKind
    state: FolderState


def find_carried(snapshots: Snapshots, files: Collection[str], chosen: Sequence[str]) -> list[Carried]:
    """`files` are those of the task's snapshot. What a linked worktree lacks is taken from the main checkout."""
    repository, folders = snapshots.repository, parents_of(files)
    tops = list(dict.fromkeys([repository.top, repository.main_top]))
    sources: dict[str, tuple[Path, CarriedKind]] = {}
    for top in tops:
        for path, kind in _installed_in(top, folders, files):
            sources.setdefault(path, (top / path, kind))
    for name in chosen:
        path = os.path.normpath(PurePosixPath(snapshots.prefix, name))
        if path == "." or {"/", "..", ".git"} & set(PurePosixPath(path).parts):
            raise NoVerdictError(f"{name} can't be carried into a copy: it is not among the project's files")
        source = next((top / path for top in tops if (top / path).exists()), None)
        if source and path not in files and path not in folders:
            sources.setdefault(path, (source, _kind_of(source)))
    if outside := _outside_environment(repository, [source for source, _ in sources.values()]):
        sources[OUTSIDE_ENVIRONMENT] = (outside, "virtual environment")
    return [
        Carried(path, source, kind, state_of(source))
        for path, (source, kind) in sorted(sources.items())
        if not parents_of([path]) & sources.keys()
    ]


def is_carried_anyway(path: Path) -> bool:
    """Whether an ignored file or folder is carried without the user's asking."""
    return _kind_of(path) != "other" or bool(_INSTALLED_FILES.fullmatch(path.name))


def state_of(path: Path) -> FolderState:
    entries = walk(path, CACHE_NAMES) if path.is_dir() else [("", path.stat())] if path.exists() else []
    fingerprint, size = hashlib.sha256(), 0
    for name, status in entries:
        size += bytes_on_disk(status.st_size)
        if not stat.S_ISDIR(status.st_mode):
            fingerprint.update(os.fsencode(f"{name} {status.st_size} {status.st_mtime_ns}\0"))
    return FolderState(fingerprint.hexdigest()[:16], size)


def copy_carried(carried: Carried, target: Path, relocation: Relocation, cancelled: threading.Event) -> None:
    """Real copies, since a link of either kind would let the check write to the user's files."""
    target.parent.mkdir(parents=True, exist_ok=True)
    source = carried.source.resolve()
    if not source.is_dir():
        shutil.copy2(source, target)
        return
    target.mkdir()
    # A dependency's compiled Python saves time. The project's own would be stale.
    skipped = CACHE_NAMES - {"__pycache__"} if carried.kind == "virtual environment" else CACHE_NAMES
    for name, status in walk(source, skipped):
        if cancelled.is_set():
            raise ProofCancelledError
        if stat.S_ISDIR(status.st_mode):
            (target / name).mkdir()
        elif stat.S_ISLNK(status.st_mode):
            (target / name).symlink_to(relocation.link_target(os.readlink(source / name), source / name, source))
        elif stat.S_ISREG(status.st_mode):
            shutil.copyfile(source / name, target / name)
            os.chmod(target / name, stat.S_IMODE(status.st_mode))
            os.utime(target / name, ns=(status.st_atime_ns, status.st_mtime_ns))
    if carried.kind == "virtual environment":
        relocation.rewrite_environment(target)
    else:
        relocation.rewrite_scripts(target / ".bin")


def installed_outside() -> list[str]:
    """The Python packages on PATH and in the user's folder, so that a result is not reused after an install."""
    folders = [Path(site.getusersitepackages())]
    for prefix in _active_prefixes():
        folders += prefix.glob("lib/*/*-packages")
    return sorted({path.name for folder in folders for path in folder.glob("*.dist-info")})


def _installed_in(top: Path, folders: set[str], files: Collection[str]) -> Iterator[tuple[str, CarriedKind]]:
    for folder in folders:
        if not (top / folder).is_dir() or folder in files:
            continue
        for entry in os.scandir(top / folder):
            path = f"{folder}/{entry.name}".removeprefix("/")
            if path in files or path in folders or not os.path.exists(entry):
                continue
            if is_carried_anyway(Path(entry)) and not _is_tracked(Path(entry)):
                yield path, _kind_of(Path(entry))


def _is_tracked(path: Path) -> bool:
    """Such a file belongs to another branch, or the task has deleted it."""
    return bool(run_git(path.parent, "--literal-pathspecs", "ls-files", "--", path.name, allowed=(0, 128)))


def _kind_of(path: Path) -> CarriedKind:
    if os.path.isfile(path / "pyvenv.cfg"):
        return "virtual environment"
    return "dependencies" if _DEPENDENCY_FOLDERS.fullmatch(path.name) else "other"


def _active_prefixes() -> list[Path]:
    """The folders above the `bin` of the active environment, and of the Python programs on PATH."""
    programs = filter(None, map(shutil.which, ("python", "python3", "pytest")))
    active = [Path(os.environ["VIRTUAL_ENV"])] if os.environ.get("VIRTUAL_ENV") else []
    return list(dict.fromkeys([*active, *(Path(program).parent.parent for program in programs)]))


def _outside_environment(repository: SourceRepository, carried: Sequence[Path]) -> Path | None:
    """An active virtual environment that the project is installed in. Shared, a check could point it at the copy."""
    originals = Relocation(dict.fromkeys(repository.all_tops(), Path()))
    known = {path.resolve() for path in carried}
    for prefix in _active_prefixes():
        if _kind_of(prefix) == "virtual environment" and prefix.resolve() not in known:
            if any(map(originals.names_an_original, files_with_paths(prefix).values())):
                return prefix.absolute()
    return None
