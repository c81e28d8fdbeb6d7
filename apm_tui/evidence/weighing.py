"""Where one source's finding changes the weight of another's."""

from collections.abc import Mapping

from apm_tui.model import Evidence, Flag

_ANSWERED_BY_A_PASS = ("check-not-run", "edited-after-check")

BySource = Mapping[str, Mapping[str, Evidence]]


def weighed(flags: list[Flag], evidence: BySource) -> list[Flag]:
    our_runs = evidence.get("our check", {})
    return [_after_our_run(flag, our_runs.get(flag.task_key)) for flag in flags] if our_runs else flags


def _as_note(flag: Flag, because: str) -> Flag:
    return flag.model_copy(update={"severity": "note", "message": f"{flag.message}; {because}"})


def _after_our_run(flag: Flag, ours: Evidence | None) -> Flag:
    if ours and ours.passed and flag.rule in _ANSWERED_BY_A_PASS:
        return _as_note(flag, "your own check has passed since")
    return flag
