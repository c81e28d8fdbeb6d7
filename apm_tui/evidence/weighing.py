"""Where one source's finding changes the weight of another's."""

from collections.abc import Mapping

from apm_tui.model import Evidence, Flag

_ANSWERED_BY_A_PASS = ("check-not-run", "edited-after-check")

BySource = Mapping[str, Mapping[str, Evidence]]


def weighed(flags: list[Flag], evidence: BySource) -> list[Flag]:
    if our_runs := evidence.get("our check"):
        flags = [_after_our_run(flag, our_runs.get(flag.task_key)) for flag in flags]
    if opinions := evidence.get("opinion"):
        flags = beside_opinions(flags, opinions)
    return flags


def beside_opinions(flags: list[Flag], opinions: Mapping[str, Evidence]) -> list[Flag]:
    """Where rule and model flag one line, the rule's flag stands for both, so that its dismissal holds."""
    by_rule = {(flag.path, flag.line) for flag in flags if flag.basis == "text" and flag.open}
    kept = (flag for flag in flags if flag.basis != "opinion" or (flag.path, flag.line) not in by_rule)
    return [_after_opinion(flag, opinions.get(flag.task_key or flag.path)) for flag in kept]


def _as_note(flag: Flag, because: str) -> Flag:
    return flag.model_copy(update={"severity": "note", "message": f"{flag.message}; {because}"})


def _after_our_run(flag: Flag, ours: Evidence | None) -> Flag:
    if ours and ours.passed and flag.rule in _ANSWERED_BY_A_PASS:
        return _as_note(flag, "your own check has passed since")
    return flag


def _after_opinion(flag: Flag, opinion: Evidence | None) -> Flag:
    if flag.basis != "text" or not flag.open or opinion is None or opinion.reason or opinion.status != "done":
        return flag
    if any((each.path, each.line) == (flag.path, flag.line) for each in opinion.flags):
        return flag.model_copy(update={"message": f"{flag.message}; your model agrees"})
    return _as_note(flag, "your model did not uphold this").model_copy(update={"is_overruled": True})
