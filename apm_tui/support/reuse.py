"""A new reading keeps the objects that it would only make again, since those compare at no cost."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar
from weakref import WeakKeyDictionary

T = TypeVar("T")


class Reused(Generic[T]):
    """What was last made from each origin, for as long as the origin lives."""

    def __init__(self) -> None:
        self._made: WeakKeyDictionary[Hashable, tuple[tuple[object, ...], T]] = WeakKeyDictionary()

    def __call__(self, make: Callable[..., T], origin: Hashable, *given: object) -> T:
        last = self._made.get(origin)
        if last is None or last[0] != given:
            last = self._made[origin] = (given, make(origin, *given))
        return last[1]
