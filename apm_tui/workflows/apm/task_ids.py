"""Task ids, Worker names and titles as both APM versions write them."""

import re
import unicodedata
from functools import lru_cache

from apm_tui.support.plain import unmarked

# 2.3, 1.10, 2.3a, 1.4a-redo, 2.3.1, 4B.C1, S1.2, 5.2+
ID = r"[A-Za-z]{0,2}\d{1,4}[A-Za-z]?(?:\.[A-Za-z]?\d{1,4}[A-Za-z]{0,2}){1,3}(?:(?<=[a-z])-[a-z]{1,12}\b|\+)?"
TASK_WORD = r"(?:task|tarefa|tarea|opgave|nhiệm vụ|任务)"
STAGE_WORD = r"(?:stage|phase|fase|etapa|estágio|giai đoạn|阶段)"

_ANY_ID = re.compile(rf"(?<![\w.]){ID}")
_NAMED_ID = re.compile(rf"{TASK_WORD}(?: log| report)?[\s:#_–—-]{{0,5}}({ID})", re.I)
_PADDING = re.compile(r"(?<!\d)0+(?=\d)")


def unpadded(task_id: str) -> str:
    return _PADDING.sub("", task_id) if "0" in task_id else task_id


def ids_in(text: str) -> list[str]:
    return [unpadded(found) for found in _ANY_ID.findall(text)]


def named_id(text: str) -> str:
    """The id in `Task 2.1`, as opposed to a version number."""
    match = _NAMED_ID.search(unmarked(text[:400]))
    return unpadded(match[1]) if match else ""


def joined_id(stage: str, task: str) -> str:
    """From front matter, whose `task` is either the part after the dot or the whole id."""
    if whole := ids_in(task[:40]):
        return whole[0]
    stage_part, task_part = re.search(r"\d+[A-Za-z]?", stage), re.match(r"\d+[A-Za-z]{0,2}(?:-[a-z]+)?", task)
    return unpadded(f"{stage_part[0]}.{task_part[0]}") if stage_part and task_part else ""


def joined_ids(stage: str, tasks: str) -> list[str]:
    """The ids of a stage's tasks, where `tasks` lists several: `1, 2`, `1-3` or `2.1 and 2.2`."""
    if span := re.fullmatch(r"(\d{1,2}) ?[-–] ?(\d{1,2})", tasks):
        parts = [str(number) for number in range(int(span[1]), int(span[2]) + 1)]
    else:
        parts = re.split(r" ?(?:[,+&/;]|\band\b) ?(?=(?:task )?\d)", tasks[:200], flags=re.I)
    return [task_id for part in parts if (task_id := joined_id(stage, part.strip()))]


def stage_of(task_id: str) -> str:
    return task_id.partition(".")[0]


@lru_cache(maxsize=256)
def slug(name: str) -> str:
    return "-".join(re.findall(r"\w+", unmarked(unicodedata.normalize("NFC", name[:200])).partition("(")[0].lower()))


def likeness(title: str, other: str) -> float:
    """The share of the shorter title's words that the other has too."""
    first, second = _stems(title), _stems(other)
    return len(first & second) / min(len(first), len(second)) if first and second else 0


@lru_cache(maxsize=1024)
def _stems(title: str) -> set[str]:
    words = re.findall(r"[\u4e00-\u9fff]|[^\W\d_]{3,}", title[:300].lower())
    return {word[:5] for word in words if word not in ("task", "log", "the", "and", "for", "with")}
