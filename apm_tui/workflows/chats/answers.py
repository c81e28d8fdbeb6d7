"""What a chat's answer says of the work: that it is done, that some is left, a question, a plan, or nothing."""

import re
from typing import Literal

from apm_tui.support.plain import unmarked

AnswerKind = Literal["done", "partial", "asks", "plan", "talk"]

_READ_AT_EACH_END = 10_000  # characters
_OPENING_SENTENCES = 3
_CODE_BLOCK = re.compile(r"(?ms)^ *```.*?(?:^ *```|\Z)")
_QUOTED = re.compile(r'"[^"\n]{0,200}"|“[^”\n]{0,200}”|`[^`\n]{0,200}`|^>.*', re.M)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
_LEADING_SIGNS = re.compile(r"^(?:\W|\d+[.)])+")

_DID = (
    r"(?:(?:add|address|amend|appli|bump|chang|clean|clos|committ|complet|convert|correct|creat|delet|dropp|extract|fix"
    r"|implement|improv|merg|migrat|mov|open|push|rebas|refactor|remov|renam|replac|resolv|restor|revert|sav|simplifi"
    r"|switch|updat|upgrad|wir|finish|publish|shipp)ed|done|wrote|rewrote|written|built"
    r"|made(?! a start))"
)
_CHECKS = r"(?:tests?|checks?|lint(?:ing|er)?|builds?|suite|ci|everything|all)"
_PASSES = rf"\b{_CHECKS}\b[\w ,]{{0,40}}\b(?:pass(?:es|ed|ing)?|green)\b"
_SUPPOSED = re.compile(r"\b(?:might|may|could|would|should|will|if|whether)\b.*")  # to the end of the sentence
# Anywhere in the answer.
_REPORTS_WORK = re.compile(
    rf"^(?:all )?done\b|\bi(?:'ve| have)? (?:\w+ly |also |now |just )?{_DID}\b|^(?:the )?{_PASSES}"
    r"|\bready (?:to|for) (?:commit|push|merge|ship|review)\b|^(?:files changed|changes made)\W*$"
)
# In its opening sentences.
_OPENS_WITH_WORK = re.compile(
    rf"^(?:[\w#]+ ){{0,2}}{_DID}\b|\b(?:is|are|been|all|both|now) (?:now |\w+ly )?(?:{_DID}|complete|in place)\b"
    rf"|{_PASSES}|^(?:\w+ ){{0,3}}complete\b|\bsummary of (?:the |all )?(?:changes|fixes|what (?:was|i))"
    r"|^all (?:good|set)\b"
)
_ADMITS = re.compile(
    r"\bi (?:\w+ )?(?:could ?n[o']t|can ?n?[o']t|was ?n[o']t able to|was unable to|am unable to|failed to|ran out of)\b"
    r"(?! (?:find any|see any|reproduce))"
    r"|^(?:could ?n[o']t|unable to|blocked\b|partial(?:ly)?\b|still (?:to ?do|left|missing|failing|needed))"
    r"|\bi (?:have ?n[o']t|did ?n[o']t) (?:yet |\w+ly )?(?:finish|implement|get to|got to|start|complete|manage|done"
    r"|fix|run|ran|test|verif|writ)"
    r"|\b(?:i|we|you)(?:'ll)? still (?:need|have) to\b|\bi(?:'m| am) (?:still )?(?:blocked|stuck)\b"
    r"|(?:\bis|\bare|'s)(?: still)?(?: not|n't)(?: yet| fully)? (?:done|finished|complete|implemented|working)"
    r"(?: yet)?(?:,|\W*$)"
    r"|\bnot (?:\w+ )?(?:done|finished|implemented|fixed|working|wired up) yet\b"
    r"|\bnot yet (?:done|finished|implemented)"
    r"|\bstill (?:fail(?:s|ing)?|broken|red|needs? (?:to be|doing|work)|to be done|to do|left|unfinished)\b"
    r"|\b(?:is|are) (?:still )?(?:left to do|unfinished|incomplete|only partly|partially)\b"
    r"|\bremains? to be (?:done|\w+ed)\b"
    r"|^(?:what(?:'s| is) left|what remains|left to do|remaining (?:work|tasks?|steps?|items?|to ?dos?)|remaining:"
    r"|not (?:yet )?done|todo:)"
    r"|\b(?:[1-9]\d*|one|two|three|some) (?:\w+ )?tests? (?:fails?|(?:is|are) failing)\b"
)
# An admission in such a sentence is about the past, someone else's work, or a case that does not hold.
_EXCUSES = re.compile(
    r"\b(?:pre-?existing|unrelated|previously|before (?:the|this|my)"
    r"|if|when|whether|would|without|no longer|nothing|none|as expected|no (?:\w+ ){0,2}(?:is|are|still))\b"
)
_ASKS_WITHOUT_A_MARK = re.compile(
    r"^(?:please )?(?:let me know|tell me|confirm) (?:which|how you|whether|what you)|^please confirm|^reply with\b"
    r"|\bbefore i (?:go on|continue|proceed)\b|\bwaiting for your\b"
)
_CANNOT_GO_ON = re.compile(
    r"^(?:so,? )?which\b|\bwhich (?:one|way|option|approach)\b|\b(?:proceed|continue|go on|carry on|keep going)\b"
    r"|\bthe (?:rest|remaining)\b|\bhow (?:should|do you|would you)\b|^(?:should|shall) (?:it|the|this|we)\b"
)
_ONLY_AN_OFFER = re.compile(r"\b(?:commit|push|pr|pull request|merge|anything else|what's next|also)\b")
_IS_A_PLAN = re.compile(
    r"^(?:here(?:'s| is) (?:my|the|a) (?:\w+ )?plan|(?:my |proposed |implementation )?plan\W*$|i propose)"
)


