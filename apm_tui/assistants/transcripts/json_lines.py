"""Reads a transcript that is a file of JSON lines, from where the last reading ended."""

import codecs
import errno
import json
import os
import stat
from collections.abc import Iterator
from math import inf
from pathlib import Path
from typing import Any, BinaryIO, ClassVar

from apm_tui.assistants.transcripts.stamps import FileStamps, Stamp
from apm_tui.assistants.transcripts.transcript import Gap, Transcript, moment
from apm_tui.support import limits

Record = dict[str, Any]

# What a record of another shape than expected raises.
MISSHAPEN = (ValueError, OverflowError, LookupError, TypeError, AttributeError, RecursionError)

_LINES_BEFORE_A_PROMPT = 30  # at most; a chat that was opened and never used has only a few, of other kinds


def open_plain(path: Path) -> BinaryIO:
    """Open a regular file for reading. A link, a pipe or a device raises OSError at once."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(errno.EINVAL, "not a regular file")
    return open(descriptor, "rb")


def first_records(path: Path, most: int) -> Iterator[Record]:
    """The records among a file's first lines, which tell whose file it is."""
    with open_plain(path) as file:
        for _ in range(most):
            if not (line := file.readline(limits.TRANSCRIPT_LINE_BYTES)):
                return
            try:
                if isinstance(record := json.loads(line.decode("utf-8-sig", "replace")), dict):
                    yield record
            except MISSHAPEN:
                continue


def text_in(content: Any) -> str:
    """The text of a message's content, which is a string or a list of parts."""
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content or () if "text" in part)


class JsonLinesReader:
    """A subclass says how to recognise its assistant's records, and what to take from one."""

    assistant: ClassVar[str]

    def __init__(self, path: Path) -> None:
        self.path = path
        self.bytes_read = 0
        self.title = ""  # set by the store, for an assistant that keeps titles apart
        self.forget()

    @staticmethod
    def recognises(record: Record) -> bool:
        raise NotImplementedError

    @staticmethod
    def folder_of(path: Path) -> str:
        """The folder in which the file's chat was started, or "" if the file does not say so yet."""
        raise NotImplementedError

    def begin(self) -> None:
        """Set up what the format keeps between records."""

    def take(self, record: Record, at: float) -> None:
        raise NotImplementedError

    def stamp(self, stamps: FileStamps) -> Stamp:
        return stamps.of(str(self.path))

    def read(self) -> Transcript:
        try:
            with open_plain(self.path) as file:
                self._read_on(file)
        except OSError as error:
            self.transcript.fault = f"{self.path.name} cannot be read: {error.strerror}"
            self._size = -1  # so that the next reading tries again
        if self.title:
            self.transcript.named(self.title)
        return self.transcript

    def forget(self) -> None:
        self.transcript = Transcript(self.assistant, self.path.stem)
        self._offset = self._inode = self._size = self._lines = 0
        self._is_understood = False
        self.begin()

    def take_lines(self, file: BinaryIO, until: float = inf) -> int:
        """Take the records from the file's position on. Returns the position after the last finished line."""
        offset, longest = file.tell(), limits.TRANSCRIPT_LINE_BYTES
        while offset < until and (line := file.readline(longest)):
            self.bytes_read += len(line)
            if not self._take_line(line):
                if line.endswith(b"\n"):
                    self._skipped("is not understood")
                elif len(line) == longest:
                    self._skipped(f"is longer than the limit of {longest // limits.MEGABYTE} MB")
                    while (rest := file.readline(longest)) and not rest.endswith(b"\n"):
                        continue
                else:
                    break  # the assistant is still writing it
            offset, self._lines = file.tell(), self._lines + 1
        return offset

    def _take_line(self, line: bytes) -> bool:
        """Returns False for a line that is no record, or one of another shape than the format expects."""
        try:
            if text := line.removeprefix(codecs.BOM_UTF8).decode(errors="replace").strip():
                record = json.loads(text)
                if stamp := record.get("timestamp"):
                    self.transcript.recorded(moment(stamp))
                self._is_understood = self._is_understood or self.recognises(record)
                self.take(record, self.transcript.latest)
        except MISSHAPEN:
            return False
        return True

    def _read_on(self, file: BinaryIO) -> None:
        status = os.fstat(file.fileno())
        if (status.st_ino, status.st_size) == (self._inode, self._size):
            return
        if status.st_size > limits.TRANSCRIPT_BYTES:
            raise OSError(errno.EFBIG, f"larger than the limit of {limits.TRANSCRIPT_BYTES // limits.MEGABYTE} MB")
        if status.st_ino != self._inode or status.st_size < max(self._size, self._offset):
            self.forget()
        self._inode, self._size = status.st_ino, status.st_size
        file.seek(self._offset)
        self._offset = self.take_lines(file)
        self.transcript.revision += 1
        is_unknown = not self._is_understood and self._lines > _LINES_BEFORE_A_PROMPT
        self.transcript.fault = f"{self.path.name} is in a format that is not known" if is_unknown else ""

    def _skipped(self, why: str) -> None:
        self.transcript.gaps.append(Gap(self.transcript.latest, f"a line of {self.path.name} {why}"))
