"""The log that `--log FILE` asks for. Modules write to it with `logging.getLogger(__name__)`."""

import logging
import os
from pathlib import Path

from apm_tui.support.plain import printable
from apm_tui.support.secrets import mask

_LOGGER = logging.getLogger("apm_tui")
# Without a handler, Python prints warnings to standard error, over the screen.
_LOGGER.addHandler(logging.NullHandler())


class DebugLogError(Exception):
    """The log file can't be opened. The message names the file and the cause."""


class _OneMaskedLine(logging.Formatter):
    """Writes a record, with its traceback if it has one, as one line that is safe to show and to share."""

    def format(self, record: logging.LogRecord) -> str:
        return printable(mask(super().format(record)).replace("\n", "\\n"))


class _QuietFileHandler(logging.FileHandler):
    """A full disk must not print tracebacks over the screen, or a record's unmasked arguments anywhere."""

    def handleError(self, record: logging.LogRecord) -> None:
        pass


def start(path: Path) -> None:
    """Append every record to the file from now on. Only its owner can read a new file. Raises DebugLogError."""
    try:
        # Without O_NONBLOCK, a named pipe that nobody reads would hang the start.
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND | os.O_NONBLOCK, 0o600))
        handler = _QuietFileHandler(path, encoding="utf-8")
    except OSError as error:
        raise DebugLogError(f"cannot write the log {path}: {error.strerror}") from error
    handler.setFormatter(_OneMaskedLine("%(asctime)s %(process)d %(levelname)s %(name)s: %(message)s"))
    _LOGGER.addHandler(handler)
    _LOGGER.setLevel(logging.DEBUG)
