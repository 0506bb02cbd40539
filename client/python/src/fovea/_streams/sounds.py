"""The sound that goes with each frame of a stream."""

import contextlib
import math
import numbers
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._api import message_class
from .._pictures.frame import Frame, Packet, Sound
from ..errors import InvalidArgumentError

_Frame = message_class("Frame")
_MAX_CHANNELS = 8
_FILTER_SECONDS = 0.004  # The server's resampler needs a little on either side.
PACKET_SECONDS = 1.9
"""The most that a packet brings. Packets that follow it may be shown before it, so it brings their sound too."""


class SoundSender:
    def __init__(self, sound: bool | Sound) -> None:
        """`sound` is the whole video's, or else says whether the frames' own is sent."""
        if not isinstance(sound, bool | Sound):
            raise InvalidArgumentError("sound must be True, False or fovea.Sound(samples, rate)")
        self._whole = _checked(sound) if isinstance(sound, Sound) else None
        self._takes_frames = sound is True
        self._sent = 0  # Up to this sample of the whole.
        self._held: Sound | None = None  # What the frames that were dropped since the last one brought.
        self.span_seconds = 0.0  # As the server says. With 0 it uses no sound.

    @property
    def wants_frames_sound(self) -> bool:
        return self._takes_frames and self.span_seconds > 0

    def field_for(self, frame: Frame) -> bytes:
        """The serialised Frame.sound, or nothing."""
        if (time := _time_of(frame)) is None:
            return b""
        if self._whole and self.span_seconds:
            return _serialised(self._next_part(self._whole, time, isinstance(frame.image, Packet)))
        sound = self._with_held(frame, time)
        return _serialised(sound) if sound else b""

    def hold_back(self, dropped: Frame) -> None:
        """The next frame brings what it should hear of this one's sound."""
        if (time := _time_of(dropped)) is not None:
            with contextlib.suppress(InvalidArgumentError):  # A dropped frame has no answer to fail in.
                self._held = self._with_held(dropped, time)

    def _with_held(self, frame: Frame, time: float) -> Sound | None:
        held, self._held = self._held, None
        own = _as_pcm(_checked(frame.sound), time) if frame.sound is not None and self.wants_frames_sound else None
        return _joined(held, own, time - self.span_seconds - _FILTER_SECONDS, time) if held else own

    def _next_part(self, whole: Sound, time: float, is_packet: bool) -> Sound:
        origin = whole.start_seconds or 0
        end = round((time - origin + _FILTER_SECONDS) * whole.rate)
        reach = PACKET_SECONDS if is_packet else self.span_seconds + 2 * _FILTER_SECONDS
        went_back = end < self._sent and not is_packet
        start = max(0, end - round(reach * whole.rate), 0 if went_back else self._sent)
        self._sent = max(start, end)
        return Sound(_pcm(np.asarray(whole.samples)[start : self._sent]), whole.rate, origin + start / whole.rate)


def _time_of(frame: Frame) -> float | None:
    """None if the server will refuse the frame."""
    time = frame.time_seconds
    return float(time) if isinstance(time, numbers.Real) and math.isfinite(time) else None


def _checked(sound: Sound) -> Sound:
    """With its samples as an array of rows."""
    if not isinstance(sound, Sound):
        raise InvalidArgumentError(f"{type(sound).__name__} is not a sound; give fovea.Sound(samples, rate)")
    samples = np.asarray(sound.samples)
    if samples.dtype.kind != "f" and samples.dtype not in (np.int16, np.int32):
        raise InvalidArgumentError(f"the sound's samples are {samples.dtype}; give int16, int32 or floats from -1 to 1")
    if samples.ndim == 1:
        samples = samples[:, None]
    if samples.ndim != 2 or not 1 <= samples.shape[1] <= _MAX_CHANNELS:
        raise InvalidArgumentError(
            f"the sound's shape is {samples.shape}; give (samples,) or (samples, channels), with at most "
            f"{_MAX_CHANNELS} channels"
        )
    if not isinstance(sound.rate, numbers.Real) or not 0 < sound.rate < 1 << 32 or sound.rate % 1:
        raise InvalidArgumentError(f"the sound's rate is {sound.rate!r}; give the whole number of samples a second")
    start = sound.start_seconds
    if start is not None and not (isinstance(start, numbers.Real) and math.isfinite(start)):
        raise InvalidArgumentError(f"the sound's start_seconds cannot be {start!r}; give a number")
    return Sound(samples, int(sound.rate), start)


def _as_pcm(sound: Sound, default_end: float) -> Sound | None:
    """A copy, since a microphone may fill its array again. None if it is empty."""
    rows = np.array(_pcm(np.asarray(sound.samples)))
    start = default_end - len(rows) / sound.rate if sound.start_seconds is None else sound.start_seconds
    return Sound(rows, sound.rate, start) if len(rows) else None


def _joined(earlier: Sound, own: Sound | None, since: float, now: float) -> Sound | None:
    """`own`, after what `earlier` has from `since` on. A gap between them is silence."""
    rows, origin = np.asarray(earlier.samples), earlier.start_seconds or 0
    own_rows = np.asarray(own.samples) if own else rows[:0]
    until = (own.start_seconds or 0) if own else min(now, origin + len(rows) / earlier.rate)
    is_alike = own is None or (own.rate, own_rows.shape[1]) == (earlier.rate, rows.shape[1])
    since = max(since, origin)
    adds = since < min(until, origin + len(rows) / earlier.rate) and until <= now + _FILTER_SECONDS
    if not is_alike or not adds or until - since + len(own_rows) / earlier.rate > PACKET_SECONDS:
        return own
    first, end = (round((time - origin) * earlier.rate) for time in (since, until))
    gap = np.zeros((max(0, end - len(rows)), rows.shape[1]), rows.dtype)
    return Sound(np.concatenate([rows[first:end], gap, own_rows]), earlier.rate, origin + first / earlier.rate)


def _serialised(pcm: Sound) -> bytes:
    rows = np.asarray(pcm.samples)
    if not len(rows):
        return b""
    fields = {"rate": pcm.rate, "channels": rows.shape[1], "start_seconds": pcm.start_seconds}
    return bytes(_Frame(sound={"samples": rows.tobytes(), **fields}).SerializeToString())


def _pcm(rows: NDArray[Any]) -> NDArray[Any]:
    if rows.dtype.kind == "f":
        if not np.isfinite(rows).all():
            raise InvalidArgumentError("the sound has samples that are not finite; give floats from -1 to 1")
        rows = np.clip(np.rint(np.clip(rows, -1, 1).astype(np.float32) * 32768), None, 32767)
    elif rows.dtype == np.int32:
        rows = rows >> 16
    return rows.astype("<i2", copy=False)
