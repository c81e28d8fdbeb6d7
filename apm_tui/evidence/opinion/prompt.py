"""The text that a model gets. All that comes from the project is masked."""

from importlib.resources import files

from apm_tui.evidence.opinion.facts import Case
from apm_tui.support.plain import digest, printable
from apm_tui.support.secrets import mask

_LONGEST_OBJECTIVE = 8_000


def instructions(has_diff: bool) -> str:
    names = ["prompt.md", "prompt_on_diff.md"] if has_diff else ["prompt.md"]
    return "\n".join((files(__package__) / name).read_text("utf-8") for name in names)


def project_texts(case: Case, patch: str) -> dict[str, str]:
    """What the model is told of the project, by the heading that it stands under."""
    task = case.task
    objective = f"{task.title}\n{task.objective}" if task and patch else ""
    texts = {
        "The plan's criteria for this task": mask(task.criteria) if task else "",
        "The log": mask(case.log.words),
        "What the task asked for": mask(objective)[:_LONGEST_OBJECTIVE],
        "The diff": patch,
    }
    return {heading: text for heading, text in texts.items() if text}


def prompt_for(case: Case, patch: str) -> str:
    texts = project_texts(case, patch)
    # A text cannot hold its own hash, so it cannot fake the line that ends it.
    mark = digest(*texts.values())
    enclosed = (f"{heading}:\n\n{_enclosed(text, f'DATA {mark}')}" for heading, text in texts.items())
    return "\n".join([instructions(bool(patch)), *enclosed, "Now answer with the JSON object alone.\n"])


def _enclosed(text: str, name: str) -> str:
    """With a look-alike for @, by which assistants attach files."""
    return f"<<<{name}\n{printable(text).strip().replace('@', '＠')}\n{name}>>>\n"
