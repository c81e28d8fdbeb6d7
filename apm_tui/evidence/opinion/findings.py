"""A model's findings as flags. One counts only if its quote is really in the log."""

import re
import unicodedata
from bisect import bisect_right
from itertools import accumulate

from apm_tui.evidence.opinion.facts import ModelFinding, Opinion
from apm_tui.model import Flag, Log, Place, raise_flag
from apm_tui.model.evidence import Answer, Failed, SecondOpinion
from apm_tui.support.plain import unmarked

_SHORTEST_QUOTE = 3  # letters and digits


def evidence_from(opinion: Opinion, log: Log) -> Answer:
    if opinion.fault:
        return Failed(reason=f"no second opinion: {opinion.fault}")
    lines = [_bare(line) for line in log.words.split("\n")]
    flags: dict[int, Flag] = {}
    for finding in opinion.findings:
        if (index := _line_of(_bare(finding.quote), lines)) is not None:
            flags.setdefault(index, _flag(finding, log, index))
    return SecondOpinion(flags=tuple(flags.values()), has_unfounded_findings=bool(opinion.findings and not flags))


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
