"""Run an app in this terminal, and end with the terminal."""

import os
import signal
import threading
import time
from collections.abc import Callable

from apm_tui.support.garbage import collect_only_new_garbage
from apm_tui.ui.themed import ThemedApp

_TERMINAL_CHECK_SECONDS = 2


def launch(app: ThemedApp, clean_up: Callable[[], object] = lambda: None) -> None:
    is_abandoned = threading.Lock()

    def abandon(*_: object) -> None:
        # With no terminal to restore, an orderly exit would block on writing to it.
        if is_abandoned.acquire(blocking=False):  # a dropped link may give a signal as well as a lost terminal
            app.stop_without_terminal()
            clean_up()
            os._exit(128 + signal.SIGHUP)

    def terminate(*_: object) -> None:
        app.unwanted_end = "its dashboard was ended by a signal"
        app.call_later(app.exit)

    def watch_terminal() -> None:
        """Not every dropped link sends a hang-up signal."""
        while os.isatty(0):
            time.sleep(_TERMINAL_CHECK_SECONDS)
        abandon()

    for name in ("COLUMNS", "LINES"):  # if exported, they would pin the size of a pane that gets resized
        os.environ.pop(name, None)
    # On a thread, since the signal may interrupt code that holds a lock which stopping needs.
    signal.signal(signal.SIGHUP, lambda *_: threading.Thread(target=abandon).start())
    signal.signal(signal.SIGTERM, terminate)
    threading.Thread(target=watch_terminal, daemon=True).start()
    app.after_loading = collect_only_new_garbage
    app.run()
    if app.failure:
        raise app.failure
