"""Run the dashboard in this terminal, and end with the terminal."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable

from apm_tui.ui.app import ApmApp

_TERMINAL_CHECK_SECONDS = 2


def launch(app: ApmApp, clean_up: Callable[[], object] = lambda: None) -> None:
    def abandon(*_: object) -> None:
        # With no terminal to restore, an orderly exit would block on writing to it.
        from apm_tui.support.children import end_children

        end_children()
        app.away.save()
        app.live.project.journal.catch_up()
        clean_up()
        os._exit(128 + signal.SIGHUP)

    def watch_terminal() -> None:
        """Not every dropped link sends a hang-up signal."""
        while os.isatty(0):
            time.sleep(_TERMINAL_CHECK_SECONDS)
        abandon()

    for name in ("COLUMNS", "LINES"):  # if exported, they would pin the size of a pane that gets resized
        os.environ.pop(name, None)
    signal.signal(signal.SIGHUP, abandon)
    signal.signal(signal.SIGTERM, lambda *_: app.call_later(app.exit))
    threading.Thread(target=watch_terminal, daemon=True).start()
    sys.setswitchinterval(0.001)  # a key must not wait long for the reading thread
    gc.freeze()
    # Seldom, and then thoroughly: the lines that Textual has drawn refer to themselves, and die old.
    gc.set_threshold(20_000, 0, 0)
    gc.enable()
    app.run()
    if app.failure:
        raise app.failure
