"""The words of each language, as data, compiled for the languages that a document uses."""

import re
import tomllib
from bisect import bisect_right
from collections import Counter, defaultdict
from functools import cache
from importlib.resources import files
from itertools import accumulate
from typing import Any

_REFERENCE = re.compile(r"\{([a-z_]+)\}")
_WORD = re.compile(r"[a-zà-ỹ]+|\w")
_SAMPLE = 1_600


@cache
def languages() -> dict[str, dict[str, Any]]:
    entries = sorted((files(__package__) / "languages").iterdir(), key=lambda entry: entry.name)
    return {entry.name.removesuffix(".toml"): tomllib.loads(entry.read_text("utf-8")) for entry in entries}


class Vocabulary:
    def __init__(self, codes: tuple[str, ...]) -> None:
        self._languages = [languages()[code] for code in codes]
        self._compiled: dict[str, re.Pattern[str]] = {}
        self._cued: dict[str, set[str]] = defaultdict(set)
        for language in self._languages:
            for name, cues in language["cues"].items():
                for cue in cues.split("|"):
                    self._cued[cue].add(name)
        # Chinese has no spaces, so there only Latin letters can continue a word.
        self._edges = (r"(?:(?<![a-z\d_])|(?![a-z\d_]))",) * 2 if "zh" in codes else (r"(?<!\w)", r"(?:\b|(?<!\w))")

    def cued(self, lines: list[str]) -> dict[int, set[str]]:
        """For each line, by index, the lists that could match it. Plain searches cost far less than patterns."""
        text, ends = "\n".join(lines), list(accumulate(len(line) + 1 for line in lines))
        found: dict[int, set[str]] = defaultdict(set)
        for cue, names in self._cued.items():
            position = text.find(cue)
            while position >= 0:
                index = bisect_right(ends, position)
                found[index] |= names
                position = text.find(cue, ends[index])
        return found

    def find(self, template: str, text: str) -> re.Match[str] | None:
        """Search for whole words. `{name}` is any entry of that list, in any of the languages."""
        if template not in self._compiled:
            self._compiled[template] = re.compile(self._expand(template).join(self._edges))
        return self._compiled[template].search(text)

    def section_kinds(self, title: str) -> frozenset[str]:
        return frozenset(kind for kind in self._languages[0]["sections"] if self.find(f"{{section_{kind}}}", title))

    def _expand(self, template: str) -> str:
        def entries(reference: re.Match[str]) -> str:
            table, name = ("sections", reference[1][8:]) if reference[1][:8] == "section_" else ("words", reference[1])
            listed = (entry for language in self._languages for entry in language[table].get(name, ()))
            return f"(?:{'|'.join(map(self._expand, listed))})"

        return _REFERENCE.sub(entries, template)


@cache
def _vocabulary(codes: tuple[str, ...]) -> Vocabulary:
    return Vocabulary(codes)


def vocabulary_for(text: str) -> tuple[Vocabulary, bool]:
    """Also whether the text is in a covered language. Its start and its end are sampled."""
    sample = text if len(text) < _SAMPLE else text[: _SAMPLE // 2] + text[-_SAMPLE // 2 :]
    words = Counter(_WORD.findall(sample.lower()))
    hits = {code: sum(words[marker] for marker in language["markers"]) for code, language in languages().items()}
    least = 3 if words.total() > 80 else 1 if hits["en"] > 1 and sample.isascii() else 0
    has_han = any("\u4e00" <= word <= "\u9fff" for word in words)
    others = [code for code, found in hits.items() if code != "en" and (has_han if code == "zh" else found >= least)]
    # Terse English has few function words too, so only text with foreign letters counts as not covered.
    foreign = sum(number for word, number in words.items() if not word.isascii() and word.isalpha() and not has_han)
    spoken = any(hits[code] for code in others) or hits["en"] > foreign
    return _vocabulary(("en", *others)), spoken or foreign < 5
