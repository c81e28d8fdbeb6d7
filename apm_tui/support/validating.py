"""Turns records into JSON, and validates the JSON and the settings that are loaded into them."""

from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from pydantic import TypeAdapter

T = TypeVar("T")

_adapters: "dict[type, TypeAdapter[Any]]" = {}


class ShapeError(ValueError):
    """The first value that does not fit."""

    def __init__(self, place: str, kind: str, reason: str) -> None:
        """`place` is a dotted path of names, and `kind` one of pydantic's error types."""
        super().__init__(f"{place}: {reason}")
        self.place, self.kind, self.reason = place, kind, reason


def to_json(value: T, shape: type[T] | None = None) -> str:
    """A collection needs its `shape`. Raises ValueError, as for a file name that is not UTF-8."""
    return _adapter(shape or type(value)).dump_json(value, by_alias=True).decode()


def from_json(shape: type[T], text: str | bytes) -> T:
    """Raises ValueError if the text is not JSON of that shape."""
    return _adapter(shape).validate_json(text)


def from_data(shape: type[T], data: object) -> T:
    """Make a record of dictionaries and lists. Raises ShapeError."""
    from pydantic import ValidationError

    try:
        return _adapter(shape).validate_python(data)
    except ValidationError as error:
        fault = error.errors()[0]
        raise ShapeError(".".join(map(str, fault["loc"])), fault["type"], fault["msg"]) from error


def _adapter(shape: type[T]) -> "TypeAdapter[T]":
    from pydantic import TypeAdapter

    if shape not in _adapters:
        _adapters[shape] = TypeAdapter(shape)
    return _adapters[shape]
