"""The dashboard's first reading, which a second process makes while this one loads Textual."""

import os
import pickle
import sys
import threading
from argparse import Namespace
from collections.abc import Callable
from typing import TypeVar

from apm_tui.config.settings_file import SettingsError, load_settings
from apm_tui.model import Workspace
from apm_tui.project.locating import locate
from apm_tui.project.reader import ProjectReader
from apm_tui.workflows.protocol import Options

T = TypeVar("T")


def may_be_refused(options: Namespace) -> bool:
    """Whether the project has to be read before the screen is taken, so that an error can be printed."""
    return bool(options.run) or not sys.stdout.isatty()


def start_first_reading(options: Namespace) -> Callable[[], Workspace | None]:
    def read() -> Workspace:
        # It leaves the journal alone, since opening that may mend it and have something to tell.
        return ProjectReader(locate(options.path)).read(Options(logs=False, assistant=settings.assistant))

    try:
        settings = load_settings()  # here, or both processes would load pydantic for it
    except SettingsError:
        return lambda: None  # the caller meets the error itself
    return (lambda: None) if may_be_refused(options) else head_start(read)


def head_start(work: Callable[[], T]) -> Callable[[], T | None]:
    """Returns how to wait for the result. That is None if the work failed; the caller then meets the error itself.

    Call it before any thread is started.
    """
    ours, theirs = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.close(ours)
            with open(theirs, "wb") as pipe:
                pipe.write(pickle.dumps(work()))  # whole, since the pipe is not read until later
        finally:
            os._exit(0)
    os.close(theirs)

    def result() -> T | None:
        try:
            with open(ours, "rb") as pipe:
                sent: T = pickle.load(pipe)
        except (EOFError, pickle.UnpicklingError):  # the child ended before it had sent all
            return None
        finally:
            threading.Thread(target=os.waitpid, args=(child, 0), daemon=True).start()  # ending takes it a while
        return sent

    return result
