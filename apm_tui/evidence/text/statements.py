"""A log as statements, each of which knows its line and the kind of section it stands in."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from apm_tui.documents.document import is_fence
from apm_tui.documents.front_matter import find_front_matter
from apm_tui.documents.tables import is_rule, split_row
from apm_tui.evidence.text.vocabulary import Vocabulary

# No rule sees more than this at once, which keeps the whole linear in the size of a log.
LONGEST = 500
# Sections that tell of what was fixed, or show how to use the work.
HARMLESS = frozenset({"settled", "quoted"})
# Text before the first section, such as a chat's whole answer, is read as a summary.
_OPENING = frozenset({"result"})

_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")
_LABEL = re.compile(r"(?:[-*+] |\d+\. )?\*\*([^*]{2,60})\*\*:?\s*$|([^\W\d][\w ()/-]{2,50}):\s*$")
_SENTENCE = re.compile(rf"\S.{{0,{LONGEST}}}?(?:[.!?](?=\s+[^a-z\s])|[。！；]|$)|\S.{{0,{LONGEST}}}")
_BULLET = re.compile(r"[\s>]{0,40}(?:(?:[-*+]|\d{1,3}[.)])\s{1,8})?")
_QUOTED = re.compile(r'"[^"]{0,200}"|“[^“”]{0,200}”')


@dataclass(slots=True)
class Line:
    number: int
    raw: str
    text: str  # lower case, without Markdown's marks
    kinds: frozenset[str]  # of the sections and the label above it
    block: int  # the line of its nearest heading
    fenced: bool
    is_heading: bool
    columns: list[str]  # of its table


@dataclass(slots=True)
class Statement:
    line: Line
    index: int  # of its line among the log's filled lines
    quote: str
    text: str  # as the line's, with quoted speech taken out
    rest: str  # what follows it on the line


def simplified(text: str) -> str:
    """Text as the vocabulary spells it: lower case, composed accents, plain spaces, and none of Markdown's marks."""
    lower = unicodedata.normalize("NFC", text).lower()
    return lower.replace("**", "").replace("`", "").replace("’", "'").replace("\N{NO-BREAK SPACE}", " ")


@lru_cache(maxsize=1024)
def _kinds(words: Vocabulary, title: str) -> frozenset[str]:
    kinds = words.section_kinds(simplified(title[:120]))
    return kinds - {"open"} if "settled" in kinds else kinds


def read_lines(text: str, words: Vocabulary) -> list[Line]:
    raws = text.split("\n")
    hidden = find_front_matter(raws).span
    lines: list[Line] = []
    above: list[tuple[int, frozenset[str]]] = []
    kinds = section = _OPENING
    fenced, block = False, 0
    columns: list[str] = []
    for number, (raw, simple) in enumerate(zip(raws, simplified(text).split("\n"), strict=True), 1):
        if number - 1 in hidden or not raw.strip():
            continue
        if is_fence(raw):
            fenced = not fenced
            continue
        heading = None if fenced or "#" not in raw[:4] else _HEADING.match(raw)
        if heading:
            level = len(heading[1])
            # The title names the task, which may well be about fixes or examples.
            own = _kinds(words, heading[2]) if level > 1 or lines else frozenset()
            above = [*((depth, found) for depth, found in above if depth < level), (level, own)]
            kinds = section = frozenset().union(*(found for _, found in above)) if level > 1 or lines else _OPENING
            block = number
        elif not fenced and len(raw) < 80 and (label := _LABEL.match(raw)):
            kinds = section | _kinds(words, label[1] or label[2])
        elif kinds != section and raw[0].isalpha() and not fenced and number > lines[-1].number + 1:
            kinds = section
        if "|" not in raw:
            columns = []
        elif lines and is_rule(raw):
            columns = split_row(lines[-1].text[:LONGEST])
        lines.append(Line(number, raw, simple, kinds, block, fenced, heading is not None, columns))
    return lines


def statements(lines: list[Line]) -> Iterator[Statement]:
    for index, line in enumerate(lines):
        if line.kinds & HARMLESS or (line.fenced and "fail" not in line.text):
            continue
        bullet = _BULLET.match(line.raw)
        for sentence in _SENTENCE.finditer(line.raw, bullet.end() if bullet else 0):
            text = _QUOTED.sub('""', simplified(sentence[0])).lstrip("# ")
            rest = simplified(line.raw[sentence.end() : sentence.end() + LONGEST])
            yield Statement(line, index, sentence[0], text, rest)
