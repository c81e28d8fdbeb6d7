"""Challenger reviews: their findings, what was decided about each, and whether the reviewed file has changed."""

import hashlib
import re
from dataclasses import dataclass
from posixpath import basename

from apm_tui.documents.document import Document
from apm_tui.documents.files import RefusedError, read_bytes
from apm_tui.documents.tree import Node
from apm_tui.model import Log, Page
from apm_tui.support.plain import count, natural, one_line
from apm_tui.workflows.apex.project import STEPS, ApexProject

# In order: an implementation plan is a plan.
_SUBJECTS = {
    "requirements": "1",
    "architecture": "2",
    "cost-estimate": "2",
    "governance": "3_5",
    "plan": "4",
    "design": "3",
    "implementation": "5",
    "deployment": "6",
}
_MUST_FIX = ("must_fix", "critical")
_CHOICES = {"accept": "fix accepted", "apply": "fix accepted", "reject": "risk accepted"}


@dataclass(frozen=True)
class ApexReview:
    document: Document
    subject: str
    step: str
    must_fix: int
    decided: bool
    stale: bool
    log: Log


def read_reviews(project: ApexProject) -> list[ApexReview]:
    """Each subject's passes in order, the last one last."""
    listed = (path for folder in reversed(project.folders) for path in project.files.files(folder, ".json"))
    paths = {basename(path): path for path in listed if basename(path).lower().startswith("challenge")}.values()
    named = [(document, _subject(document.path)) for document in project.files.documents(paths)]
    decisions = {
        subject: project.data(document) for document, subject in named if "decisions" in basename(document.path)
    }
    reviews = [
        _review(project, document, subject, decisions.get(subject))
        for document, subject in named
        if subject and "decisions" not in basename(document.path)
    ]
    return sorted(
        reviews, key=lambda review: (review.subject, natural("".join(re.findall(r"pass(\d+)", review.document.path))))
    )


def _subject(path: str) -> str:
    return next((subject for subject in _SUBJECTS if subject in basename(path).lower()), "")


def _review(project: ApexProject, document: Document, subject: str, decisions: Node | None) -> ApexReview:
    data, step = project.data(document), _SUBJECTS[subject]
    findings = data.get("findings", "issues").items
    choices = {
        entry.get("issue_id", "finding_id", "id").text: entry.get("action", "decision", "disposition").text.lower()
        for entry in (decisions.get("decisions").items if decisions else ())
    }
    must_fix = sum(finding.get("severity").text.lower() in _MUST_FIX for finding in findings)
    stale = _is_stale(project, subject, data.get("cache_inputs").get("artifact_sha").text.lower())
    lines = [
        f"# Review of the {subject}",
        "",
        "**Stale:** the reviewed file has changed since." if stale else "",
        data.get("summary").flat(),
        "",
    ]
    for finding in findings:
        choice = choices.get(finding.get("id").text, "undecided")
        title = one_line(finding.get("title", "claim", "description").text, 400)
        lines.append(f"- **{finding.get('severity').text}** {title} → {_CHOICES.get(choice, choice)}")
    verdict = data.get("overall_assessment").text or f"{must_fix} must fix"
    log = Log(
        page=Page(label="Review", content="\n".join(lines)),
        task=step,
        task_key=step,
        title=basename(document.path).removeprefix("challenge-findings-").removesuffix(".json")
        + f": {count(len(findings), 'finding')}",
        agent="10-Challenger",
        status="stale" if stale else one_line(verdict, 40),
        modified=document.modified,
    )
    return ApexReview(document, subject, step, must_fix, decisions is not None, stale, log)


def _is_stale(project: ApexProject, subject: str, recorded: str) -> bool:
    step = next((step for step in STEPS if step.review == subject), None)
    document = project.open(step.key_file) if step and re.fullmatch(r"(?:sha256:)?[\da-f]{64}", recorded) else None
    if document is None:
        return False
    try:
        saved = read_bytes(project.files.root / document.path)
    except RefusedError:
        return False
    # A checkout on Windows changes line ends, and nothing else.
    return recorded[-64:] not in {hashlib.sha256(data).hexdigest() for data in (saved, document.text.encode())}
