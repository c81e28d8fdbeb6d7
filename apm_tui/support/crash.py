"""Where an unexpected error is written down. The log holds no variables, which could hold file text."""

import time
import traceback

from apm_tui import __version__
from apm_tui.support.folders import state_folder
from apm_tui.support.plain import one_line
from apm_tui.support.secrets import mask


def report(error: BaseException) -> str:
    """Write the crash log, with secrets masked, and return what to tell the user."""
    path = state_folder() / "crash.log"
    trace = mask("".join(traceback.format_exception(error)))
    headline = f"unexpected error: {type(error).__name__}: {one_line(mask(str(error)), 200)}"
    try:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        path.touch(mode=0o600)
        path.write_text(f"apm-tui {__version__}, {time.ctime()}\n{trace}", "utf-8", "replace")
    except OSError:
        return f"{headline}\n{trace}"
    return f"{headline}\nThe details are in {path}"
