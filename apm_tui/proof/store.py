"""Our private git objects for one project.

Git touches the time of any borrowed object that it is asked to write again. So there are two repositories: we write
in one that borrows nothing, and read through another that borrows from it and from the project.
"""

import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from apm_tui.proof.git_commands import SnapshotError, as_text, create_repository, joined_by_nul, run_git, split_at_nul
from apm_tui.proof.repository import SourceRepository
from apm_tui.support.limits import MEGABYTE
from apm_tui.support.locks import LockError, one_at_a_time
from apm_tui.support.plain import digest

SUBMODULE_MODE, LINK_MODE = "160000", "120000"
NO_USER_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_SECONDS_BETWEEN_PRUNING = 3_600
_CROWDED_BYTES = 256 * MEGABYTE


class Blob(NamedTuple):
    """One file of a tree."""

    mode: str
    id: str


class ObjectStore:
    """Safe for several processes: git writes each object atomically, and all else is done under a lock."""

    def __init__(self, folder: Path, repository: SourceRepository) -> None:
        self.folder = folder.absolute() / repository.object_format
        self.reading_folder = self.folder / "reading"
        self._written, self._read = self.folder / "written.git", self.reading_folder / ".git"
        self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        with self._locked():
            for git_folder in (self._written, self._read):
                if not (git_folder / "HEAD").exists():
                    create_repository(git_folder, repository.object_format)
        self.borrow_from(repository)

    @property
    def objects_folder(self) -> Path:
        """For another repository to borrow from. It leads on to the project's objects."""
        return self._read / "objects"

    def borrow_from(self, repository: SourceRepository) -> None:
        """Make a repository's objects, and its index, readable here."""
        alternates = self.objects_folder / "info/alternates"
        with self._locked():
            known = os.fsdecode(alternates.read_bytes()).split("\n") if alternates.exists() else []
            wanted = [str(self._written / "objects"), *known, *map(str, repository.object_folders())]
            folders = [folder for folder in dict.fromkeys(wanted) if os.path.isdir(folder)]
            if folders != known:
                _replace(alternates, os.fsencode("\n".join(folders)))
            if repository.git_folder:
                for shared_index in repository.git_folder.glob("sharedindex.*"):
                    if not (self._read / shared_index.name).exists():
                        _replace(self._read / shared_index.name, shared_index.read_bytes())
            if repository.common_folder and (shallow := repository.common_folder / "shallow").exists():
                _replace(self._read / "shallow", shallow.read_bytes())

    def read(self, *arguments: str, stdin: bytes = b"", files_of: SourceRepository | None = None) -> bytes:
        """Run a command that writes no object. With `files_of`, it sees that repository's work tree and index."""
        index = files_of.git_folder / "index" if files_of and files_of.git_folder else self._read / "index"
        return self._run(self._read, index, arguments, stdin, files_of)

    def blobs_in(self, tree: str) -> dict[str, Blob]:
        """By path, every file of a tree or commit."""
        blobs = {}
        for record in split_at_nul(self.read("ls-tree", "-r", "-z", "--full-tree", "--end-of-options", tree)):
            details, path = record.split("\t", 1)
            mode, _, blob_id = details.split()
            blobs[path] = Blob(mode, blob_id)
        return blobs

    def content(self, blob: Blob) -> bytes:
        return self.read("cat-file", "blob", blob.id)

    def sizes_of(self, ids: Iterable[str]) -> dict[str, int]:
        """The size of each of the objects that can be read."""
        return self._sizes_in(self._read, ids)

    def write_files(self, repository: SourceRepository, paths: Sequence[str]) -> dict[str, Blob]:
        """Store files of a work tree as git would, but with no filter. One that has just vanished is left out."""
        if not paths:
            return {}
        with self._scratch_index() as index:
            add = ("update-index", "--add", "--remove", "-z", "--stdin")
            self._run(self._written, index, add, joined_by_nul(paths), repository)
            listing = self._run(self._written, index, ("ls-files", "-z", "--stage"), b"", repository)
        records = (record.split("\t", 1) for record in split_at_nul(listing))
        return {path: Blob(*details.split()[:2]) for details, path in records}

    def write_tree(self, blobs: Mapping[str, Blob]) -> str:
        records = joined_by_nul(f"{blob.mode} {blob.id}\t{path}" for path, blob in sorted(blobs.items()))
        with self._scratch_index() as index:
            self._run(self._written, index, ("update-index", "-z", "--index-info"), records)
            return as_text(self._run(self._written, index, ("write-tree", "--missing-ok")))

    def keep(self, name: str, tree: str) -> None:
        """Hold a tree until `name` is given another. What it borrows is copied, since the project may drop that."""
        with self._locked():
            listing = self.read("ls-tree", "-r", "-t", "-z", "--end-of-options", tree)
            details = (record.split(None, 3) for record in split_at_nul(listing))
            needed = {tree, *(object_id for mode, _, object_id, _ in details if mode != SUBMODULE_MODE)}
            if borrowed := needed - self._sizes_in(self._written, needed).keys():
                packs = self._written / "objects/pack"
                packs.mkdir(exist_ok=True)
                self.read("pack-objects", "-q", "--window=0", str(packs / "pack"), stdin=_as_lines(borrowed))
            self._maintain("update-ref", f"refs/kept/{digest(name)}", tree)

    def release(self, name: str) -> None:
        with self._locked():
            self._maintain("update-ref", "-d", f"refs/kept/{digest(name)}")

    def prune_if_due(self) -> None:
        """Drop what is not kept and was last written a week ago, or an hour ago if the store has grown large."""
        stamp = self.folder / "pruned"
        with self._locked():
            if not stamp.exists():
                stamp.touch()
            if time.time() - stamp.stat().st_mtime < _SECONDS_BETWEEN_PRUNING:
                return
            stamp.touch()
            size = sum(path.lstat().st_size for path in self._written.glob("objects/*/*") if "tmp" not in path.name)
            age = "1.hour.ago" if size > _CROWDED_BYTES else "1.week.ago"
            self._maintain("repack", "-A", "-d", "-q", "-n", "--window=0", f"--unpack-unreachable={age}")
            self._maintain("prune", f"--expire={age}")
            for left_by_a_kill in self.folder.glob("scratch-*"):
                if time.time() - left_by_a_kill.stat().st_mtime > _SECONDS_BETWEEN_PRUNING:
                    shutil.rmtree(left_by_a_kill, ignore_errors=True)

    def _maintain(self, *arguments: str) -> None:
        self._run(self._written, self._written / "index", arguments)

    def _sizes_in(self, git_folder: Path, ids: Iterable[str]) -> dict[str, int]:
        answers = self._run(git_folder, git_folder / "index", ("cat-file", "--batch-check"), _as_lines(ids))
        found = (line.split() for line in answers.decode().splitlines() if not line.endswith(" missing"))
        return {object_id: int(size) for object_id, _, size in found}

    def _run(
        self,
        git_folder: Path,
        index: Path,
        arguments: Sequence[str],
        stdin: bytes = b"",
        files_of: SourceRepository | None = None,
    ) -> bytes:
        work_tree = files_of.top if files_of else self.reading_folder
        places = {"GIT_DIR": str(git_folder), "GIT_WORK_TREE": str(work_tree), "GIT_INDEX_FILE": str(index)}
        settings = files_of.settings if files_of else ()
        return run_git(work_tree, *arguments, stdin=stdin, config=settings, variables=places | NO_USER_SETTINGS)

    @contextmanager
    def _scratch_index(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="scratch-", dir=self.folder) as scratch:
            yield Path(scratch, "index")

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            with one_at_a_time(self.folder / "lock"):
                yield
        except LockError as error:
            raise SnapshotError(str(error)) from error


def _as_lines(ids: Iterable[str]) -> bytes:
    return "".join(f"{object_id}\n" for object_id in ids).encode()


def _replace(path: Path, content: bytes) -> None:
    """Readers see the old content or the new, never half."""
    draft = path.with_name(f"{path.name}.new")
    draft.write_bytes(content)
    draft.replace(path)
