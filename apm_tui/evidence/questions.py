"""What is put to a source of evidence."""

from collections.abc import Collection, Hashable
from typing import NamedTuple

from apm_tui.model import WHOLE_RUN, Log


class Question(NamedTuple):
    key: Hashable  # unique in its run
    cache_key: object  # it is asked again once this differs
    log: Log | None = None  # the claim that waits for its answer
    is_open: bool = False  # it is about work under way, so it is also asked again when `outside_state` changes
    owners: Collection[str] = (WHOLE_RUN,)  # with no log, those that wait for its answer, by `Log.owner`


def question_about(log: Log, cache_key: object, is_open: bool = False) -> Question:
    return Question((log.page.path, log.page.line, log.owner), cache_key, log, is_open)  # a chat's answer has no path
