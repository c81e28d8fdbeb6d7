"""Masks secrets in commands and their output, and leaves the rest of the text as it was."""

import re
from collections.abc import Iterator

from apm_tui.support.secret_patterns import PATTERNS, PRIVATE_KEY, PRIVATE_KEY_ROW

# A plain word means nothing special to a shell, JSON, YAML, Markdown or a URL.
MASK = "REDACTED"

_HINTS = {hint for pattern in PATTERNS for hint in pattern.hints}

# A variable, a template's gap, or a secret that is hidden already.
_PLACEHOLDER = r"\\?\$(?:[A-Za-z_]\w*+(?![$!@#%^*])|\d$|[({]|$)|\{|%\(|%s$|%\w+%$|<[^>]*>$|[*.…]+$"
_TEST_NAME = r"(?:.*\.)?(?:test_|[Tt]est[A-Z])|.*\.(?:py|js|ts|go|rs)$"
_NOT_A_SECRET = (
    "(?i)none|null|nil|undefined|true|false|yes|no|on|off|ok|pass|passed|fail|failed|error|skipped|required|optional"
    "|missing|invalid|expired|empty|set|unset|not|str|string|int|bool|bytes|any|read|write|inherit|include"
)


def mask(text: str) -> str:
    """The text with each secret replaced by MASK. Its lines, and a shell command's words, stay as many as they were."""
    if "PRIVATE KEY" in text:
        text = re.sub(PRIVATE_KEY, _mask_private_key, text)
    # One byte for each character, so a position in `lowered` is a position in `text`.
    lowered = text.encode("ascii", "replace").lower()
    hints_by_line: dict[tuple[int, int], set[bytes]] = {}
    for hint in filter(lowered.__contains__, _HINTS):
        for line in _lines_holding(hint, lowered):
            hints_by_line.setdefault(line, set()).add(hint)
    pieces, done = [], 0
    for (start, end), hints in sorted(hints_by_line.items()):
        pieces += [text[done:start], _mask_line(text[start:end], hints)]
        done = end
    return "".join([*pieces, text[done:]])


def _lines_holding(hint: bytes, text: bytes) -> Iterator[tuple[int, int]]:
    """The start and end of each line that holds the hint."""
    end = 0
    while (found := text.find(hint, end)) >= 0:
        end = text.find(b"\n", found)
        end = len(text) if end < 0 else end
        yield text.rfind(b"\n", 0, found) + 1, end


def _mask_line(line: str, hints: set[bytes]) -> str:
    for pattern in PATTERNS:
        if not hints.isdisjoint(pattern.hints):
            line = re.sub(pattern.regex, _mask_match, line)
    return line


def _mask_match(match: re.Match[str]) -> str:
    start, end = match.span(match.lastindex or 0)
    value = match.string[start:end]
    if re.match(_PLACEHOLDER, value) or ("name" in match.re.groupindex and not _is_secret(match, value)):
        return match[0]
    return match.string[match.start() : start] + MASK + match.string[end : match.end()]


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
    if not re.fullmatch(r"[A-Za-z_.]{1,31}|\W+", value):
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
