"""Text from files, and where it stands."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


# Places, pages, tasks and logs come by the thousand, and take a fifth of the memory as plain data classes.
@dataclass(frozen=True, slots=True, kw_only=True)
class Place:
    """A line of a file, as evidence."""

    path: str = ""
    line: int = 1
    quote: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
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
