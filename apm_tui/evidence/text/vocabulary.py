"""The words of each language, as data, compiled for the languages that a document uses."""

import re
import tomllib
import unicodedata
from collections import Counter, defaultdict
from functools import cache
from importlib.resources import files
from typing import Any

ALARM_TABLES = ("plain", "reported", "hints")

_REFERENCE = re.compile(r"\{([a-z_]+)\}")
_WORD = re.compile(r"[a-zà-ỹ]+|\w")
_NEVER = "(?!)"  # stands for an empty list
_SAMPLE = 1_600


@cache
def languages() -> dict[str, dict[str, Any]]:
    entries = sorted((files(__package__) / "languages").iterdir(), key=lambda entry: entry.name)
    return {entry.name.removesuffix(".toml"): tomllib.loads(entry.read_text("utf-8")) for entry in entries}


class Vocabulary:
    """The word lists of some languages, and searches built from them.

    In a template, `{name}` is any entry of that list. A list of alarms is named with its table, as in
    `{plain_failing}`, and `{alarm}` is all of them.
    """

    def __init__(self, codes: tuple[str, ...]) -> None:
        self._lists: dict[str, list[str]] = defaultdict(list)
        for language in (languages()[code] for code in codes):
            for name, entries in (language["excuses"] | language["words"]).items():
                self._lists[name] += entries
            for table in ALARM_TABLES:
                for name, entries in language[table].items():
                    self._lists[f"{table}_{name}"] += entries
                    self._lists["alarm"] += entries
            for kind, entries in language["sections"].items():
                self._lists[f"section_{kind}"] += entries
        # Chinese has no spaces, so there only Latin letters can continue a word.
        self._edges = (r"(?:(?<![a-z\d_])|(?![a-z\d_]))",) * 2 if "zh" in codes else (r"(?<!\w)", r"(?:\b|(?<!\w))")
        self.pattern = cache(lambda template: re.compile(self._expand(template)))
        self.whole = cache(lambda template: re.compile(self._expand(template).join(self._edges)))

    def find(self, template: str, text: str) -> re.Match[str] | None:
        """Search for whole words."""
        return self.whole(template).search(text)

    def section_kinds(self, title: str) -> frozenset[str]:
        return frozenset(kind for kind in languages()["en"]["sections"] if self.find(f"{{section_{kind}}}", title))

    def _expand(self, template: str) -> str:
        def entries(reference: re.Match[str]) -> str:
            # Entries that open with the same list share it, so that it is tried once at each word.
            endings: dict[str, list[str]] = defaultdict(list)
            for entry in self._lists[reference[1]]:
                opening = found[0] if (found := _REFERENCE.match(entry)) else ""
                endings[opening].append(entry.removeprefix(opening))
            shared = (f"{opening}(?:{'|'.join(rests)})" for opening, rests in endings.items())
            return f"(?:{'|'.join(map(self._expand, shared)) or _NEVER})"

        return _REFERENCE.sub(entries, template)


@cache
def _vocabulary(codes: tuple[str, ...]) -> Vocabulary:
    return Vocabulary(codes)


def vocabulary_for(text: str) -> tuple[Vocabulary, bool]:
    """The vocabulary for a text, and whether its language is covered. Its start and its end are sampled."""
    sample = text if len(text) < _SAMPLE else text[: _SAMPLE // 2] + text[-_SAMPLE // 2 :]
    words = Counter(_WORD.findall(unicodedata.normalize("NFC", sample).lower()))
    hits = {code: sum(words[marker] for marker in language["markers"]) for code, language in languages().items()}
    least = 0  # a short text may be in any language, unless it is plainly English
    if words.total() > 80:
        least = 3
    elif hits["en"] > 1 and sample.isascii():
        least = 1
    has_han = any("\u4e00" <= word <= "\u9fff" for word in words)
    others = [code for code, found in hits.items() if code != "en" and (has_han if code == "zh" else found >= least)]
    # Terse English has few function words too, so only text with foreign letters counts as not covered.
    foreign = sum(number for word, number in words.items() if not word.isascii() and word.isalpha() and not has_han)
    spoken = any(hits[code] for code in others) or hits["en"] > foreign
    return _vocabulary(("en", *others)), spoken or foreign < 5
