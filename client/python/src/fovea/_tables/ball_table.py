"""The forecasts for measured positions, as rows or columns."""

import functools
import itertools
import operator
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._api import message_class
from ..errors import InvalidArgumentError
from ..messages import Ball
from .rows import Rows


class BallTable(Rows[Ball]):
    """A Ball for each sample, in order. Rows and columns are made only when they are asked for."""

    def __init__(self, pages: Iterable[tuple[bytes, int]], axes: int) -> None:
        super().__init__(pages, "AnticipateResponse", "balls.balls")
        self._axes = axes

    def column(self, path: str) -> NDArray[Any]:
        """A field of Ball, such as "position", "ahead.position" or "bounce.time_seconds", for all rows.

        A vector gives the shape (rows, 2) in pixels and (rows, 3) in metres. What a row lacks is NaN.
        """
        names = path.split(".")
        try:
            field = functools.reduce(lambda outer, name: outer.message_type.fields_by_name[name], names, _balls_field())
        except (KeyError, AttributeError):
            raise InvalidArgumentError(f"fovea.Ball has no field {path!r}") from None
        balls = self._messages()
        if path == "track":
            return np.fromiter((ball.track for ball in balls), np.int64, len(self))
        is_vector = field.message_type is not None and field.message_type.name == "BallVector"
        if names[0] in ("path", "trail") or not (
            is_vector or field.cpp_type in (field.CPPTYPE_DOUBLE, field.CPPTYPE_FLOAT)
        ):
            raise InvalidArgumentError(f"{path} is not a number or a vector; read it from the rows")
        value = operator.attrgetter(path)
        if len(names) == 1 and not is_vector:
            return np.fromiter(map(value, balls), np.float64, len(self))
        if not is_vector:
            numbers = (value(ball) if ball.HasField(names[0]) else np.nan for ball in balls)
            return np.fromiter(numbers, np.float64, len(self))
        parts, unknown = operator.attrgetter(*"xyz"[: self._axes]), (np.nan,) * self._axes
        vectors = (parts(value(ball)) if ball.HasField(names[0]) else unknown for ball in balls)
        return np.fromiter(itertools.chain.from_iterable(vectors), np.float64).reshape(len(self), self._axes)


def _balls_field() -> Any:
    return message_class("AnticipatedBalls").DESCRIPTOR.fields_by_name["balls"]
