"""What a task's plan says that bears on whether our own run is enough."""

import re

from apm_tui.evidence.repository.scope import planned_files
from apm_tui.model import Task
from apm_tui.support.file_kinds import is_document
from apm_tui.support.plain import unmarked

_PERSON = r"(?:user|human|owner|maintainer)"
# A product's own users appear in criteria too ("a user can sign in"), so only the wordings of a judgement count.
_WORDINGS = (
    rf"(?:^|[.;:(]\s*|\b(?:the|and|then) ){_PERSON} (?:\w+ly )?(?:confirms|verifies|approves|validates|inspects)",
    rf"\b{_PERSON} (?:\w+ly )?(?:signs off|reviews (?:and|the|it)|(?:checks|tests) (?:that|it|the|by))\b",
    rf"\b{_PERSON} (?:will|must|should|to) (?:\w+ly )?(?:confirm|verify|review|approve|validate|inspect|check|test)\b",
    rf"\b(?:confirmed|verified|reviewed|approved|validated|checked|tested) (?:\w+ ){{0,2}}by (?:the |a )?{_PERSON}\b",
    rf"\b{_PERSON}(?:'s)? (?:sign-off|approval|review|judge?ment)\b(?! (?:flow|form|page|queue|model|api))",
    rf"\b(?:requires?|needs?|awaits?) {_PERSON} (?:validation|verification|confirmation|testing)",
    rf"(?:^|[.;]\s*){_PERSON}(?: validation)?\s*(?:[:—–]|- |\.?$)|\({_PERSON}(?: validation)?\)",
    r"\b(?:manual|visual) (?:test|check|review|verification|inspection|validation|confirmation|qa)",
    r"\bmanually (?:test|check|review|verif|inspect|validat|confirm)",
    r"\b(?:test|check|verif|confirm)\w* (?:manually|by hand)",
    r"\b(?:valida[çc][ãa]o|validaci[óo]n|revis[ãa]o|revisi[óo]n|teste|prueba) (?:visual|guiada|manual)",
    r"\b(?:confirm|valid|aprov|aprob|verific)\w+ (?:pelo|com o|por el|con el) usu[áa]rio",
)
_LEFT_TO_A_PERSON = re.compile("|".join(_WORDINGS), re.I | re.M)
_NEGATED = re.compile(r"(?i)\b(?:no|not|without|never|instead of|rather than|sem|sin)\b[^.;,]{0,30}$")


def leaves_validation_to_user(task: Task) -> bool:
    criteria = re.sub(r"(?m)^\W+", "", unmarked(task.criteria[:4_000]))
    return any(not _NEGATED.search(criteria[: found.start()]) for found in _LEFT_TO_A_PERSON.finditer(criteria))


def names_only_prose(task: Task) -> bool:
    """Whether the plan's Output names files, and all of them are documents."""
    files = planned_files(task)
    return bool(files) and all(map(is_document, files))
