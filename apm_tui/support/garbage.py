"""When the dashboard collects garbage. docs/performance.md says what this buys."""

import gc

_NEW_OBJECTS = 2_000  # between two collections


def collect_no_garbage() -> None:
    """While modules load and the first frame is made, there is nothing to collect."""
    gc.disable()


def collect_only_new_garbage() -> None:
    """Leave what is in memory now out of all later collections, which so stay too short to hold up a key.

    Each is thorough: the lines that Textual has drawn refer to themselves, and die old.
    """
    gc.collect()
    gc.freeze()
    gc.set_threshold(_NEW_OBJECTS, 0, 0)
    gc.enable()
