"""The only way into a project's files: bounded, confined to the project, and cached by file state."""

import os
import stat
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, TypeVarTuple, cast

import webencodings

from apm_tui.documents.document import Document
from apm_tui.model import Problem
from apm_tui.support import limits
from apm_tui.support.keys_first import give_way
from apm_tui.support.plain import natural, one_line, printable, uncoloured

T = TypeVar("T")
Given = TypeVarTuple("Given")
Signature = tuple[int, int, int, int] | None

_COARSEST_CLOCK_SECONDS = 2


class RefusedError(Exception):
    """A file is not read, for the reason given."""


def read_bytes(path: str | Path) -> bytes:
    try:
        # Non-blocking, so that opening a pipe cannot hang.
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise RefusedError("not a regular file")
            if status.st_size > limits.FILE_BYTES:
                raise RefusedError(f"larger than the limit of {limits.FILE_BYTES // limits.MEGABYTE} MB")
            return file.read(status.st_size)
    except OSError as error:
        raise RefusedError(error.strerror) from error


def read_text(path: str | Path) -> str:
    text: str = webencodings.decode(read_bytes(path), "utf-8")[0]
    if text.count("\0") > len(text) / 4:
        raise RefusedError("it is not text, or is UTF-16 without a byte order mark; save it as UTF-8")
    return uncoloured(text.replace("\r", "" if "\n" in text else "\n"))  # lines are counted by \n, as editors do


def _signature(path: str) -> Signature:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino, status.st_ctime_ns


def _entries(path: str) -> dict[str, bool] | str:
    """Each name and whether it is a folder, or why the folder cannot be listed."""
    try:
        with os.scandir(path) as entries:
            listed = islice(entries, limits.FILE_COUNT + 1)
            return {e.name: os.path.isdir(e.path) if e.is_symlink() else e.is_dir() for e in listed}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        return error.strerror or "unreadable"


class _Listing(NamedTuple):
    entries: dict[str, bool]
    folders: list[str]
    files: list[str]
    unprintable: list[str]
    made: dict[object, tuple[object, Any]]  # for `Files.once`: by function, its arguments and its result


def _listing(folder: str, entries: dict[str, bool]) -> _Listing:
    listing = _Listing(entries, [], [], [], {})
    for name in sorted(entries, key=lambda name: (natural(name), name)):
        path = f"{folder}/{name}" if folder else name
        if printable(name) != name or "\n" in name:
            listing.unprintable.append(path)
        elif not name.startswith("."):
            (listing.folders if entries[name] else listing.files).append(path)
    return listing


