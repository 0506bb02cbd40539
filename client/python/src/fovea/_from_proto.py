"""Protobuf messages to plain objects. generate.py declares the types that these conversions give."""

import functools
import operator
from collections.abc import Callable
from datetime import UTC
from typing import Any

import numpy as np

from . import messages
from ._api import Message
from .errors import error_for


def from_proto(message: Message) -> Any:
    return _reader(message.DESCRIPTOR)(message)


def _grid(message: Message, dtype: str) -> Any:
    return np.frombuffer(message.values, dtype).reshape(message.height, message.width).copy()


_SPECIAL_READERS: dict[str, Callable[[Message], Any]] = {
    "DensityMap": lambda grid: _grid(grid, "<f4"),
    "DistanceImage": lambda grid: _grid(grid, "u1"),
    "FiringMap": lambda grid: messages.FiringMap(grid.name, grid.width, grid.height, _grid(grid, "u1")),
    "Error": lambda error: error_for(error.code, error.message),
    "SaliencyModel": lambda model: model.name or from_proto(model.fusion),
    "Timestamp": lambda time: time.ToDatetime(UTC),
}


@functools.cache
def _reader(descriptor: Any) -> Callable[[Message], Any]:
    if descriptor.name in _SPECIAL_READERS:
        return _SPECIAL_READERS[descriptor.name]
    outer, *inner = descriptor.full_name.removeprefix("fovea.v1.").split(".")
    kind = functools.reduce(getattr, inner, getattr(messages, messages.RENAMED.get(outer, outer)))
    fields = {field: (field.name, _field_reader(field)) for field in descriptor.fields}
    if len(fields) > 1 and not any(convert or field.has_presence for field, (_, convert) in fields.items()):
        values = operator.attrgetter(*(field.name for field in fields))  # Bare numbers, which are most of an answer.
        return lambda message: kind(*values(message))

    def read(message: Message) -> Any:
        result = kind()
        for field, value in message.ListFields():
            name, convert = fields[field]
            setattr(result, name, value if convert is None else convert(value))
        return result

    return read


def _field_reader(field: Any) -> Callable[[Any], Any] | None:
    if field.message_type and field.message_type.GetOptions().map_entry:
        return dict
    one = _reader(field.message_type) if field.message_type else field.enum_type and enum_names(field.enum_type).get
    if not is_repeated(field):
        return one or None
    return (lambda values: list(map(one, values))) if one else list


@functools.cache
def is_repeated(field: Any) -> bool:
    # Protobuf 7 took `label` away, and 6 brought `is_repeated`.
    return bool(field.is_repeated if hasattr(field, "is_repeated") else field.label == field.LABEL_REPEATED)


@functools.cache
def enum_names(enum: Any) -> dict[int, str]:
    prefix = enum.values[0].name.removesuffix("UNSPECIFIED")
    return {value.number: value.name.removeprefix(prefix).lower() for value in enum.values[1:]}
