"""Putting our hook into the user's own settings, and taking it out again."""

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from apm_tui.hooks import settings_entry
from apm_tui.hooks.command_line import HookCommand, program_in
from apm_tui.hooks.jsonc import Jsonc, JsoncError
from apm_tui.hooks.protocol import OwnFile, StopHook
from apm_tui.hooks.receipts import Receipt, load_receipt, receipt_for, receipt_path
from apm_tui.support.limits import FILE_BYTES, MEGABYTE
from apm_tui.support.validating import to_json


class HookFileError(Exception):
    """An assistant's file can't be read, understood or written, and is left alone. The message gives the cause."""


class SettingsEdit(NamedTuple):
    """A change that has not been made yet. A content of None stands for no file."""

    path: Path  # with links resolved
    before: bytes | None
    after: bytes | None
    receipt: Receipt | None = None  # what will undo it
    folders_to_remove: int = 0  # how many of the file's parents go with it, if they are empty


class HookFile:
    """The file that holds one assistant's hook, as it is now. Methods raise HookFileError."""

    def __init__(self, hook: StopHook) -> None:
        self.hook = hook
        self.path = Path(os.path.realpath(hook.path()))
        with _as_refusal():
            self._content = _content_of(self.path)
            self.commands = self._our_commands()
        self._receipt = load_receipt(self.path, self._content)

    def installation(self, command: HookCommand) -> SettingsEdit:
        """The edit after which the file holds this command, and no other of ours."""
        with _as_refusal():
            if isinstance(self.hook.form, OwnFile):
                after = self.hook.form.text(command.line, command.seconds).encode()
            else:
                after = settings_entry.with_entry(Jsonc(self._content or b""), self.hook.form, command).content
        if self._receipt and self._content:
            receipt = receipt_for(self._receipt.original(self._content), after, self._receipt.new_folders)
        elif not self.commands:
            missing_folders = list(takewhile(lambda folder: not folder.exists(), self.path.parents))
            receipt = receipt_for(self._content, after, len(missing_folders))
        else:
            receipt = None
        return SettingsEdit(self.path, self._content, after, receipt)

    def removal(self) -> SettingsEdit:
        """The edit after which the file holds no command of ours."""
        if self._content is None or not self.commands:
            return SettingsEdit(self.path, self._content, self._content)
        if self._receipt:
            original = self._receipt.original(self._content)
            return SettingsEdit(self.path, self._content, original, folders_to_remove=self._receipt.new_folders)
        if isinstance(self.hook.form, OwnFile):
            return SettingsEdit(self.path, self._content, None)
        with _as_refusal():
            after = settings_entry.without_entry(Jsonc(self._content), self.hook.form, self.hook.assistant)
        return SettingsEdit(self.path, self._content, after.content)

    def setting_that_turns_hooks_off(self) -> str:
        if isinstance(self.hook.form, OwnFile):
            return ""
        return settings_entry.setting_that_turns_hooks_off(Jsonc(self._content or b""), self.hook.form)

    def _our_commands(self) -> list[str]:
        if self._content is None:
            return []
        if not isinstance(self.hook.form, OwnFile):
            return settings_entry.our_commands(Jsonc(self._content), self.hook.form, self.hook.assistant)
        with suppress(ValueError, RecursionError):
            command = self.hook.form.command_in(self._content.decode("utf-8-sig"))
            if program_in(command, self.hook.assistant):
                return [command]
        raise HookFileError("it is not the file that apm-tui writes there; move it away")


def apply(edit: SettingsEdit) -> None:
    """Make the edit, wholly or not at all. Raises HookFileError."""
    with _as_refusal():
        if _content_of(edit.path) != edit.before:
            raise HookFileError("it has changed in the meantime; try again")
        if edit.before is not None and not edit.path.stat().st_mode & stat.S_IWUSR:
            raise HookFileError("it is read-only")
        if edit.after is None:
            edit.path.unlink()
        else:
            _write_atomically(edit.path, edit.after)
    with suppress(OSError):
        for folder in edit.path.parents[: edit.folders_to_remove]:
            folder.rmdir()
    with suppress(OSError):  # without its receipt a hook is still removed, as it is from a file that has changed
        if edit.receipt:
            state = receipt_path(edit.path).parent.parent
            state.mkdir(parents=True, exist_ok=True, mode=0o700)
            _write_atomically(receipt_path(edit.path), to_json(edit.receipt).encode())
        else:
            receipt_path(edit.path).unlink()


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except JsoncError as error:
        raise HookFileError(str(error)) from error
    except OSError as error:
        raise HookFileError(error.strerror) from error
    except UnicodeEncodeError as error:
        raise HookFileError("the path of apm-tui is not UTF-8 text, so no settings can name it") from error


def _content_of(path: Path) -> bytes | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(status.st_mode):
        raise HookFileError("it is not a regular file")
    if status.st_size > FILE_BYTES:
        raise HookFileError(f"it is larger than {FILE_BYTES // MEGABYTE} MB")
    return path.read_bytes()


def _write_atomically(path: Path, content: bytes) -> None:
    """A file keeps its mode and its owner. Only its owner can read a new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            with suppress(FileNotFoundError):
                status = path.stat()
                os.fchown(descriptor, status.st_uid, status.st_gid)
                os.fchmod(descriptor, stat.S_IMODE(status.st_mode))
            os.fsync(descriptor)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
