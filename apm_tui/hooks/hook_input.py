"""What an assistant tells its stop hook: one JSON object, on standard input."""

import json
import os
import select
import time
from pathlib import Path
from typing import NamedTuple

from apm_tui.hooks.protocol import StopHook
from apm_tui.support.limits import MEGABYTE

_MOST_BYTES = 16 * MEGABYTE
_WAIT_SECONDS = 3


class HookInputError(Exception):
    """The input tells of no turn of this assistant. The message gives the cause."""


class HookInput(NamedTuple):
    chat_id: str
    folder: Path
    answer: str  # the chat's last; empty where the assistant does not give it


def read_input(hook: StopHook) -> HookInput:
    """Raises HookInputError."""
    try:
        fields = json.loads(_standard_input())
    except (ValueError, RecursionError) as error:
        raise HookInputError("the input is not JSON") from error
    if not isinstance(fields, dict):
        raise HookInputError("the input is not a JSON object")
    if hook.is_foreign_call(fields):
        raise HookInputError("another assistant has run this hook")
    chat_id, folder, answer = fields.get(hook.chat_id_field), fields.get("cwd"), fields.get(hook.answer_field)
    if not isinstance(chat_id, str) or not chat_id:
        raise HookInputError(f"the input has no {hook.chat_id_field}")
    if not isinstance(folder, str) or not os.path.isabs(folder) or not os.path.isdir(folder):
        raise HookInputError("the input's cwd is not a folder")
    return HookInput(chat_id, Path(os.path.realpath(folder)), answer if isinstance(answer, str) else "")


def _standard_input() -> bytes:
    """All of it, or what has come after a short wait for its end."""
    received, deadline = bytearray(), time.monotonic() + _WAIT_SECONDS
    while (left := deadline - time.monotonic()) > 0 and select.select([0], [], [], left)[0]:
        if not (chunk := os.read(0, MEGABYTE)):
            break
        received += chunk
        if len(received) > _MOST_BYTES:
            raise HookInputError(f"the input is longer than {_MOST_BYTES // MEGABYTE} MB")
    return bytes(received)
