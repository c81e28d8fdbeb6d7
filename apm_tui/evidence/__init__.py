"""One folder for each source of evidence. Each holds a `SOURCE`, the class that examines claims in its own way."""

from collections.abc import Callable
from importlib import import_module

from apm_tui.evidence.protocol import Source, Surroundings

_FOLDERS = ("text", "records", "repository", "transcript", "verification", "opinion")

SOURCES: tuple[Callable[[Surroundings], Source], ...] = tuple(
    import_module(f"{__name__}.{name}").SOURCE for name in _FOLDERS
)
