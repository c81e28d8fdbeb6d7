"""Text from files, and where it stands."""

from dataclasses import dataclass
from typing import Any, Literal, TypeVar, dataclass_transform

from apm_tui.support.packed import unpack

T = TypeVar("T")


@dataclass_transform(frozen_default=True, kw_only_default=True)
def record(kind: type[T]) -> type[T]:
    """A small value with named fields. One that is stored or comes from outside passes `support/validating.py`.

    Only mypy holds it frozen, since a frozen data class is slow to make and to pass between processes.
    """
    return dataclass(slots=True, kw_only=True, unsafe_hash=True)(kind)


def fields_of(source: Any, *names: str) -> dict[str, Any]:
    """These fields by name. With no names, all those of a record."""
    return {name: getattr(source, name) for name in names or source.__dataclass_fields__}


@record
class Place:
    """A line of a file, as evidence."""

    path: str = ""
    line: int = 1
    quote: str = ""


@record
class Page:
    """Text for the reader: a file, the part of one that starts at `line`, or a digest with no path."""

    label: str
    content: str | bytes  # packed for a log. Compare this, and read `text`
    path: str = ""
    line: int = 1
    syntax: Literal["markdown", "text", "diff"] = "markdown"
    source: "Page | None" = None  # of a digest: the data behind it, which is its raw form

    @property
    def text(self) -> str:
        return unpack(self.content)


@record
class Problem:
    path: str
    line: int = 1
    message: str
    unread: bool = False  # it was refused, so checks of it prove nothing
