"""What one source of evidence says about one task."""

from math import inf
from typing import Literal, NamedTuple

from apm_tui.model.flags import Flag

WHOLE_RUN = ""  # the owner of evidence that is about no one task


class Evidence(NamedTuple):
    status: Literal["pending", "done", "absent"] = "done"
    reason: str = ""  # why it is absent
    flags: tuple[Flag, ...] = ()
    valid_for: float = inf  # seconds until the source looks again, where it can change with no event
