"""The text that a model gets. It depends on the log and the criteria alone."""

from importlib.resources import files

from apm_tui.evidence.opinion.facts import Case
from apm_tui.support.plain import digest, printable


def instructions() -> str:
    return (files(__package__) / "prompt.md").read_text("utf-8")


def prompt_for(case: Case) -> str:
    # A log cannot hold its own hash, so it cannot fake the line that ends it.
    mark = digest(case.log.words, case.criteria)
    parts = [instructions()]
    if case.criteria:
        parts.append(f"The plan's criteria for this task:\n\n{_enclosed(case.criteria, f'CRITERIA {mark}')}")
    parts.append(f"The log:\n\n{_enclosed(case.log.words, f'LOG {mark}')}")
    parts.append("Now answer with the JSON object alone.\n")
    return "\n".join(parts)


def _enclosed(text: str, name: str) -> str:
    """With a look-alike for @, by which assistants attach files."""
    return f"<<<{name}\n{printable(text).strip().replace('@', '＠')}\n{name}>>>\n"
