"""Whether the base branch is red, in words for the header and for a finished run."""

from apm_tui.model import FlagView, RunView
from apm_tui.support.plain import count


def base_broken_flag(run: RunView) -> FlagView | None:
    """The open flag that a merge has broken the base branch. It stands while the branch is checked again."""
    return next((flag for flag in run.flags if flag.rule == "base-broken" and flag.open), None)


def base_trouble(run: RunView) -> str:
    """Such as "2 tests fail on main", whoever is to blame. Empty where none is known to fail."""
    base, flag = run.base_run, base_broken_flag(run)
    failing = (base.failing if base else ()) or (flag.tests if flag else ())
    if not failing:
        return ""
    verb = "fails" if len(failing) == 1 else "fail"
    return f"{count(len(failing), 'test')} {verb} on {base.branch if base else 'the base branch'}"
