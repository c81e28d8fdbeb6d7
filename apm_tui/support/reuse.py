"""A new reading keeps the objects that it would only make again, since those compare at no cost."""

from collections.abc import Callable
from typing import Self, TypeVar, TypeVarTuple, cast

T = TypeVar("T")
Given = TypeVarTuple("Given")


class Origin:
    """A base for what never changes, and has one thing made from it at every reading."""

    __slots__ = ("_made", "_made_by")
    _made: object

    def once(self, make: Callable[[Self, *Given], T], *given: *Given) -> T:
        """Keep the result for as long as `given` is the same."""
        if getattr(self, "_made_by", None) != (make, *given):
            object.__setattr__(self, "_made", make(self, *given))  # a subclass may be frozen
            object.__setattr__(self, "_made_by", (make, *given))
        return cast(T, self._made)