def kind_of_answer(answer: str, has_edited: bool) -> AnswerKind:
    """`has_edited` says whether the turn that it ends changed a file. Such a turn is done unless it says otherwise."""
    sentences = _sentences(answer)
    reports_work = _reports_work(sentences)
    if any(_ADMITS.search(sentence) and not _EXCUSES.search(sentence) for sentence in sentences):
        return "partial"
    questions = [each for each in sentences[-2:] if each.endswith(("?", "？")) or _ASKS_WITHOUT_A_MARK.search(each)]
    if questions and not _are_offers(questions, reports_work, has_edited):
        return "asks"
    if any(map(_IS_A_PLAN.search, sentences[:_OPENING_SENTENCES])):
        return "plan"
    return "done" if has_edited or reports_work else "talk"


def gist_of(answer: str) -> str:
    """Its first line, and those that say that checks pass."""
    prose = _CODE_BLOCK.sub("", answer[-2 * _READ_AT_EACH_END :])
    first, *others = [line for line in prose.splitlines() if line.strip() and not line.startswith("#")] or [""]
    return "\n".join([first, *(line for line in others if re.search(_PASSES, line.lower()))])


def _reports_work(sentences: list[str]) -> bool:
    facts = [_SUPPOSED.sub("", sentence) for sentence in sentences]
    return any(map(_OPENS_WITH_WORK.search, facts[:_OPENING_SENTENCES])) or any(map(_REPORTS_WORK.search, facts))


def _are_offers(questions: list[str], reports_work: bool, has_edited: bool) -> bool:
    """After finished work, "Shall I commit it?" offers more. "Shall I go on?" says that it is not finished."""
    if all(map(_ONLY_AN_OFFER.search, questions)) and (reports_work or has_edited):
        return True
    return reports_work and not any(map(_CANNOT_GO_ON.search, questions))


def _sentences(answer: str) -> list[str]:
    """In lower case, without code, quotations and Markdown's signs."""
    if len(answer) > 2 * _READ_AT_EACH_END:
        answer = f"{answer[:_READ_AT_EACH_END]}\n{answer[-_READ_AT_EACH_END:]}"
    prose = unmarked(_QUOTED.sub("it", _CODE_BLOCK.sub("", answer))).replace("’", "'").lower()
    sentences = (_LEADING_SIGNS.sub("", sentence).strip() for sentence in _SENTENCE_END.split(prose))
    return [sentence for sentence in sentences if sentence]
