"""A model's findings as flags. One counts only if its quote is really in the log, or in the diff."""

import re
import unicodedata
from bisect import bisect_right
from itertools import accumulate
from typing import get_args

from unidiff.patch import PatchSet

from apm_tui.evidence.opinion.facts import DiffDoubt, DiffRule, ModelFinding, Opinion
from apm_tui.model import Flag, Log, Place, raise_flag
from apm_tui.model.evidence import Answer, Failed, SecondOpinion
from apm_tui.support.plain import unmarked
from apm_tui.support.secrets import mask

_SHORTEST_QUOTE = 3  # letters and digits


def evidence_from(opinion: Opinion, log: Log) -> Answer:
    if opinion.fault:
        return Failed(reason=f"no second opinion: {opinion.fault}")
    lines = [_bare(line) for line in mask(log.words).split("\n")]
    flags: dict[int, Flag] = {}
    for finding in opinion.findings:
        if (index := _line_of(_bare(finding.quote), lines)) is not None:
            flags.setdefault(index, _flag(finding, log, index))
    raised = (*flags.values(), *(_diff_flag(found, log) for found in opinion.in_diff))
    is_unfounded = bool(opinion.findings and not raised)
    return SecondOpinion(flags=raised, has_unfounded_findings=is_unfounded, unread=opinion.unread)


def sorted_out(findings: list[ModelFinding], patch: str) -> Opinion:
    """Each finding about the diff is given the line that it quotes."""
    files = PatchSet([f"{line}\n" for line in patch.split("\n")])
    added = [(file.path, line) for file in files for hunk in file for line in hunk if line.is_added]
    lines = [_bare(line.value) for _, line in added]
    others, in_diff = [], []
    for finding in findings:
        is_about_diff = finding.rule in get_args(DiffRule)
        if is_about_diff and (index := _line_of(_bare(finding.quote.lstrip("+")), lines)) is not None:
            path, line = added[index]
            in_diff.append(DiffDoubt(finding=finding, path=path, line=line.target_line_no or 0))
        else:
            others.append(finding)
    return Opinion(findings=tuple(others), in_diff=tuple(in_diff))


def _bare(text: str) -> str:
    """Without what a model changes as it copies: spaces, Markdown's marks, and the style of quotes."""
    return re.sub(r"[\s*`\"'“”‘’\\]", "", unicodedata.normalize("NFKC", text).casefold())


def _line_of(quote: str, lines: list[str]) -> int | None:
    """Where it starts: a sentence may be wrapped over several lines."""
    if len(re.findall(r"\w", quote)) < _SHORTEST_QUOTE:
        return None
    if quote in lines:
        return lines.index(quote)
    position = "".join(lines).find(quote)
    return None if position < 0 else bisect_right(list(accumulate(map(len, lines))), position)


def _flag(finding: ModelFinding, log: Log, index: int) -> Flag:
    claim = unmarked(log.status)[:30]
    place = Place(path=log.page.path, line=log.page.line + index, quote=unmarked(finding.quote.replace("＠", "@")))
    message = f"Claims {claim}, but your model objects: {finding.why[:200] or finding.rule}"
    return raise_flag(finding.rule, "warning", message, place, log, basis="opinion", claim=claim)


def _diff_flag(found: DiffDoubt, log: Log) -> Flag:
    finding = found.finding
    gist = f"your model objects: {finding.why[:200] or finding.rule}"
    quote = f"{found.path}: {finding.quote.replace('＠', '@').lstrip('+ ')}"
    place, message = Place(path=log.page.path, line=log.claim_line, quote=quote), f"Claims {log.status}, but {gist}"
    return raise_flag(
        finding.rule, "warning", message, place, log, basis="opinion", gist=gist, file=found.path, file_line=found.line
    )
