"""What one source of evidence says about one task."""

from collections.abc import Mapping
from math import inf
from types import MappingProxyType
from typing import Literal, NamedTuple

from apm_tui.model.changes import Changes, CheckRun
from apm_tui.model.commands import Activity, Attempt
from apm_tui.model.flags import Flag

WHOLE_RUN = ""  # the owner of evidence that is about no one task


class Evidence(NamedTuple):
    status: Literal["pending", "done", "absent"] = "done"
    reason: str = ""  # why it is absent; or, while pending, the slow work that it waits for
    flags: tuple[Flag, ...] = ()
    valid_for: float = inf  # seconds until the source looks again, where it can change with no event
    passed: str = ""  # a check that was seen to pass on the code as it now stands
    attempt: Attempt | None = None
    changes: Changes | None = None
    check: CheckRun | None = None
    chats: Mapping[str, Activity] = MappingProxyType({})  # of the whole run, by agent
