"""Measured positions as arrays, and the forecasts for them as columns."""

import bisect
import functools
import itertools
import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._api import Message, join, message_class
from ._plain import filled, plain
from .errors import InvalidArgumentError
from .messages import Ball, BallLook

MOST_SAMPLES = 4096  # In one request.
_Sample = message_class("BallSamples.Sample")
# An integer travels as digits of seven bits, each but the last with its top bit set.
_DIGIT_SHIFTS = np.arange(0, 64, 7, dtype=np.uint64)
_MORE_DIGITS = np.array([128] * 9 + [0], np.uint8)


@dataclass(slots=True)
class Samples:
    """Measured positions: one, or a row for each. Tracks may take turns, and each has its own clock."""

    time_seconds: ArrayLike
    position: ArrayLike
    """(x, y) in pixels with y down, or (x, y, z) in metres with z up. NaN while the ball is hidden."""
    track: ArrayLike = 0
    """Whole numbers."""
    radius: ArrayLike = 0
    """0 if unknown."""
    look: BallLook | None = None
    """Of the ball in all of these rows."""

    def rows(self, space: str) -> NDArray[np.uint8]:
        """Each as an entry of BallSamples.samples. Every field has a fixed width, so NumPy writes all at once."""
        times = np.atleast_1d(np.asarray(self.time_seconds, "<f8"))
        positions = np.atleast_2d(np.asarray(self.position, "<f8"))
        axes = 3 if space == "metres" else 2
        if times.ndim != 1 or positions.shape != (len(times), axes):
            raise InvalidArgumentError(
                f"time_seconds has the shape {times.shape} and position {positions.shape}; in {space} they take "
                f'(rows,) and (rows, {axes}). Three axes need space="metres"'
            )
        tracks, radii = np.asarray(self.track), np.asarray(self.radius, "<f8")
        if tracks.dtype.kind not in "iu" or {tracks.shape, radii.shape} - {(), times.shape}:
            raise InvalidArgumentError(
                "track takes whole numbers, and it and radius take one value or one for each row"
            )
        look = b"" if self.look is None else filled(_Sample(), look=self.look).SerializeToString()
        blank = _blank_row(axes, look)
        rows = blank.repeat(len(times))
        rows["track"] = (tracks.astype(np.uint64)[..., None] >> _DIGIT_SHIFTS).astype(np.uint8) & 127 | _MORE_DIGITS
        rows["time"], rows["position"]["value"], rows["radius"] = times, positions, radii
        return rows.view(np.uint8).reshape(len(times), blank.itemsize)


@functools.lru_cache(maxsize=16)
def _blank_row(axes: int, look: bytes) -> NDArray[Any]:
    """One serialised sample, as a record with its values by name."""
    # Protobuf leaves zeros out, and gives a negative integer all ten digits.
    full = _Sample(track=-1, time_seconds=1, position=dict.fromkeys("xyz"[:axes], 1), radius=1).SerializeToString()
    row = join(message_class("BallSamples")(), "samples", full, look)
    fields: list[Any] = [("head", "u1", len(row) - len(full) - len(look) + 1), ("track", "u1", len(_DIGIT_SHIFTS))]
    fields += [("time_tag", "u1"), ("time", "<f8"), ("position_tag_and_size", "u1", 2)]
    fields += [("position", [("tag", "u1"), ("value", "<f8")], axes), ("radius_tag", "u1"), ("radius", "<f8")]
    return np.frombuffer(row, [*fields, ("look", "u1", (len(look),))])


def sample_requests(request: Message, rows: NDArray[np.uint8]) -> Iterator[tuple[bytes, int]]:
    """Copies of `request` that hold the rows, each with how many."""
    for start in range(0, len(rows), MOST_SAMPLES):
        part = rows[start : start + MOST_SAMPLES]
        yield join(request, "samples", part.ravel().data), len(part)


class BallTable(Sequence[Ball]):
    """A Ball for each sample, in order. Rows and columns are made only when they are asked for."""

    def __init__(self, batches: Iterable[tuple[bytes, int]], axes: int) -> None:
        self._batches = list(batches)
        self._axes = axes
        self._starts = [0, *itertools.accumulate(count for _, count in self._batches)]
        self._parsed: tuple[int, Message] = (-1, None)

    def column(self, path: str) -> NDArray[Any]:
        """A field of Ball, such as "position", "ahead.position" or "bounce.time_seconds", for all rows.

        A vector gives the shape (rows, 2) in pixels and (rows, 3) in metres. What a row lacks is NaN.
        """
        names = path.split(".")
        try:
            field = functools.reduce(lambda outer, name: outer.message_type.fields_by_name[name], names, _balls_field())
        except (KeyError, AttributeError):
            raise InvalidArgumentError(f"fovea.Ball has no field {path!r}") from None
        balls = itertools.chain.from_iterable(map(self._batch, range(len(self._batches))))
        if path == "track":
            return np.fromiter((ball.track for ball in balls), np.int64, len(self))
        is_vector = field.message_type is not None and field.message_type.name == "BallVector"
        if names[0] in ("path", "trail") or not (
            is_vector or field.cpp_type in (field.CPPTYPE_DOUBLE, field.CPPTYPE_FLOAT)
        ):
            raise InvalidArgumentError(f"{path} is no number or vector; read it from the rows")
        value = operator.attrgetter(path)
        if len(names) == 1 and not is_vector:
            return np.fromiter(map(value, balls), np.float64, len(self))
        if not is_vector:
            numbers = (value(ball) if ball.HasField(names[0]) else np.nan for ball in balls)
            return np.fromiter(numbers, np.float64, len(self))
        parts, unknown = operator.attrgetter(*"xyz"[: self._axes]), (np.nan,) * self._axes
        vectors = (parts(value(ball)) if ball.HasField(names[0]) else unknown for ball in balls)
        return np.fromiter(itertools.chain.from_iterable(vectors), np.float64).reshape(len(self), self._axes)

    def __len__(self) -> int:
        return self._starts[-1]

    @overload
    def __getitem__(self, row: int) -> Ball: ...
    @overload
    def __getitem__(self, row: slice) -> list[Ball]: ...
    def __getitem__(self, row: int | slice) -> Ball | list[Ball]:
        place = range(len(self))[row]
        if isinstance(place, range):
            return [self[each] for each in place]
        batch = bisect.bisect_right(self._starts, place) - 1
        ball: Ball = plain(self._batch(batch)[place - self._starts[batch]])
        return ball

    def __repr__(self) -> str:
        return f"<fovea.BallTable of {len(self)} rows>"

    def _batch(self, number: int) -> Message:
        if (parsed := self._parsed)[0] != number:
            parsed = self._parsed = number, message_class("AnticipatedBalls").FromString(self._batches[number][0]).balls
        return parsed[1]


def _balls_field() -> Any:
    return message_class("AnticipatedBalls").DESCRIPTOR.fields_by_name["balls"]
