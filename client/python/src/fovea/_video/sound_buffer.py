"""Decoded sound at the rate of the analyses, from which each frame's part is cut."""

from collections import deque
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from .._pictures.frame import Sound
from .timeline import SECOND

SPAN = SECOND // 5
"""What the analyses hear before each frame."""

_RATE = 16_000
_SLACK = _RATE // 100  # Containers round their times, so sound that nearly fits joins that before it.
_MAX_SAMPLES = 4 * _RATE
_SLOWEST_RATE, _FASTEST_RATE = 4_000, 768_000  # Past these a little input takes much memory.
_OPPOSED = -0.8  # A correlation. Wide music stays above it.


def _sample_at(time: int) -> int:
    return (2 * time * _RATE + SECOND) // (2 * SECOND)


class SoundBuffer:
    def __init__(self) -> None:
        self._runs: deque[tuple[int, NDArray[np.int16]]] = deque()  # Each one's start, and rows of 1 or 2 channels.
        self._held = 0
        self._resampler: Any = None
        self._format: tuple[int, str, str] | None = None
        self._start = self._taken = self._given = 0  # Of the unbroken sound so far.

    def add(self, frame: Any, time: int) -> None:
        rate, start = frame.sample_rate, _sample_at(time)
        if not _SLOWEST_RATE <= rate <= _FASTEST_RATE:
            raise ValueError(f"it has {rate} samples a second")
        kind = rate, frame.format.name, frame.layout.name
        if kind != self._format or abs(self._start + self._taken * _RATE / rate - start) > _SLACK:
            if self._format:
                self._resample(None)
            # Unnamed channels may be microphones, so the one that the default layout takes for bass effects counts too.
            options = {"lfe_mix_level": "1"} if frame.layout.name.endswith(" channels") else {}
            layout = "mono" if frame.layout.nb_channels == 1 else "stereo"
            self._resampler = av.AudioResampler("s16", layout, _RATE, options=options)
            self._start, self._taken, self._given = start, 0, 0
        frame.pts = None
        self._resample(frame)
        self._format = kind
        self._taken += frame.samples

    def between(self, start_time: int, end_time: int) -> Sound | None:
        """What there is of that time, in one channel. Earlier sound is forgotten."""
        start, end = _sample_at(start_time), _sample_at(end_time)
        while self._runs and self._runs[0][0] + len(self._runs[0][1]) <= start:
            self._held -= len(self._runs.popleft()[1])
        both = np.zeros((end - start, 2), np.int16)
        first, last = end, start
        for at, rows in self._runs:
            since, until = max(start, at), min(end, at + len(rows))
            if since < until:
                both[since - start : until - start] = rows[since - at : until - at]
                first, last = min(first, since), max(last, until)
        return Sound(_mixed(both[first - start : last - start]), _RATE, first / _RATE) if first < last else None

    def _resample(self, frame: Any) -> None:
        self._format = None  # After an error, the next frame starts afresh.
        for made in self._resampler.resample(frame):
            channels = made.layout.nb_channels
            rows = np.frombuffer(made.planes[0], np.int16, made.samples * channels).reshape(-1, channels)
            self._runs.append((self._start + self._given, rows))
            self._given += len(rows)
            self._held += len(rows)
        while self._held > _MAX_SAMPLES:
            self._held -= len(self._runs.popleft()[1])


def _mixed(both: NDArray[np.int16]) -> NDArray[np.int16]:
    """The mean of the two channels, unless one is wired the wrong way round, so that the mean would cancel them."""
    left, right = np.ascontiguousarray(both.T, np.float32)
    opposed = 2 * (left @ right) < _OPPOSED * (left @ left + right @ right)
    twice: NDArray[np.float32] = left - right if opposed else left + right
    return (twice.astype(np.int32) >> 1).astype(np.int16)
