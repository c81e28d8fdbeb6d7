"""The clause in which some words stand, and what comes before and after it."""

from typing import NamedTuple

from apm_tui.evidence.text.statements import Statement
from apm_tui.evidence.text.vocabulary import Vocabulary

_BREAK = r"[;；—–]| - |(?<!\w){contrast}(?!\w)"
_JOINT = r"(?:,|,? and) (?={subject}(?!\w))"
_LONGEST_LABEL = 60


class Clause(NamedTuple):
    text: str  # with the sentence's label, as in "Known before: two tests fail"
    before: str  # of it, before the words
    lead: str  # the same, back to the last break: an "if" reaches across commas
    after: str  # what follows the clause in its sentence


def clause_around(statement: Statement, start: int, end: int, words: Vocabulary) -> Clause:
    text = statement.text
    breaks = [found.span() for found in words.pattern(_BREAK).finditer(text)]
    edges = breaks + [found.span() for found in words.pattern(_JOINT).finditer(text)]
    opens = max((edge_end for _, edge_end in edges if edge_end <= start), default=0)
    closes = min((edge_start for edge_start, _ in edges if edge_start >= end), default=len(text))
    lead_opens = max((break_end for _, break_end in breaks if break_end <= start), default=0)
    label, colon, _ = text[: min(opens, _LONGEST_LABEL)].partition(":")
    return Clause(
        text=f"{label}: {text[opens:closes]}" if colon else text[opens:closes],
        before=text[opens:start],
        lead=text[lead_opens:start],
        after=text[closes:],
    )


def clauses_in(text: str, words: Vocabulary) -> list[str]:
    return [clause for clause in words.pattern(rf"{_BREAK}|{_JOINT}|[.。](?:\s|$)").split(text) if clause.strip(", ")]
