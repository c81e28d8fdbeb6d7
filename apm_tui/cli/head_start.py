"""Work that a second process does while this one loads Textual, which takes longer than reading a project."""

import os
import pickle
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def head_start(work: Callable[[], T]) -> Callable[[], T | None]:
    """Returns how to wait for the result. That is None if the work failed; the caller then meets the error itself.

    Call it before any thread is started.
    """
    ours, theirs = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.close(ours)
            with open(theirs, "wb") as pipe:
                pipe.write(pickle.dumps(work()))
        finally:
            os._exit(0)
    os.close(theirs)

    def result() -> T | None:
        with open(ours, "rb") as pipe:
            sent = pipe.read()
        os.waitpid(child, 0)
        return pickle.loads(sent) if sent else None

    return result
