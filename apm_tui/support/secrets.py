"""Masks secrets in commands and their output, and leaves the rest of the text as it was."""

import re
from collections.abc import Iterator

from apm_tui.support.secret_patterns import PATTERNS, PRIVATE_KEY, PRIVATE_KEY_ROW, SecretPattern

# A plain word means nothing special to a shell, JSON, YAML, Markdown or a URL.
MASK = "REDACTED"

_MOST_PASSES = 4
_HINTS = {hint for pattern in PATTERNS for hint in pattern.hints}

# A variable, a template's gap, or no more than punctuation, as in a secret that is hidden already.
_PLACEHOLDER = r"\\?\$(?:[A-Za-z_]\w*+(?![$!@#%^*])|\d$|[({]|$)|\{|%\(|%s$|%\w+%$|<[^>]*>$|\W*$"
# A shell's closed strings and other text, then the quote that is left open. An apostrophe as in "it's" is prose.
_OPEN_QUOTE = r"""(?:[^"'\\]|\\.|(?<=\w)'(?=[st] )|'[^']*+'|"(?:[^"\\]|\\.)*+")*+(["']?)"""
_LONGEST_COMMAND = 2_000  # quotes are counted only this far into a line, which keeps the time linear
_TEST_NAME = r"(?:.*\.)?(?:test_|[Tt]est[A-Z])|.*\.(?:py|js|ts|go|rs)$"
_NOT_A_SECRET = (
    "(?i)none|null|nil|undefined|true|false|yes|no|on|off|ok|pass|passed|fail|failed|error|skipped|required|optional"
    "|missing|invalid|expired|empty|set|unset|not|str|string|int|bool|bytes|any|read|write|inherit|include"
    r"|\d{1,3}\.\d{1,3}[a-z]{0,2}"  # a task's number, a version or a duration
)


def mask(text: str) -> str:
    """The text with each secret replaced by MASK. Its lines, and a shell command's words, stay as many as they were."""
    # Masking one secret can give the text around it the shape of another.
    for _ in range(_MOST_PASSES):
        text, before = _mask_once(text), text
        if text == before:
            break
    return text


def _mask_once(text: str) -> str:
    if "PRIVATE KEY" in text:
        text = re.sub(PRIVATE_KEY, _mask_private_key, text)
    # One byte for each character, so a position in `lowered` is a position in `text`.
    lowered = text.encode("ascii", "replace").lower()
    if not (hints := {hint for hint in _HINTS if hint in lowered}):
        return text
    patterns_by_line: dict[tuple[int, int], list[SecretPattern]] = {}
    for pattern in PATTERNS:
        if not hints.isdisjoint(pattern.hints):
            for line in set(_lines_to_try(pattern, hints, lowered)):
                patterns_by_line.setdefault(line, []).append(pattern)
    pieces, done = [], 0
    for (start, end), patterns in sorted(patterns_by_line.items()):
        pieces += [text[done:start], _mask_line(text[start:end], patterns)]
        done = end
    return "".join([*pieces, text[done:]])


def _lines_to_try(pattern: SecretPattern, hints: set[bytes], lowered: bytes) -> Iterator[tuple[int, int]]:
    """The start and end of each line that holds one of the pattern's hints. `hints` are those in the whole text."""
    for hint in hints.intersection(pattern.hints):
        for found in re.finditer(re.escape(hint) + pattern.after_hint + b".*", lowered):
            yield lowered.rfind(b"\n", 0, found.start()) + 1, found.end()


def _mask_line(line: str, patterns: list[SecretPattern]) -> str:
    for pattern in patterns:
        line = re.sub(pattern.regex, _mask_match, line)
    return line


def _mask_match(match: re.Match[str]) -> str:
    start, end = match.span(match.lastindex or 0)
    value = match.string[start:end]
    if match.lastgroup in ("escaped", "double", "single") and start < _LONGEST_COMMAND:
        value = _within_its_shell_word(value, match.string[:start])
        if end == len(match.string):  # never closed, so a quote in it may close a string from an earlier line
            value = re.split(r"""\\?["']""", value)[0]
    if re.match(_PLACEHOLDER, value) or ("name" in match.re.groupindex and not _is_secret(match, value)):
        return match[0]
    return match.string[match.start() : start] + MASK + match.string[start + len(value) : match.end()]


def _within_its_shell_word(value: str, before: str) -> str:
    """The part of a quoted value that can be masked without joining a shell's words. `before` ends with its quote."""
    found = re.match(_OPEN_QUOTE, before[:-1])
    outer_quote = found[1] if found else ""
    if not outer_quote or (outer_quote == '"' and before.endswith('\\"')):
        return value
    if outer_quote == before[-1]:  # that quote closes a string, as in `grep "token="a b "c"`
        return "" if re.search(r"""[\s"'\\]""", value) else value
    return re.split("'" if outer_quote == "'" else r'(?<!\\)"', value)[0]


def _is_secret(match: re.Match[str], value: str) -> bool:
    """Whether a value that follows a name such as `token` is a secret, rather than code, prose or a count."""
    name, sign = match["name"], match.groupdict().get("sign", " ")
    after = match.string[match.end() : match.end() + 2]
    is_password = "pass" in name.lower() or "pwd" in name.lower()
    if re.fullmatch(_NOT_A_SECRET, value) or (":" in sign and re.match(_TEST_NAME, name)):
        return False
    if value.isdigit():
        return len(value) >= (4 if is_password else 10)
    if match["bare"] is None or (sign == "=" and (name.isupper() or name.startswith("-"))):
        return True
    if after.startswith("(") or re.match(r"[A-Za-z_.]+\[", value):
        return False
    if not re.fullmatch(r"[A-Za-z_]{1,31}(?:\.[A-Za-z_]{1,31})*+\.?", value):
        return True
    # What is left is a plain word, which may as well be a variable, a type or part of a sentence.
    if sign in ("=", " "):
        return not after.startswith((",", ")"))
    return is_password and after.strip() == "" and not re.search(r"(?i)[._]|pass|str$", value)


def _mask_private_key(match: re.Match[str]) -> str:
    if not (match["begin"] or match["end"]):
        return match[0]
    rows = re.sub(PRIVATE_KEY_ROW, lambda row: MASK if row[1] else row[0], match["rows"])
    return f"{match['begin'] or ''}{rows}{match['end'] or ''}"
