"""A figure against its target, in a sentence or in a table's row."""

import re

from apm_tui.documents.tables import split_row
from apm_tui.evidence.text.context import LogContext
from apm_tui.evidence.text.statements import Statement

_NUMBER = r"(\d{1,9}(?:[.,]\d{1,2})?) ?(%|ms|s|kb|mb|fps|)"
_ACTUAL = r"(?<![\d.,/-])" + _NUMBER + r"[^\d.]{0,25}?"
_WANTED = r"(?: (?:of|was|is|de))?[\s:：=]{0,3}([<>≤≥]|)=? ?" + _NUMBER + r"(?![\d.,]?\d| ?[-–/])"
_TICK = re.compile("[✅✓✔]")


def misses_target(statement: Statement, log: LogContext) -> bool:
    """Whether a statement gives a figure and its target, in the same unit, and the figure is the worse."""
    text = _row_as_sentence(statement, log) or statement.text
    target_word = "(?:{target}|{bound})" if log.find("{coverage}", text) else "{target}"
    match = log.find(_ACTUAL + target_word + _WANTED, text)
    if not match or match[2] != match[5] or _TICK.search(statement.text):
        return False
    actual, target = (float(match[group].replace(",", ".")) for group in (1, 4))
    if match[3]:
        is_missed = actual < target if match[3] in ">≥" else actual > target
    elif log.find("{higher_is_better}", text):
        is_missed = actual < target
    else:
        is_missed = bool(log.find("{lower_is_better}", text)) and actual > target
    return is_missed and log.stands(statement, *(match.span() if text is statement.text else (0, 1)))


def _row_as_sentence(statement: Statement, log: LogContext) -> str:
    cells = dict(zip(statement.line.columns, split_row(statement.text), strict=False))
    target = next((cells[title] for title in cells if log.find("{target}", title)), "")
    actual = next((cells[title] for title in cells if log.find("{actual}", title)), "")
    return f"{next(iter(cells.values()))}: {actual} target {target}" if target and actual else ""
