"""Text that is held for long and seldom looked at."""

import zlib


class Packed:
    __slots__ = ("data",)

    def __init__(self, text: str = "") -> None:
        self.data = zlib.compress(text.encode(errors="replace"), 1) if text else b""

    def __str__(self) -> str:
        return zlib.decompress(self.data).decode() if self.data else ""
