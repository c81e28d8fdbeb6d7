"""What agents mean by the many ways they write a status."""

import re
from functools import lru_cache
from typing import TypeVar

from apm_tui.model import Claim, State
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
    r"active|dispatched|in progress|wip\b|running|started|assigned|working|ongoing|follow.?up|re-?dispatched|reopened"
    r"|ativ[oa]|activ[oa]|em andamento|em progresso|em execução|en curso|en progreso|despachad|đang|进行中"
)

_WAITING = (
    r"waiting|awaiting|pending|queued|not (?:yet )?(?:started|dispatched)|to ?do|planned|backlog|pendente"
    r"|pendiente|aguardando|esperando|en espera|não iniciad|no iniciad|(?:a|por) \w+[aei]r\b|chờ|chưa|等待|待|未开始"
)
_IN_REVIEW = r"(?:in|under|awaiting|pending|needs|ready for|em|en) (?:review|revis[ãi](?!on))|review\b"
_SET_ASIDE = r"skipped|deferred|cancel|dropped|superseded|obsolete|removed|archived|descartad|adiad|won.?t|n/a"

_STATES: list[tuple[State, re.Pattern[str]]] = [
    ("review", re.compile(rf"{_IN_REVIEW}|{_PARTIAL}")),
    ("done", re.compile(rf"{_FINISHED}|reviewed")),
    ("blocked", re.compile(rf"{_STOPPED}|{_FAILED}")),
    ("active", re.compile(_UNDER_WAY)),
    ("ready", re.compile(r"ready|pront[oa]|list[oa]\b|sẵn sàng|就绪")),
    ("waiting", re.compile(_WAITING)),
    ("skipped", re.compile(_SET_ASIDE)),
]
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


def _read(status: str, words: list[tuple[T, re.Pattern[str]]], marks: dict[str, T]) -> T | None:
    """Only the leading words count: what follows is commentary, such as `Active (1.1 is done)`."""
    text = unmarked(re.sub(r"~~[^~]*~~", "", status[:200])).lower().replace("_", " ")
    leading = re.sub(r"^\W+", "", text).replace("-", " ")
    meaning = next((meaning for meaning, pattern in words if pattern.match(leading)), None)
    return meaning or marks.get(text.strip()[:1])


@lru_cache(maxsize=2048)
def state_of(status: str) -> State | None:
    return _read(status, _STATES, _STATE_MARKS)


def claim_of(status: str) -> Claim:
    return _read(status, _CLAIMS, _CLAIM_MARKS) or "none"
