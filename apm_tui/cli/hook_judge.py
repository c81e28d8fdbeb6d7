"""The slow half of `apm-tui hook`, for a project that has an accepted check."""

import os
import time

from apm_tui.cli.common import project_at
from apm_tui.engine.turn_end import on_turn_end
from apm_tui.hooks.hook_input import HookInput
from apm_tui.workflows.protocol import EndedTurn


def judge(assistant: str, given: HookInput, deadline: float) -> str:
    """The message to hand back to the chat, or "". Raises CommandError."""
    os.chdir(given.folder)  # a chat may have moved to any folder of its project
    project = project_at(None)
    turn = EndedTurn(assistant, given.chat_id, str(given.folder), given.answer)
    return on_turn_end(project, turn, deadline - time.monotonic())
