"""What to say in KnowzCode's one chat. Its gates take free text, and no field records a waiting one."""

from dataclasses import replace
from typing import Any

from apm_tui.documents.document import Document
from apm_tui.documents.status_words import state_of
from apm_tui.model import Action, Page
from apm_tui.support.plain import count, digest, inert
from apm_tui.workflows.knowzcode.workgroup import PHASES, WorkGroup

CHAT = "knowzcode"

_GATES = {
    "1A": ("Gate #1: approve the Change Set", "I approve the Change Set. Proceed.", "Change the Change Set:"),
    "1B": ("Gate #2: approve the specs", "I approve the specs. Proceed.", "Change the specs:"),
    "2B": ("Gate #3: accept the audit", "Proceed to finalization.", "Fix these gaps first:"),
}
_OTHER_CHOICES = (
    ("Fix the gaps, then audit again.", "Gate #3: or have the gaps fixed", ""),
    ("Modify the specs to match the code.", "Gate #3: or change the specs to match the code", ""),
    ("Cancel this WorkGroup.", "Gate #3: or cancel the WorkGroup", "This abandons the WorkGroup and its work."),
)


def say(text: str, summary: str, **more: Any) -> Action:
    fields: dict[str, Any] = {
        "kind": "continue",
        "agent": CHAT,
        "chat": CHAT,
        "text": text,
        "summary": summary,
        "content": digest(summary),
    }
    return Action(**fields | more)


FLUSH = say("/knowz flush", "flush queued captures")
COMMANDS = (
    say("/knowzcode:regroup", "write a handoff before clearing the chat"),
    FLUSH,
    say("/knowzcode:work", "start new work"),
    say("/knowzcode:fix", "make a tiny change"),
    say("#prompt:knowzcode-continue", "continue, in Copilot"),
    say("#prompt:knowzcode-work", "start new work, in Copilot"),
    say("/kc:continue", "continue, in an older install"),
    say("/kc:work", "start new work, in an older install"),
)


def flush(queues: list[Document]) -> list[Action]:
    if not (queued := sum(heading.level == 3 for queue in queues for heading in queue.headings)):
        return []
    summary, since = f"{count(queued, 'capture')} queued for the vault", max(queue.modified for queue in queues)
    return [say(FLUSH.text, summary, content=digest(*(queue.text for queue in queues)), since=since)]


def next_actions(
    group: WorkGroup, page: Page | None, specs: list[Page], handoff: Document | None, since: float
) -> list[Action]:
    if handoff:
        text = f"resume handoff {inert(handoff.path)}"
        return [
            say(
                text,
                "a handoff waits",
                new_chat=True,
                material=(handoff.page("Handoff"),),
                content=digest(handoff.text),
                since=handoff.modified,
            )
        ]
    phase = f"phase {group.phase}, {PHASES[group.phase]}" if group.phase else "its open nodes"
    resume = say("continue", f"go on with {phase}", inferred=True, since=since, request_opening="Before you continue:")
    is_finished = state_of(group.history.get(group.phase, "")) == "done"
    pause = _pause(group)
    has_material = {"1A": group.changes, "1B": specs, "2B": group.audit or pause}.get(group.phase)
    is_passed = any(later > group.phase and state_of(status) == "active" for later, status in group.history.items())
    if is_passed or group.phase not in _GATES or not (is_finished or has_material) or (group.autonomous and not pause):
        return [resume]
    summary, approval, request_opening = _GATES[group.phase]
    if group.phase == "2B" and group.audit:
        summary += f" ({group.audit[0]}% complete)"
    material = (*(specs if group.phase == "1B" else ()), *([page] if page else []))
    gate = say(
        approval,
        summary,
        kind="approve",
        request_opening=request_opening,
        material=material,
        inferred=True,
        since=since,
    )
    if pause:
        caution = f"Proceeding accepts the gaps, and there is cause to stop: {pause}."
        gate = replace(gate, summary=f"{summary}; paused: {pause}", caution=caution)
    choices = _with_other_choices(gate) if group.phase == "2B" else [gate]
    return choices if is_finished or pause else [*choices, resume]


def _pause(group: WorkGroup) -> str:
    if group.phase != "2B" or not group.autonomous:
        return ""
    return "the audit is under 50%" if group.audit and group.audit[0] < 50 else group.pause


def _with_other_choices(gate: Action) -> list[Action]:
    """The audit gate has four answers. Once one is delivered, the others go."""
    choices = [gate]
    for text, summary, caution in _OTHER_CHOICES:
        content = digest(summary, *(page.text for page in gate.material))
        choices.append(say(text, summary, content=content, caution=caution, inferred=True, since=gate.since))
    return [
        replace(choice, needless_after=tuple(other.thread_id for other in choices if other is not choice))
        for choice in choices
    ]
