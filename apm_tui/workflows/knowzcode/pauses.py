"""Why an autonomous run waits for the user at the audit gate, while its header still says Active."""

import re

from apm_tui.documents.document import Document

_AUDIT_HEADING = re.compile(r"audit|\b2B\b|gate #?3", re.I)
_EARLIER_HEADING = re.compile(r"\b1[AB]\b|gate #?[12]|impact|change set", re.I)
_PUT_RIGHT = re.compile(r"(?<!not )(?<!un)\b(?:fixed|resolved|remediated|addressed|cleared)\b", re.I)
_CAUSES = {
    "a blocking finding": r"\[(?:SECURITY|COMPLIANCE|DESIGN-CONCERN)-BLOCK\]",
    "a high or critical security finding": (
        r"(?<!assessment: )\b(?:critical|high)\W{1,4}[1-9]"
        r"|(?<![\w.])(?:[1-9]\d?|one|two|a) (?:critical|high)\b[\w -]{0,20}finding"
    ),
    "an unfinished security review": r"security.{0,40}\[Pending\]|\[Pending\].{0,40}security",
    "it has paused": r"autonomous mode\W{0,4}paused",
}
_COVERAGE = re.compile(r"criteria coverage\W{1,8}(\d{1,4}) ?(?:/|of) ?(\d{1,4})", re.I)


def cause_of_pause(document: Document) -> str:
    """By the last audit."""
    lines = [line[:400] for line in _last_audit(document) if not _PUT_RIGHT.search(line)]
    for cause, pattern in _CAUSES.items():
        if any(re.search(pattern, line, re.I) for line in lines):
            return cause
    if any(int(met) < int(total) for line in lines for met, total in _COVERAGE.findall(line)):
        return "criteria are left uncovered"
    return ""


def _last_audit(document: Document) -> list[str]:
    headings = [heading for heading in document.headings if heading.level > 1]
    audits = [heading for heading in headings if _AUDIT_HEADING.search(heading.title)]
    if not audits:
        earlier = [heading for heading in headings if _EARLIER_HEADING.search(heading.title)]
        return [line for n, line in document.prose() if not any(each.line <= n <= each.end for each in earlier)]
    # A round is the last heading with a completion figure of its own; subsections such as "Security audit" follow it.
    rounds = [each for each in audits if re.search(r"completion\W", document.body(each), re.I)] or audits
    return [line for _, line in document.prose(rounds[-1].line)]
