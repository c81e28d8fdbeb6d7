"""Text from files, and where it stands."""

from dataclasses import dataclass
from typing import Literal, TypeVar, dataclass_transform

from pydantic import BaseModel, ConfigDict

T = TypeVar("T")


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


@dataclass_transform(frozen_default=True, kw_only_default=True)
def compact(record: type[T]) -> type[T]:
    """For what comes by the thousand: it takes a fifth of a model's memory.

    Only mypy holds it frozen, since a frozen data class is slow to make and to pass between processes.
    """
    return dataclass(slots=True, kw_only=True, unsafe_hash=True)(record)


@compact
class Place:
    """A line of a file, as evidence."""

    path: str = ""
    line: int = 1
    quote: str = ""


@compact
class Page:
    """Text for the reader: a file, the part of one that starts at `line`, or a digest with no path."""

    label: str
    text: str
    path: str = ""
    line: int = 1
    syntax: Literal["markdown", "text", "diff"] = "markdown"
    source: "Page | None" = None  # of a digest: the data behind it, which is its raw form


class Problem(Frozen):
    path: str
    line: int = 1
    message: str
    unread: bool = False  # it was refused, so checks of it prove nothing
