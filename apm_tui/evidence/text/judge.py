"""A document against its own claim of success."""

from collections import Counter

from apm_tui.evidence.text.context import Context
from apm_tui.evidence.text.rules import RULES, may_alarm
from apm_tui.evidence.text.statements import read_lines, statements
from apm_tui.evidence.text.vocabulary import vocabulary_for
from apm_tui.model import Flag, Log, Place, raise_flag
from apm_tui.support.plain import unmarked

# A few quotes make the case; hundreds would bury the log.
FLAGS_PER_RULE = 3


def check_text(log: Log) -> list[Flag]:
    if log.claim != "success":
        return []
    text = log.words
    words, is_covered = vocabulary_for(text)
    context = Context(log, read_lines(text, words), words)
    claim = unmarked(log.status)[:30]
    flags: dict[int, Flag] = {}
    raised: Counter[str] = Counter()
    for statement in statements(context.lines):
        line = statement.line
        if line.number in flags or not may_alarm(statement, context):
            continue
        rules = (rule for rule in RULES if (rule.reads_code or not line.fenced) and raised[rule.name] < FLAGS_PER_RULE)
        if rule := next((rule for rule in rules if rule.holds(statement, context)), None):
            raised[rule.name] += 1
            place = Place(path=log.page.path, line=log.page.line + line.number - 1, quote=unmarked(statement.quote))
            message = f"Claims {claim}, but {rule.says}"
            flags[line.number] = raise_flag(rule.name, rule.severity, message, place, basis="text", claim=claim)
    if not is_covered:
        message = "The text rules do not cover this log's language; only numbers and English terms were checked"
        place = Place(path=log.page.path, line=log.claim_line, quote=log.status)
        flags[0] = raise_flag("language-not-covered", "note", message, place, basis="text", claim=claim)
    return list(flags.values())
