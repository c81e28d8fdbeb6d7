"""Text that is held for long and seldom looked at."""

import zlib


def pack(text: str) -> bytes:
    return zlib.compress(text.encode(errors="replace"), 1) if text else b""


def unpack(content: str | bytes) -> str:
    """Text that was never packed comes back as it is."""
    if isinstance(content, str):
        return content
    return zlib.decompress(content).decode() if content else ""


class Packed:
    """A packed text that its holders share, so that it can be forgotten for all at once."""

    __slots__ = ("data",)

    def __init__(self, text: str = "") -> None:
        self.data = pack(text)

    def __str__(self) -> str:
        return unpack(self.data)
