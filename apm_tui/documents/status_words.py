"""What agents mean by the many ways they write a status."""

import re
import unicodedata
from functools import lru_cache
from typing import TypeVar

from apm_tui.model import SETTLED, Claim, State
from apm_tui.support.plain import unmarked

T = TypeVar("T")

_FINISHED = (
    r"done|complete|success|succeeded|merged|finished|closed|accepted|approved|verified|passed|delivered|ok\b"
    r"|conclu[ií]d|conclus|feit[oa]|finaliza|completad|complet[oa]\b|hech[oa]|terminad|sucesso|[ée]xito|exitos"
    r"|færdig|erledigt|hoàn thành|hoàn tất|đã xong|xong|已?完成|成功"
)
_PARTIAL = r"partial|parcial|incomplete|mostly|một phần|部分"
_FAILED = r"fail|error|falh|fall[oói]|thất bại|失败"
_STOPPED = r"blocked|halted|escalated|paused|on hold|stuck|bloquead|pausad|bị chặn|阻塞|needs (?:revision|replan)"
_UNDER_WAY = (
    r"active|dispatched|in progress|wip|running|started|assigned|working|ongoing|follow.?up|re ?dispatched|reopened"
    r"|ativ[oa]|activ[oa]|em andamento|em progresso|em execução|en curso|en progreso|despachad[oa]|đang|进行中|aktiv"
)
_WAITING = (
    r"waiting|awaiting|pending|queued|not (?:yet )?(?:started|dispatched)|to ?do|planned|backlog|pendente"
    r"|pendiente|aguardando|esperando|en espera|não iniciad[oa]|no iniciad[oa]"
    r"|(?:a|por) \w+[aei]r|chờ|chưa|等待|待|未开始"
)
_IN_REVIEW = (
    r"(?:in|under|awaiting|pending|needs|ready for|em|en) (?:\w+ )?"
    r"(?:review|revisão|revisión|validation|verification|qa)|ready for approval|review"
)
_SET_ASIDE = (
    r"skipped|deferred|cancell?ed|cancelad[oa]|dropped|superseded|obsolete|removed|archived|descartad[oa]|adiad[oa]"
    r"|won.?t|n/a"
)
_DONE = (
    r"done|completed?(?! (?:the|an?|it|this|by|when|once|after|before|if)\b)|completed|succeeded|merged|finished"
    r"|conclu[ií]d[oa]|conclusão|feit[oa]|finalizad[oa]|completad[oa]|complet[oa]|hech[oa]|terminad[oa]|terminée?"
    r"|færdig|erledigt|abgeschlossen|fertig|hoàn thành|hoàn tất|đã xong|xong|已?完成"
)
# These mean done only with no word after them: "Approved to start", "Passed to the Worker".
_DONE_ALONE = r"success(?:ful)?|closed|accepted|approved|verified|passed|reviewed|ok|sucesso|[ée]xito|成功"
_WORD_ENDS = r"(?![a-zà-ỹ])"

_STATES: list[tuple[State, re.Pattern[str]]] = [
    ("review", re.compile(rf"(?:{_IN_REVIEW}){_WORD_ENDS}|{_PARTIAL}")),
    ("done", re.compile(rf"(?:{_DONE}){_WORD_ENDS}|(?:{_DONE_ALONE})(?!\w| (?!and )[a-zà-ỹ])")),
    ("blocked", re.compile(rf"{_STOPPED}|{_FAILED}")),
    ("active", re.compile(rf"(?:{_UNDER_WAY}){_WORD_ENDS}")),
    ("ready", re.compile(rf"(?:ready|pront[oa]|list[oa]|sẵn sàng|就绪){_WORD_ENDS}")),
    ("waiting", re.compile(rf"(?:{_WAITING}){_WORD_ENDS}")),
    ("skipped", re.compile(rf"(?:{_SET_ASIDE}){_WORD_ENDS}")),
]
_ARROW = re.compile(r"→|⇒|➜|[-=]+>")
_CHECKBOX = re.compile(r"[\s*-]*\[([ x])\]")
_CLAUSE_END = re.compile(r"[(),;/|—–]| - |\b(?:but|now|then)\b")
_TAKEN_BACK = re.compile(
    r"^\W*\?|^\W*(?:not\b|soon|when|once|if\b|by (?:the )?worker|except|in part)"
    r"|^[\W]*(?:but )?(?:pending|awaiting|needs|in|under|to be) (?:\w+ )?review"
)
_TICKS: dict[str, State] = {"x": "done", " ": "waiting"}
_STATE_MARKS: dict[str, State] = {
    "✅": "done",
    "✔": "done",
    "✓": "done",
    "🔄": "active",
    "🚧": "active",
    "❌": "blocked",
}
_STATE_MARKS |= {"⏸": "blocked", "🔲": "waiting", "⬜": "waiting", "⏳": "waiting"}

_CLAIMS: list[tuple[Claim, re.Pattern[str]]] = [
    ("partial", re.compile(_PARTIAL)),
    ("success", re.compile(rf"(?:(?:task|fully|all steps|steps? [\d &,]+|100%) )?(?:{_FINISHED})")),
    ("failed", re.compile(rf"{_FAILED}|{_STOPPED}")),
]
_CLAIM_MARKS: dict[str, Claim] = {"✅": "success", "❌": "failed"}


def _plain(status: str) -> str:
    """In lower case, without marks or what is struck through."""
    text = unmarked(re.sub(r"~~[^~]*~~|<(?:del|s)>.*?</(?:del|s)>", "", status[:200]))
    return unicodedata.normalize("NFC", re.sub(r"</?\w+ ?/?>", " ", text)).lower().replace("_", " ").strip()


def _leading(text: str, words: list[tuple[T, re.Pattern[str]]]) -> tuple[T | None, str]:
    """What the first words mean, and the rest."""
    text = re.sub(r"(?<=\w)-(?=\w)", " ", re.sub(r"^\W+", "", text))
    for meaning, pattern in words:
        if match := pattern.match(text):
            return meaning, text[match.end() :]
    return None, text


@lru_cache(maxsize=2048)
def state_of(status: str) -> State | None:
    """None unless it says one thing. What follows the first words is commentary: `Active (1.1 is done)`."""
    text = _plain(status)
    if box := _CHECKBOX.match(text):
        state = state_of(text[box.end() :]) if text[box.end() :].strip() else _TICKS[box[1]]
        return state if (state in SETTLED) == (box[1] == "x") else None
    *earlier, latest = _ARROW.split(text)
    if earlier and all(_is_bare_status(step) for step in earlier) and (state := state_of(latest)):
        return state
    state, rest = _leading(text, _STATES)
    if state is None:
        marked = _STATE_MARKS.get(text[:1])
        has_other_words = re.match(r"[^(]*[^\W\d]", text)
        return None if has_other_words and marked != "active" else marked
    if state in SETTLED and _TAKEN_BACK.match(rest):
        return None
    others = (_leading(clause, _STATES)[0] for clause in _CLAUSE_END.split(rest)[:3] if _is_bare_status(clause))
    return None if any((other in SETTLED) != (state in SETTLED) for other in others) else state


def _is_bare_status(text: str) -> bool:
    state, rest = _leading(text, _STATES)
    return state is not None and not re.search(r"[^\W\d]", rest)


def claim_of(status: str) -> Claim:
    text = _plain(status).removeprefix("[x]")
    return _leading(text, _CLAIMS)[0] or _CLAIM_MARKS.get(text[:1], "none")
