"""Plain objects, and short forms of them, to Protobuf messages."""

import dataclasses
import functools
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any, TypeAlias, get_args

import numpy as np

from . import messages
from ._api import Message
from ._from_proto import enum_names, is_repeated
from .errors import InvalidArgumentError

_Setter: TypeAlias = Callable[[Message, Any], None]


def with_fields(message: Message, **values: object) -> Message:
    """Sets the fields whose values are not None."""
    _fill(message, values)
    return message


def _fill(message: Message, value: object) -> None:
    descriptor = message.DESCRIPTOR
    setters = _setters(descriptor)
    for name, part in _fields_of(descriptor, value).items():
        if name not in setters:
            raise TypeError(f"there is no option {name!r}; {descriptor.name} has {', '.join(setters)}")
        if part is not None:
            setters[name](message, part)


@functools.cache
def _setters(descriptor: Any) -> dict[str, _Setter]:
    return {field.name: _setter(field) for field in descriptor.fields}


def _setter(field: Any) -> _Setter:
    name, repeated, is_enum = field.name, is_repeated(field), field.enum_type is not None

    def set_message(message: Message, value: Any) -> None:
        inner = getattr(message, name)
        inner.SetInParent()
        _fill(inner, value)

    def add_messages(message: Message, values: Any) -> None:
        for value in _listed(values):
            _fill(getattr(message, name).add(), value)

    def set_scalars(message: Message, value: Any) -> None:
        try:
            if not repeated:
                setattr(message, name, value if type(value) in (int, float) and not is_enum else _scalar(field, value))
            elif isinstance(value, np.ndarray) and value.dtype.kind in "iuf" and not is_enum:
                getattr(message, name).extend(value.tolist())
            else:
                getattr(message, name).extend([_scalar(field, part) for part in _listed(value)])
        except InvalidArgumentError:
            raise
        except (TypeError, ValueError) as error:
            raise InvalidArgumentError(f"{name} cannot be {value!r}: {error}") from None

    return set_scalars if field.message_type is None else add_messages if repeated else set_message


def _listed(values: Any) -> Any:
    """One thing where a list belongs would otherwise be taken for its letters or its keys."""
    return [values] if isinstance(values, str | dict) or dataclasses.is_dataclass(values) else values


def _scalar(field: Any, value: Any) -> Any:
    if isinstance(value, messages.ModelVersion):
        return f"{value.name}@{value.version}"
    if field.enum_type is None:
        return value.item() if isinstance(value, np.generic) else value
    for number, word in enum_names(field.enum_type).items():
        if word == value:
            return number
    raise InvalidArgumentError(f"{field.name} takes {', '.join(enum_names(field.enum_type).values())}, not {value!r}")


def _fields_of(descriptor: Any, value: Any) -> Mapping[str, object]:
    """The fields of a message, from a dataclass, a dictionary, a tuple in their order, or a short form."""
    if type(value) is dict and descriptor.name not in ("SaliencyModel", "DensityMap"):
        return value
    if type(value).__name__ == descriptor.name and (names := getattr(value, "__dataclass_fields__", None)):
        return {name: getattr(value, name) for name in names}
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
        case "CropOptions", str() | Real() | (Real(), Real()):
            return {"aspect": parse_aspect(value)}
        case "Subject", Integral():
            return {"face": value}
        case "Subject", messages.Subject.Point() | (Real(), Real()) | (Real(), Real(), Real()):
            return {"point": value}
        case name, bool() if name.endswith("Options"):
            analyses = list(get_args(messages.Analysis))
            raise InvalidArgumentError(f"{value} is not a fovea.{name}; choose what to find with analyses={analyses}")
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
    raise InvalidArgumentError(f"{value!r} is not a fovea.{descriptor.name}")


def parse_aspect(ratio: object) -> float:
    text = ":".join(map(str, ratio)) if isinstance(ratio, tuple | list) else str(ratio)
    width, _, height = text.replace("/", ":").replace("x", ":").partition(":")
    try:
        return float(width) / float(height or 1)
    except (ValueError, ZeroDivisionError):
        raise InvalidArgumentError(f'the aspect is {ratio!r}; give one such as "9:16" or 0.5625') from None