class Files:
    """Paths are relative to the root. A reading remembers what it looked at, so `changed` can look again."""

    def __init__(self, root: Path) -> None:
        self.root = Path(os.path.realpath(root))
        self.reads = 0
        self.cut_short = False  # a file of the last reading may be in the middle of being written
        self._prefix = os.path.join(self.root, "")
        self._cache: dict[str, tuple[Signature, Document | str]] = {}
        self._seen: dict[str, Signature] = {}
        self._listed: dict[str, dict[str, bool] | str] = {}
        self._inside: dict[str, bool] = {"": True}
        self._sorted: dict[str, _Listing] = {}
        self._still_folders: dict[str, tuple[Signature, dict[str, bool]]] = {}  # with their entries
        self._problems: dict[str, Problem] = {}
        self._bytes = 0

    @contextmanager
    def reading(self) -> Iterator[None]:
        self._seen, self._listed, self._problems, self._bytes, self.cut_short = {}, {}, {}, 0, False
        self._inside = {"": True}
        yield
        for path in [path for path in self._cache if self._seen.get(path) is None]:
            self.cut_short = True
            del self._cache[path]
        self._sorted = {folder: order for folder, order in self._sorted.items() if folder in self._listed}
        self._still_folders = {folder: held for folder, held in self._still_folders.items() if folder in self._listed}

    @property
    def count(self) -> int:
        return len(self._seen)

    @property
    def looked_at(self) -> list[str]:
        """The files that the last reading found, and the folders that it listed."""
        return [*(path for path, signature in self._seen.items() if signature), *self._listed]

    @property
    def watched_paths(self) -> list[str]:
        """The absolute paths of the files that the last reading asked for, found or not, and the folders it listed."""
        return [self._prefix + path for path in (*self._seen, *self._listed)]

    def changed(self) -> bool:
        if any(_entries(self._prefix + folder) != entries for folder, entries in self._listed.items()):
            self._still_folders = {}  # on some mounts a folder's times never change
            return True
        return any(_signature(self._prefix + path) != signature for path, signature in self._seen.items())

    def invalidate(self, paths: Iterable[str]) -> bool:
        """Read these again even if size and time look the same, as on a coarse clock. True if any was read before."""
        known = self._cache.keys() & {path.removeprefix(self._prefix) for path in paths}
        for name in known:
            self._cache[name] = (None, self._cache[name][1])
        return bool(known)

    def take_problems(self) -> list[Problem]:
        problems, self._problems = self._problems, {}
        return list(problems.values())

    def inside(self, path: str) -> bool:
        return os.path.join(os.path.realpath(self._prefix + path), "").startswith(self._prefix)

    def exists(self, path: str) -> bool:
        return self._look(path) is not None and self.inside(path)

    def size(self, path: str) -> int:
        return signature[1] if (signature := self._look(path)) else 0

    def modified(self, path: str) -> float:
        return signature[0] / 1e9 if (signature := self._look(path)) else 0

    def folders(self, folder: str | None) -> list[str]:
        return list(self._children(folder).folders)

    def files(self, folder: str | None, *suffixes: str) -> list[str]:
        paths = self._children(folder).files
        return [path for path in paths if path.lower().endswith(suffixes)] if suffixes else list(paths)

    def once(self, folder: str, make: Callable[[*Given], T], *given: *Given) -> T:
        """Keep what is made from a folder's files, for as long as its names and `given` are the same."""
        made = self._children(folder).made
        if make not in made or made[make][0] != given:
            made[make] = (given, make(*given))
        return cast(T, made[make][1])

    def child(self, folder: str | None, *names: str) -> str | None:
        """Walk down by names in any letter case, an exact match first."""
        for name in names:
            if folder is None:
                return None
            entries = self._list(folder)
            found = name if name in entries else min((e for e in entries if e.lower() == name.lower()), default=None)
            folder = found and os.path.join(folder, found)
        return folder

    def document(self, path: str | None) -> Document | None:
        if path is None:
            return None
        first_look = path not in self._seen
        signature = self._look(path)
        if signature is None:
            if os.path.islink(self._prefix + path):
                self._refuse(path, "a link that leads nowhere")
            return None
        if first_look and signature[1] <= limits.FILE_BYTES:
            self._bytes += signature[1]
        if len(self._seen) > limits.FILE_COUNT or self._bytes > limits.TOTAL_BYTES:
            if path.count("/") > 1:  # a run's top files are always read
                total = limits.TOTAL_BYTES // limits.MEGABYTE
                self._refuse(os.path.dirname(path), f"past the limit of {limits.FILE_COUNT} files or {total} MB in all")
                return None
        if path not in self._cache or self._cache[path][0] != signature:
            self._cache[path] = (signature, self._load(path, signature[0] / 1e9))
        loaded = self._cache[path][1]
        if isinstance(loaded, str):
            self._refuse(path, loaded)
            return None
        return loaded

    def documents(self, paths: Iterable[str | None]) -> list[Document]:
        return [document for path in paths if (document := self.document(path))]

    def _load(self, path: str, modified: float) -> Document | str:
        if not self.inside(path):
            return "a link out of the project"
        self.reads += 1
        try:
            text = read_text(self._prefix + path)
        except RefusedError as refusal:
            return str(refusal)
        before = self._cache.get(path, (None, ""))[1]
        if isinstance(before, Document) and len(text) < len(before.text):
            self.cut_short |= (
                len(text) < 0.75 * len(before.text) or before.text.startswith(text) or text[-1:] != before.text[-1:]
            )
        return Document(path, text, modified, before if isinstance(before, Document) else None)

    def _look(self, path: str) -> Signature:
        give_way()
        if path not in self._seen:
            signature, known = _signature(self._prefix + path), self._cache.get(path)
            self._seen[path] = known[0] if known and known[0] == signature else signature  # one copy of each
        return self._seen[path]

    def _list(self, folder: str) -> dict[str, bool]:
        if folder not in self._listed:
            self._listed[folder] = self._entries_of(folder)
        entries = self._listed[folder]
        if isinstance(entries, str):
            self._refuse(folder, entries)
        elif len(entries) > limits.FILE_COUNT:
            self._refuse(folder, f"holds more than the limit of {limits.FILE_COUNT} files")
        elif entries and not self._is_folder_inside(folder):
            self._refuse(folder, "a link out of the project")
        else:
            return entries
        return {}

    def _entries_of(self, folder: str) -> dict[str, bool] | str:
        """A folder is listed again if its times have changed, or were too recent for a coarse clock to tell."""
        signature, held = _signature(self._prefix + folder), self._still_folders.get(folder)
        if held and held[0] == signature:
            return held[1]
        is_still = signature is not None and signature[3] / 1e9 < time.time() - _COARSEST_CLOCK_SECONDS
        entries = _entries(self._prefix + folder)
        if is_still and not isinstance(entries, str):
            self._still_folders[folder] = (signature, entries)
        return entries

    def _is_folder_inside(self, folder: str) -> bool:
        if folder not in self._inside:
            parent, _, name = folder.rpartition("/")
            is_plain = self._inside.get(parent) and name != ".." and not os.path.islink(self._prefix + folder)
            self._inside[folder] = is_plain or self.inside(folder)
        return self._inside[folder]

    def _children(self, folder: str | None) -> _Listing:
        if folder is None:
            return _listing("", {})
        entries = self._list(folder)
        if folder not in self._sorted or self._sorted[folder].entries != entries:
            self._sorted[folder] = _listing(folder, entries)
        for path in self._sorted[folder].unprintable:
            self._refuse(path, "its name holds control characters or invalid bytes")
        return self._sorted[folder]

    def _refuse(self, path: str, reason: str) -> None:
        self._problems[path] = Problem(path=one_line(path), message=f"not read: {reason}", unread=True)
