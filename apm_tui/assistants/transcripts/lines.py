"""A transcript that is a file of JSON lines, read from where the last reading ended."""

import json
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, ClassVar

from apm_tui.assistants.transcripts.transcript import Transcript, moment
from apm_tui.support import limits

Record = dict[str, Any]

# What a record of another shape than expected raises.
MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


def open_plain(path: Path) -> BinaryIO:
    """Neither through a link, nor waiting for a pipe."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(0, "not a regular file")
    return open(descriptor, "rb")


def first_records(path: Path, most: int) -> Iterator[Record]:
    with open_plain(path) as file:
        for _ in range(most):
            try:
                if isinstance(record := json.loads(file.readline(limits.TRANSCRIPT_LINE_BYTES)), dict):
                    yield record
            except MISSHAPEN:
                continue


class Lines:
    """A format says how to recognise its records, and what to take from one."""

    assistant: ClassVar[str]

    def __init__(self, path: Path) -> None:
        self.path = path
        self.bytes_read = 0
        self._start_over()

    @staticmethod
    def recognises(record: Record) -> bool:
        raise NotImplementedError

    def take(self, record: Record, at: float) -> None:
        raise NotImplementedError

    def begin(self) -> None:
        """Sets what a format keeps between records."""

    def modified(self) -> float:
        try:
            return os.lstat(self.path).st_mtime
        except OSError:
            return 0

    def read(self) -> Transcript:
        try:
            with open_plain(self.path) as file:
                self._read_on(file)
        except OSError as error:
            self.transcript.fault = f"{self.path.name} cannot be read: {error.strerror}"
        return self.transcript

    def _start_over(self) -> None:
        self.transcript = Transcript(self.assistant, self.path.stem)
        self._offset = self._inode = self._size = 0
        self._is_understood = False
        self.begin()

    def _read_on(self, file: BinaryIO) -> None:
        status = os.fstat(file.fileno())
        if (status.st_ino, status.st_size) == (self._inode, self._size):
            return
        if status.st_size > limits.TRANSCRIPT_BYTES:
            raise OSError(0, f"larger than the limit of {limits.TRANSCRIPT_BYTES // limits.MEGABYTE} MB")
        if status.st_ino != self._inode or status.st_size < self._size:
            self._start_over()
        self._inode, self._size = status.st_ino, status.st_size
        file.seek(self._offset)
        while line := file.readline(limits.TRANSCRIPT_LINE_BYTES):
            self.bytes_read += len(line)
            is_unfinished = not line.endswith(b"\n") and len(line) < limits.TRANSCRIPT_LINE_BYTES
            if not self._take_line(line):
                if is_unfinished:
                    break
                self.transcript.gaps.append(self.transcript.latest)
            self._offset += len(line)
        self.transcript.revision += 1
        self.transcript.fault = "" if self._is_understood else f"{self.path.name} is in a format that is not known"

    def _take_line(self, line: bytes) -> bool:
        try:
            if line.strip():
                record = json.loads(line)
                if stamp := record.get("timestamp"):
                    self.transcript.latest = moment(stamp)
                self._is_understood = self._is_understood or self.recognises(record)
                self.take(record, self.transcript.latest)
        except MISSHAPEN:
            return False
        return True


def text_in(content: Any) -> str:
    """Of a message's content, which is text or a list of parts."""
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content or () if "text" in part)
