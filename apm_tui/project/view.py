"""Puts a reading, the evidence and the journal together, and has each claim judged."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from apm_tui.assistants import ASSISTANTS
from apm_tui.journal.facts import BINDING, BINDINGS_SCOPE, CHANGE_REQUESTS, FOLLOW_UPS, RETURNS, ROUNDS
from apm_tui.journal.marks import marked_actions, marked_flags, unmarked_action
from apm_tui.model import WHOLE_RUN, Action, Evidence, FlagView, Run, RunView, Workspace, WorkspaceView, fields_of
from apm_tui.model.evidence import RunEvidence
from apm_tui.model.standing import Judgement, judge
from apm_tui.model.weighing import weighed
from apm_tui.project.handoffs import suggested_handoffs
from apm_tui.project.project import Project


def view_of(
    project: Project, reading: Workspace, evidence: Sequence[RunEvidence] | None = None, now: float | None = None
) -> WorkspaceView:
    """`evidence` has an entry for each run. Without it, as for the first frame, every claim is pending."""
    by_run: Sequence[RunEvidence | None] = evidence or [None] * len(reading.runs)
    runs = [_run_view(project, run, found, now or time.time()) for run, found in zip(reading.runs, by_run, strict=True)]
    unexamined = sum(bool(on.pending) for run in runs for owner, on in run.evidence.items() if owner != WHOLE_RUN)
    return WorkspaceView(root=reading.root, has_logs=reading.has_logs, runs=tuple(runs), unexamined=unexamined)


def _run_view(project: Project, run: Run, found: RunEvidence | None, now: float) -> RunView:
    journal, memory = project.journal, project.journal.memory(run.key)
    evidence, raised = found or RunEvidence({}, ())
    offered = [*run.actions, *suggested_handoffs(run, evidence.get(WHOLE_RUN, Evidence()))]
    actions = marked_actions(_for_their_panes(project, offered), memory)
    all_flags = [*weighed(raised, evidence), *run.flags]
    flags = marked_flags(run, all_flags, actions, memory, now, project.settings.rules.off)
    added: dict[str, Any] = {
        "actions": tuple(actions),
        "commands": tuple(map(unmarked_action, _for_their_panes(project, run.commands))),
        "flags": tuple(flags),
        "evidence": evidence,
        "judgements": _judgements(run, flags, found) if found else {},
        # These two only count attempts, which the first frame can do without.
        "follow_ups": len(journal.get(FOLLOW_UPS, run.key) or ()) if found else 0,
        "rounds": (journal.get(ROUNDS, run.key) or {}) if found else {},
        "change_requests": tuple(journal.get(CHANGE_REQUESTS, run.key) or ()),
        "returns": journal.get(RETURNS, run.key) or {},
    }
    return RunView(**fields_of(run) | added)


def _judgements(run: Run, flags: list[FlagView], found: RunEvidence) -> dict[str, Judgement]:
    flags_by_owner: dict[str, list[FlagView]] = defaultdict(list)
    for flag in flags:
        flags_by_owner[flag.owner].append(flag)
    owners = {log.owner for log in run.logs if log.claim == "success" and not log.superseded}
    return {owner: judge(flags_by_owner.get(owner, ()), found.by_owner[owner]) for owner in owners}


def _for_their_panes(project: Project, actions: Iterable[Action]) -> Iterable[Action]:
    """A command starts as the bound assistant wants it, so that one assistant may manage Workers of another."""
    for action in actions:
        binding = project.journal.get(BINDING, BINDINGS_SCOPE, action.chat)
        assistant = ASSISTANTS.get(binding.assistant) if binding else None
        yield action.with_prefix(assistant.command_prefix) if assistant else action
