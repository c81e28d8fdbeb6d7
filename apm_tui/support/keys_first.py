"""Threads share one interpreter, so a reading would double the time of every key. It pauses for them instead."""

import threading
import time

_LONGEST_HOLD = 0.04
_WRITE_SECONDS = 0.002  # a frame that is painted has yet to be written, by another of Textual's threads

_free = threading.Event()
_free.set()
_held_until = 0.0


def hold() -> None:
    """Pause readings until `release`, or for a moment if nothing gets painted."""
    global _held_until
    _held_until = time.monotonic() + _LONGEST_HOLD
    _free.clear()


def release() -> None:
    _free.set()


def give_way() -> None:
    """Call this every few milliseconds of a reading."""
    if not _free.is_set() and threading.current_thread() is not threading.main_thread():
        _free.wait(_held_until - time.monotonic())
        release()
        time.sleep(_WRITE_SECONDS)
