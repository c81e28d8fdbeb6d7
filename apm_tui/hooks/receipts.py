"""What undoes an installation byte for byte. It is no copy of the settings, which may hold keys."""

import hashlib
from pathlib import Path

from apm_tui.model import record
from apm_tui.support.folders import state_folder
from apm_tui.support.plain import digest
from apm_tui.support.validating import from_json


@record
class Receipt:
    """How a file that we wrote differs from the file before it."""

    written_hash: str
    kept_start: int  # how many bytes at the start are as they were
    kept_end: int
    replaced_hex: str | None  # the bytes that stood between those; None if there was no file
    new_folders: int  # how many of the file's parents were made for it

    def describes(self, content: bytes) -> bool:
        """Whether the file is still as we wrote it."""
        return hashlib.sha256(content).hexdigest() == self.written_hash

    def original(self, written: bytes) -> bytes | None:
        """The file's content before we wrote to it, or None if there was no file."""
        if self.replaced_hex is None:
            return None
        return written[: self.kept_start] + bytes.fromhex(self.replaced_hex) + written[len(written) - self.kept_end :]


def receipt_for(original: bytes | None, written: bytes, new_folders: int) -> Receipt:
    old = original or b""
    start = _length_of_shared_start(old, written)
    end = _length_of_shared_start(old[start:][::-1], written[start:][::-1])
    return Receipt(
        written_hash=hashlib.sha256(written).hexdigest(),
        kept_start=start,
        kept_end=end,
        replaced_hex=None if original is None else old[start : len(old) - end].hex(),
        new_folders=new_folders,
    )


def receipt_path(settings_file: Path) -> Path:
    return state_folder() / "hooks" / f"{digest(str(settings_file))}.json"


def load_receipt(settings_file: Path, content: bytes | None) -> Receipt | None:
    """The file's receipt. None if it has none, or if the file has changed since."""
    try:
        receipt = from_json(Receipt, receipt_path(settings_file).read_bytes())
    except (OSError, ValueError):
        return None
    return receipt if content is not None and receipt.describes(content) else None


def _length_of_shared_start(one: bytes, other: bytes) -> int:
    shorter = min(len(one), len(other))
    return next((index for index in range(shorter) if one[index] != other[index]), shorter)
