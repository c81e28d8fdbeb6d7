"""What was found in settled work, kept on disk so that it is judged once."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from apm_tui import __version__
from apm_tui.support.plain import digest
from apm_tui.support.validating import from_json, to_json

T = TypeVar("T")


class SettledCache:
    """Each entry is named by the commits that it is about, so none is ever out of date. Any may be deleted."""

    def __init__(self, snapshots_folder: Path) -> None:
        self.folder = snapshots_folder / "settled"

    def get(self, shape: type[T], key: tuple[str, ...]) -> T | None:
        try:
            return from_json(shape, self._path(key).read_bytes())
        except (OSError, ValueError):
            return None

    def put(self, shape: type[T], key: tuple[str, ...], value: T) -> None:
        """Store a value, unless it holds a file name that is not UTF-8."""
        try:
            content = to_json(value, shape).encode()
        except ValueError:
            return
        self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        with tempfile.NamedTemporaryFile(dir=self.folder, delete=False) as draft:
            draft.write(content)
        Path(draft.name).replace(self._path(key))

    def get_or_make(self, shape: type[T], key: tuple[str, ...], make: Callable[[], T]) -> T:
        value = self.get(shape, key)
        if value is None:
            self.put(shape, key, value := make())
        return value

    def _path(self, key: tuple[str, ...]) -> Path:
        return self.folder / f"{digest(__version__, *key)}.json"
