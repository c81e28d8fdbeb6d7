"""How the commands print, ask and fail."""

import sys

from apm_tui.support.plain import printable, with_ascii_signs


class CommandError(Exception):
    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


def say(text: str = "", ascii_only: bool = False) -> None:
    text = with_ascii_signs(text) if ascii_only else text
    encoding = sys.stdout.encoding
    print(printable(text).encode(encoding, "replace").decode(encoding))


def warn(text: str) -> None:
    print(f"apm-tui: {printable(text)}", file=sys.stderr)


def ask(question: str) -> str | None:
    """The user's answer, or None where there is no terminal to ask at."""
    try:
        return input(question).strip() if sys.stdin.isatty() else None
    except EOFError:
        return None


def require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty() and sys.stderr.isatty()):  # Textual draws on the last
        raise CommandError(
            "the dashboard needs a terminal, with nothing redirected; for scripts there is `apm-tui status`", 2
        )
