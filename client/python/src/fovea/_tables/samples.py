"""Measured positions, from arrays to requests."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._api import Message, join, message_class
from .._to_proto import with_fields
from ..errors import InvalidArgumentError
from ..messages import BallLook
from .track_units import check_units

MAX_SAMPLES = 4096  # In one request.
_Sample = message_class("BallSamples.Sample")
# An integer travels as digits of seven bits, each but the last with its top bit set.
_DIGIT_SHIFTS = np.arange(0, 64, 7, dtype=np.uint64)
_MORE_DIGITS = np.array([128] * 9 + [0], np.uint8)


@dataclass(slots=True)
class Samples:
    """Measured positions: one, or a row for each. Tracks may be interleaved, and each has its own clock."""

    time_seconds: ArrayLike
    position: ArrayLike
    """(x, y) in pixels with y down, or (x, y, z) in metres with z up. NaN while the ball is hidden."""
    track: ArrayLike = 0
    """Whole numbers."""
    radius: ArrayLike = 0
    """0 if unknown."""
    look: BallLook | None = None
    """Of the ball in all of these rows."""
    trust_units: bool = False
    """Accept times and positions that seem to be in another unit, such as milliseconds."""


def sample_requests(request: Message, samples: Samples, space: str) -> Iterator[tuple[bytes, int]]:
    """Copies of `request` that hold the rows, each with how many. There is at least one.

    Every field gets a fixed width, so NumPy writes a whole request at once.
    """
    times, positions, tracks, radii = _columns(samples, space)
    if not samples.trust_units:
        check_units(times, positions, tracks)
    look = b"" if samples.look is None else with_fields(_Sample(), look=samples.look).SerializeToString()
    blank = _blank_row(positions.shape[1], look)
    for start in range(0, len(times) or 1, MAX_SAMPLES):
        part = slice(start, start + MAX_SAMPLES)
        rows = blank.repeat(len(times[part]))
        track = (tracks[part] if tracks.ndim else tracks).astype(np.uint64)
        rows["track"] = (track[..., None] >> _DIGIT_SHIFTS).astype(np.uint8) & 127 | _MORE_DIGITS
        rows["time"], rows["position"]["value"] = times[part], positions[part]
        rows["radius"] = radii[part] if radii.ndim else radii
        yield join(request, "samples", rows.view(np.uint8).data), len(rows)


def _columns(samples: Samples, space: str) -> tuple[NDArray[Any], ...]:
    if not isinstance(samples, Samples):
        raise InvalidArgumentError(f"{type(samples).__name__} is not a table; give fovea.Samples")
    times = _numbers(samples.time_seconds, "time_seconds", 1)
    positions, radii = _numbers(samples.position, "position", 2), _numbers(samples.radius, "radius", 0)
    axes = 3 if space == "metres" else 2
    if times.ndim != 1 or positions.shape != (len(times), axes):
        raise InvalidArgumentError(
            f"time_seconds has the shape {times.shape} and position {positions.shape}; in {space} they take "
            f'(rows,) and (rows, {axes}). Three axes need space="metres"'
        )
    tracks = np.asarray(samples.track)
    if tracks.dtype.kind not in "iu" or {tracks.shape, radii.shape} - {(), times.shape}:
        raise InvalidArgumentError("track takes whole numbers, and it and radius take one value or one for each row")
    return times, positions, tracks, radii


def _numbers(values: ArrayLike, name: str, least_axes: int) -> NDArray[np.float64]:
    if isinstance(values, np.ma.MaskedArray):  # What is under the mask is no measurement.
        values = np.where(np.ma.getmaskarray(values), np.nan, values.data)
    try:
        given = np.asarray(values)
        if given.dtype.kind in "mM":  # NumPy would give a count of its own unit, which is often nanoseconds.
            raise ValueError('divide a time since the start by np.timedelta64(1, "s")')
        numbers = given.astype("<f8", copy=False)
    except (TypeError, ValueError) as error:
        raise InvalidArgumentError(f"{name} takes plain numbers: {error}") from None
    return numbers[(None,) * (least_axes - numbers.ndim)]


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
