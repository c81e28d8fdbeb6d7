"""Small operations on text that came from someone else's file."""

import hashlib
import re
import time

# C0 but for tab and newline, DEL, C1, bidirectional overrides and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_COLOUR = re.compile(r"\x1b\[[\d;?]{0,40}[A-Za-z]")
_CHANGES_OF_FOLDER = re.compile(r"""^\s*(?:cd\s+(?:"[^"]*"|'[^']*'|\\.|[^\s"'\\;&])+\s*(?:&&|;|\n)\s*)+(?=\S)""")
_DIGITS_OR_NOT = re.compile(r"([0-9]{1,18})|([^0-9]+)")
_LINK = re.compile(r"\[([^\[\]\n]{0,200})\]\([^()\s]{0,500}\)")


_ASCII = str.maketrans(
    "◌·○●◆✓✗–—⚑⚐▶▸▾▌▏█░─│╭╮╰╯├┤┬┴┼╌╎…→←↑↓•★✦☐☑“”⏎\xa0✎⋯−↩×┊",
    'o.o*%vx--!:>>v||#.-|+++++++++.:~><^v-*+_x""< #:-<x:',
)
_BLOCK = 512  # characters that are compared at a time


def with_ascii_signs(text: str) -> str:
    """Replace our signs and borders, one character for one."""
    return text.translate(_ASCII)


def listed(*parts: str, gap: str = " · ") -> str:
    """The parts that are not empty, joined."""
    return gap.join(part for part in parts if part)


def printable(text: str) -> str:
    """Replace every character that a terminal would obey instead of show."""
    return text if text.isprintable() else _UNPRINTABLE.sub("\ufffd", text)


def uncoloured(text: str) -> str:
    """A program's output without its colour and cursor codes, and safe to show."""
    is_plain = text.replace("\n", "").isprintable()  # far quicker to tell than to search a long file
    return text if is_plain else printable(_COLOUR.sub("", text))


def one_line(text: str, limit: int = 300) -> str:
    if len(text) <= limit and text.isprintable() and "  " not in text:
        return text.strip()
    line = " ".join(printable(text[: limit * 4]).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def shown_command(command: str) -> str:
    """A command on one line, without the `cd … &&` in front that would push it out of a narrow row."""
    return one_line(_CHANGES_OF_FOLDER.sub("", command[:2_000]), 200)


def unmarked(text: str) -> str:
    """Drop Markdown's links, bold and code marks, keeping their words."""
    if "](" in text:
        text = _LINK.sub(r"\1", text)
    return text.replace("**", "").replace("~~", "").replace("`", "").strip()


def inert(text: str) -> str:
    """Quote file text for a chat, where `@name` attaches a file and `!` with backticks or braces runs a shell."""
    return re.sub(r"(?<!\w)@", "＠", one_line(text).replace("`", "'").replace("!{", "! {"))


def inert_in_markdown(text: str) -> str:
    """For a pull request, where an agent's words must not become a link, an image, a mention or "closes #12"."""
    escaped = re.sub(r"([\\`*\[\]<>|~])", r"\\\1", text)
    return re.sub(r"#(?=\d)", "＃", escaped).replace("@", "＠")


def is_word(name: str) -> bool:
    """Whether a name can stand in a chat command as one plain argument."""
    return re.fullmatch(r"\w[\w.&+-]{0,150}", name) is not None


def lines_in_common(one: str, other: str) -> int:
    """How many whole lines two texts start with alike. It compares by the block, and so may miss those of the last."""
    same = 0
    while same < len(one) and one[same : same + _BLOCK] == other[same : same + _BLOCK]:
        same += _BLOCK
    return one.count("\n", 0, same)


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]


def natural(text: str) -> list[tuple[int, str]]:
    """A sort key that puts 1.9 before 1.10."""
    return [(int(digits or -1), rest) for digits, rest in _DIGITS_OR_NOT.findall(text)]


def duration(seconds: float) -> str:
    for unit, size in (("d", 86_400), ("h", 3_600), ("m", 60)):
        if seconds >= size:
            return f"{int(seconds // size)}{unit}"
    return "<1m"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def clock(moment: float) -> str:
    """With the day, unless it was in the last twelve hours."""
    return time.strftime("%H:%M" if time.time() - moment < 43_200 else "%b %d %H:%M", time.localtime(moment))
