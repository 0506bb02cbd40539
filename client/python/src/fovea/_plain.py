"""Protobuf messages to plain objects and back. generate.py declares the types that these conversions give."""

import dataclasses
import functools
import operator
from collections.abc import Callable, Mapping
from datetime import UTC
from numbers import Real
from typing import Any

import numpy as np

from . import messages
from ._api import Message
from .errors import InvalidArgumentError, error_for


def plain(message: Message) -> Any:
    return _reader(message.DESCRIPTOR)(message)


def filled(message: Message, **values: object) -> Message:
    """Sets the fields whose values are not None."""
    _fill(message, values)
    return message


def _grid(message: Message, dtype: str) -> Any:
    return np.frombuffer(message.values, dtype).reshape(message.height, message.width).copy()


_SPECIAL_READERS: dict[str, Callable[[Message], Any]] = {
    "DensityMap": lambda grid: _grid(grid, "<f4"),
    "DistanceImage": lambda grid: _grid(grid, "u1"),
    "FiringMap": lambda grid: messages.FiringMap(grid.name, grid.width, grid.height, _grid(grid, "u1")),
    "Error": lambda error: error_for(error.code, error.message),
    "SaliencyModel": lambda model: model.name or plain(model.fusion),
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
    one = _reader(field.message_type) if field.message_type else field.enum_type and _words(field.enum_type).get
    if not _is_repeated(field):
        return one or None
    return (lambda values: list(map(one, values))) if one else list


@functools.cache
def _is_repeated(field: Any) -> bool:
    # Protobuf 7 took `label` away, and 6 brought `is_repeated`.
    return bool(field.is_repeated if hasattr(field, "is_repeated") else field.label == field.LABEL_REPEATED)


@functools.cache
def _words(enum: Any) -> dict[int, str]:
    prefix = enum.values[0].name.removesuffix("UNSPECIFIED")
    return {value.number: value.name.removeprefix(prefix).lower() for value in enum.values[1:]}


def _scalar(field: Any, value: Any) -> Any:
    if isinstance(value, messages.ModelVersion):
        return f"{value.name}@{value.version}"
    if field.enum_type is None:
        return value.item() if isinstance(value, np.generic) else value
    for number, word in _words(field.enum_type).items():
        if word == value:
            return number
    raise InvalidArgumentError(f"{field.name} takes {', '.join(_words(field.enum_type).values())}, not {value!r}")


def _fields_of(descriptor: Any, value: Any) -> Mapping[str, object]:
    """The fields of a message, from a dataclass, a dictionary, a tuple in their order, or a short form."""
    if type(value) is dict and descriptor.name not in ("SaliencyModel", "DensityMap"):
        return value
    match descriptor.name, value:
        case "SaliencyModel" | "PointSearch", str() | messages.ModelVersion():
            return {"name": value}
        case "SaliencyModel", messages.Fusion():
            return {"fusion": value}
        case "SaliencyModel", Mapping():
            return {"fusion": {"members": list(value.items())}}
        case "PointSearch", messages.RememberedPoints():
            return {"remembered": value}
        case "PointSearch", messages.Memorized():
            return {"name": value.version, "remembered": value.remembered}
        case "CropOptions", str() | Real():
            return {"aspect": _aspect(value)}
        case "CropOptions", (Real() as width, Real() as height):
            return {"aspect": _aspect(f"{width}:{height}")}
        case "FaceOptions" | "BallOptions", bool():
            raise InvalidArgumentError(
                f'{value} is no fovea.{descriptor.name}; choose what to find with analyses=["map", "faces", "balls"]'
            )
        case "DensityMap", _:
            grid = np.asarray(value, "<f4")
            if grid.ndim != 2:
                raise InvalidArgumentError(f"a map has the shape (height, width), not {grid.shape}")
            return {"height": grid.shape[0], "width": grid.shape[1], "values": grid.tobytes()}
        case _, Mapping():
            return value
        case _, tuple() | list() | np.ndarray() if len(value) <= len(descriptor.fields):
            return {field.name: part for field, part in zip(descriptor.fields, value, strict=False)}
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    raise InvalidArgumentError(f"{value!r} is no fovea.{descriptor.name}")


def _aspect(ratio: object) -> float:
    width, _, height = str(ratio).replace("/", ":").replace("x", ":").partition(":")
    try:
        return float(width) / float(height or 1)
    except (ValueError, ZeroDivisionError):
        raise InvalidArgumentError(f'the aspect is {ratio!r}; give one such as "9:16" or 0.5625') from None


def _fill(message: Message, value: object) -> None:
    descriptor = message.DESCRIPTOR
    for name, part in _fields_of(descriptor, value).items():
        if name not in descriptor.fields_by_name:
            raise TypeError(
                f"there is no option {name!r}; {descriptor.name} has {', '.join(descriptor.fields_by_name)}"
            )
        if part is not None:
            _set(message, descriptor.fields_by_name[name], part)


def _set(message: Message, field: Any, value: Any) -> None:
    repeated = _is_repeated(field)
    if repeated and (isinstance(value, str | dict) or dataclasses.is_dataclass(value)):  # One, where a list belongs.
        value = [value]
    if field.message_type and repeated:
        for part in value:
            _fill(getattr(message, field.name).add(), part)
    elif field.message_type:
        getattr(message, field.name).SetInParent()
        _fill(getattr(message, field.name), value)
    else:
        if not repeated:
            converted = _scalar(field, value)
        else:
            converted = (
                value.tolist()
                if isinstance(value, np.ndarray) and value.dtype.kind in "iuf"
                else [_scalar(field, part) for part in value]
            )
        try:
            if repeated:
                getattr(message, field.name).extend(converted)
            else:
                setattr(message, field.name, converted)
        except (TypeError, ValueError) as error:
            raise InvalidArgumentError(f"{field.name} cannot be {value!r}: {error}") from None
