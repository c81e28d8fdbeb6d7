"""When the dashboard collects garbage. docs/performance.md says what this buys."""

import gc


def collect_no_garbage() -> None:
    """While modules load and the first reading is made, there is nothing to collect."""
    gc.disable()


def collect_garbage_seldom() -> None:
    """Collect seldom, and then thoroughly: the lines that Textual has drawn refer to themselves, and die old."""
    gc.freeze()
    gc.set_threshold(20_000, 0, 0)
    gc.enable()
