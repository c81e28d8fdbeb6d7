"""What a run leaves to be remembered: each task's standing and evidence, its findings, and the flags let pass."""

import re
from typing import NamedTuple

from apm_tui.documents.document import Document
from apm_tui.model import FlagView, Log, RunView, Task
from apm_tui.model.evidence import OwnRun
from apm_tui.support.plain import listed, one_line, unmarked
from apm_tui.support.secrets import mask

_FINDINGS = r"^\W*(?:important )?findings?\b|compatibility|descobert|achado|hallazgo|phát hiện|发现"
_ISSUES = r"^\W*(?:open |known |remaining |outstanding )?(?:issues?|problemas?|vấn đề|问题)\W*$"
_NOTHING = re.compile(
    r"(?i)\W*(?:(?:none|n/?a|nothing|nenhum|ningun|não há|không|无)|no (?:\w+ ){0,3}(?:issues?|findings?|concerns?)|$)"
)
_SETTLED = re.compile(
    r"(?i)(?<!not )(?<!be )(?<!yet )\b(?:resolved|fixed|solved|resolvid[oa]|resuelt[oa])\b|已解决|已修复"
)
_ITEM = re.compile(r"(?m)^(?:[-*+]|\d+[.)]|#{3,6}) +|\n\s*\n(?=\S)")
_MOST_ITEMS = 12
_MOST_PLACES = 3


class TaskDigest(NamedTuple):
    task: Task
    log: Log | None
    standing: str
    evidence: list[str]
    findings: list[str]
    issues: list[str]
    accepted: list[FlagView]  # dismissed, or still open on work that was accepted
    flags: list[FlagView]  # those that await the user


def digest_of(run: RunView) -> list[TaskDigest]:
    logs = {log.task_key: log for log in sorted(run.logs, key=lambda log: (log.attempt, log.modified))}
    flags: dict[str, list[FlagView]] = {}
    for flag in (flag for flag in run.flags if not flag.group and not flag.previous):
        flags.setdefault(flag.task_key, []).append(flag)
    return [_of_task(run, task, logs.get(task.key), flags.get(task.key, [])) for task in run.tasks]


def _of_task(run: RunView, task: Task, log: Log | None, flags: list[FlagView]) -> TaskDigest:
    document = Document(log.page.path, log.page.text) if log else Document("", "")
    return TaskDigest(
        task,
        log,
        standing=(log and run.standing_of(log)) or "",
        evidence=_evidence(run, task),
        findings=_items(document, _FINDINGS),
        issues=[item for item in _items(document, _ISSUES) if not _SETTLED.search(item)],
        accepted=[flag for flag in flags if flag.dismissed or (flag.open and flag.quiet)],
        flags=[flag for flag in flags if flag.urgent],
    )


def _evidence(run: RunView, task: Task) -> list[str]:
    own_run, judgement = run.evidence_on(task.key).of_type(OwnRun), run.judgements.get(task.key)
    because = [judgement.because] if judgement and judgement.because else []
    if own_run is None:
        return because
    proof = own_run.proof
    result = listed(f"{proof.passed} passed", f"{len(proof.failures)} failed" if proof.failures else "", gap=", ")
    unnoticed = [f"no test noticed {place.label}" for place in proof.unnoticed[:_MOST_PLACES]]
    return [f"we ran {proof.command}: {result}", *because, *unnoticed]


def _items(document: Document, title: str) -> list[str]:
    headings = [each for each in document.headings if each.level == 2 and re.search(title, each.title, re.I)]
    bodies = [body for body in map(document.body, headings) if not _NOTHING.match(body[:80])]
    items = (one_line(unmarked(item), 600) for body in bodies for item in _ITEM.split(mask(body)[:20_000]))
    return [item for item in items if item.strip("-* ")][:_MOST_ITEMS]
