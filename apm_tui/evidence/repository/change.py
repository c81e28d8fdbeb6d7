"""The files that differ between two snapshots or commits."""

import io
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import webencodings

from apm_tui.support.file_kinds import is_under
from apm_tui.support.git import LARGEST_TEXT_BYTES, SAFE_DIFF, Git, GitError


class FileDiff(NamedTuple):
    """One changed file, without its text."""

    path: str  # from the top of the repository
    letter: str  # git's: A, M, D or R
    added: int
    removed: int
    old_path: str  # of a renamed file
    old_blob: str  # empty for a new file
    new_blob: str  # empty for a deleted file
    size: int = 0  # the bytes of the larger side
    is_binary: bool = False

    @property
    def is_too_large(self) -> bool:
        return self.size > LARGEST_TEXT_BYTES


class FileChange(NamedTuple):
    """One changed file with its text, as the rules read it."""

    path: str
    letter: str
    added: int
    removed: int
    before: str  # empty for a new file
    after: str  # empty for a deleted file
    old_path: str = ""


class TreeDiff(NamedTuple):
    """Each method raises GitError where git cannot read a side, as in a partial clone."""

    git: Git
    old: str
    new: str
    left_out: Sequence[str] = ()  # paths from the top of the repository

    def files(self, *paths: str) -> list[FileDiff]:
        """Every changed file, or those among `paths`."""
        if self.old == self.new:
            return []
        listed = _parsed(self._ask("--raw", "--numstat", "--no-abbrev", "-z", paths=paths).split("\0"))
        files = [file for file in listed if not is_under(file.path, self.left_out)]
        sizes = self._sizes(_blobs_of(files))
        files = [file._replace(size=max(sizes[blob] for blob in _blobs_of([file]))) for file in files]
        return [file._replace(is_binary=False) if file.is_too_large else file for file in files]

    def with_texts(self, files: Sequence[FileDiff]) -> list[FileChange]:
        """Read both sides of files that are not too large."""
        blobs = _blobs_of(files)
        output = io.BytesIO(self.git.ask_for_bytes("cat-file", "--batch", input_lines=blobs) if blobs else b"")
        texts = {"": ""}
        for blob in blobs:
            content = output.read(_size_in(output.readline().decode()))
            output.readline()
            texts[blob] = str(webencodings.decode(content, "utf-8")[0]).replace("\r\n", "\n")
        return [
            FileChange(
                file.path,
                file.letter,
                file.added,
                file.removed,
                texts[file.old_blob],
                texts[file.new_blob],
                file.old_path,
            )
            for file in files
        ]

    def patch(self, file: FileDiff) -> str:
        """Git's own patch of one file, which is not masked."""
        return self._ask("-p", paths=list(filter(None, (file.old_path, file.path))))

    def _ask(self, *options: str, paths: Sequence[str]) -> str:
        wanted = (f":(top,literal){path}" for path in paths)
        return self.git.ask(
            "diff-tree", "-r", *SAFE_DIFF, *options, "--end-of-options", self.old, self.new, "--", *wanted
        )

    def _sizes(self, blobs: Sequence[str]) -> dict[str, int]:
        headings = self.git.lines("cat-file", "--batch-check", input_lines=blobs) if blobs else []
        return dict(zip(blobs, map(_size_in, headings), strict=True))


def _blobs_of(files: Iterable[FileDiff]) -> list[str]:
    return list(dict.fromkeys(blob for file in files for blob in (file.old_blob, file.new_blob) if blob))


def _size_in(heading: str) -> int:
    """The size from a line of `git cat-file --batch`, which exits 0 even if it lacks the object."""
    blob, kind, *size = heading.split()
    if not size:
        raise GitError(f"object {blob} is {kind}")
    return int(size[0])


def _parsed(output: list[str]) -> Iterator[FileDiff]:
    """Read `--raw --numstat -z`: first a raw record for each file, then its counts in the same order."""
    fields = iter(output)
    raw, counts = [], []
    for field in filter(None, fields):
        if field.startswith(":"):
            *_, old_blob, new_blob, status = field.split()
            old_path = next(fields) if status[0] == "R" else ""
            blobs = [blob if blob.strip("0") else "" for blob in (old_blob, new_blob)]
            raw.append(FileDiff(next(fields), status[0].replace("T", "M"), 0, 0, old_path, blobs[0], blobs[1]))
        else:
            added, removed, path = field.split("\t", 2)
            counts.append((added, removed))
            if not path:  # a rename's two paths follow
                next(fields), next(fields)
    for file, (added, removed) in zip(raw, counts, strict=True):
        yield file._replace(is_binary=True) if added == "-" else file._replace(added=int(added), removed=int(removed))
