"""A document against its own claim of success."""

from collections import Counter
from dataclasses import replace

from apm_tui.evidence.text.context import LogContext
from apm_tui.evidence.text.rules import FAILING_CHECK, RULES, Certainty, TextRule, is_about_failing_tests, may_alarm
from apm_tui.evidence.text.statements import Statement, read_lines, statements
from apm_tui.evidence.text.vocabulary import vocabulary_for
from apm_tui.model import Flag, Log, Place, raise_flag
from apm_tui.support.plain import unmarked

# A few quotes make the case; hundreds would bury the log. Notes are counted apart, so they never crowd out a flag.
FLAGS_PER_RULE = 3


def check_text(log: Log) -> list[Flag]:
    """The flags and notes that a log's own words raise against its claim of success: at most one for a line."""
    if log.claim != "success":
        return []
    words, is_covered = vocabulary_for(log.words)
    context = LogContext(log, read_lines(log.words, words), words)
    flags: dict[int, Flag] = {}
    raised: Counter[tuple[str, Certainty]] = Counter()
    for statement in statements(context.lines):
        line = statement.line
        earlier = flags.get(line.number)
        if (earlier and earlier.severity != "note") or not may_alarm(statement, context):
            continue
        for rule in RULES:
            if (line.fenced and not rule.reads_code) or raised[rule.name, Certainty.PLAIN] >= FLAGS_PER_RULE:
                continue
            certainty = rule.judge(statement, context)
            has_room_for_a_note = line.number not in flags and raised[rule.name, Certainty.HINT] < FLAGS_PER_RULE
            if certainty is Certainty.PLAIN or (certainty is Certainty.HINT and has_room_for_a_note):
                raised[rule.name, certainty] += 1
                flags[line.number] = _flag(rule, certainty, statement, context)
            if certainty is Certainty.PLAIN:
                break
    if not is_covered:
        message = "The text rules do not cover this log's language; only numbers and English terms were checked"
        place = Place(path=log.page.path, line=log.claim_line, quote=log.status)
        flags[0] = raise_flag("language-not-covered", "note", message, place, basis="text", claim=_claim(log))
    return list(flags.values())


def _flag(rule: TextRule, certainty: Certainty, statement: Statement, context: LogContext) -> Flag:
    page, claim = context.log.page, _claim(context.log)
    place = Place(path=page.path, line=page.line + statement.line.number - 1, quote=unmarked(statement.quote))
    is_plain = certainty is Certainty.PLAIN
    message = f"Claims {claim}, but {rule.says if is_plain else rule.hints}"
    flag = raise_flag(rule.name, rule.severity if is_plain else "note", message, place, basis="text", claim=claim)
    return replace(flag, is_about_failing_tests=rule is FAILING_CHECK and is_about_failing_tests(statement, context))


def _claim(log: Log) -> str:
    return unmarked(log.status)[:30]
