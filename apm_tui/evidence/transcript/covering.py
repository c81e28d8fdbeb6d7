"""Whether a later run of a check says all that an earlier one did."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from apm_tui.model.commands import CheckCall, Kind, Ran
from apm_tui.support.file_kinds import is_under

# Tests are compiled before they run, and a build checks types.
_ALSO_SHOWS: dict[Kind, tuple[Kind, ...]] = {
    "all": ("all", "test", "build", "lint", "types"),
    "test": ("test", "build", "all"),
    "build": ("build", "types"),
    "types": ("types",),
    "lint": ("lint",),
}
_FILE = re.compile(r"[\w.-]+\.(?:py|[cm]?[jt]sx?|go|rs|java|cs|rb|php)\b")


def is_of_kind(check: CheckCall, kind: Kind) -> bool:
    return kind in _ALSO_SHOWS[check.kind]


def covers(later: CheckCall, earlier: CheckCall, failure: Ran) -> bool:
    if not is_of_kind(later, earlier.kind) or (later.family and earlier.family and later.family != earlier.family):
        return False
    if failure.could_not_start:  # mistyped, and tried in another way
        return True
    if later.kind == earlier.kind and later.is_task and earlier.is_task and not _is_same_task(later.tool, earlier.tool):
        return False
    if later.kind == "lint" and not (later.is_task or earlier.is_task) and later.family != "go":
        if later.tool.split()[0] != earlier.tool.split()[0]:
            return False
    return _looks_at_as_much(later, earlier) or _names_every_failure(later, failure)


def _is_same_task(later: str, earlier: str) -> bool:
    """`test` and `test:all` stand for `test:unit`, but `test:unit` not for `test:e2e`."""
    is_general = not re.search("[:_-]", later) or later.endswith(("ci", "all", "full", "cov", "coverage"))
    return is_general or later.startswith(earlier) or earlier.startswith(later)


def _looks_at_as_much(later: CheckCall, earlier: CheckCall) -> bool:
    places = [place.partition("::")[0] if place not in later.places else place for place in earlier.places]
    has_all_places = all(is_under(place, later.places) for place in places)
    if later.is_task and earlier.is_task and later.selectors and later.selectors == earlier.selectors:
        return True  # a task runner finds what they name from any folder
    if later.is_task and later.tool == earlier.tool and not later.family and later.places == (later.folder,):
        has_all_places |= is_under(later.folder, [earlier.folder])  # and it finds its tasks in a folder above
    if later.selectors:
        # A package that is named by a selector in one run may be the working folder of the other.
        names = {posixpath.basename(each) for each in later.selectors}
        is_its_folder = not earlier.selectors and any(names & set(place.split("/")) for place in places)
        is_wider = any(each in theirs for each in later.selectors for theirs in earlier.selectors)
        return has_all_places and (is_its_folder or is_wider)
    folders = {posixpath.basename(place) for place in later.places}
    return has_all_places or any(posixpath.basename(each) in folders for each in earlier.selectors)


def _names_every_failure(later: CheckCall, failure: Ran) -> bool:
    """As when only the tests that failed are run again."""
    if {"--lf", "--last-failed"} & set(later.selectors):
        return True
    named = [line for line in failure.lines if _FILE.search(line) or re.match(r"--- FAIL|FAIL\s+\S|\(fail\)", line)]
    if later.selectors:
        names = [name.strip("^$()") for selector in later.selectors for name in selector.split("|")]
        named = [line for line in named if not line.startswith("FAIL ") or _FILE.search(line)]
    else:
        names = [posixpath.basename(place) for place in later.places if place != later.folder]
    return bool(named) and all(any(name and name in line for name in names) for line in named)


def unanswered(runs: Sequence[Ran], matters: Callable[[Ran], bool]) -> Iterator[Ran]:
    """Those of the runs that matter and that no later run covers, the latest first."""
    later: dict[CheckCall, None] = {}  # each check once, the nearest last
    last_cover: list[CheckCall] = []  # one full run often answers many failures, so it is tried first
    for ran in reversed(runs):
        if matters(ran):
            suspects = _suspects(ran)
            candidates = chain(filter(later.__contains__, suspects), last_cover, reversed(later))
            if cover := next(
                (again for again in candidates if any(covers(again, each, ran) for each in suspects)), None
            ):
                last_cover = last_cover if cover in suspects else [cover]
            else:
                yield ran
        for check in () if ran.could_not_start else ran.checks:
            later.pop(check, None)
            later[check] = None


def _suspects(failure: Ran) -> Sequence[CheckCall]:
    """A line of several checks does not tell which one failed, unless its output does: tests give counts."""
    tests = [check for check in failure.checks if check.kind in ("test", "all")]
    return tests if tests and any(tally.failed for tally in failure.tallies) else failure.checks
