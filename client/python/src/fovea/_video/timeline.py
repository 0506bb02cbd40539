"""A video's time stamps, mended as docs/media.md describes. All times are whole microseconds."""

from fractions import Fraction

SECOND = 1_000_000
_LONGEST_PAUSE = 10 * SECOND
_MIN_STEP = 1000


def microseconds(ticks: int, unit: Fraction) -> int:
    return (2 * SECOND * ticks * unit.numerator + unit.denominator) // (2 * unit.denominator)


class DiscontinuityFixer:
    """For transport and program streams, whose clock may jump where two recordings were joined."""

    def __init__(self, unit: Fraction) -> None:
        self._longest_pause = _LONGEST_PAUSE / (SECOND * unit)
        self._last: int | None = None
        self._step = 0
        self._shift = 0

    def shift(self, decoding_time: int | None, duration: int) -> int:
        """What to add to a packet's times. Unlike the rest, this counts in the stream's own unit."""
        if decoding_time is not None:
            if self._last is None:
                self._step = duration
            elif 0 <= decoding_time - self._last <= self._longest_pause:
                self._step = decoding_time - self._last
            else:
                self._shift += self._last + self._step - decoding_time
            self._last = decoding_time
        return self._shift


class PictureClock:
    """Times that start at 0 and always rise."""

    def __init__(self) -> None:
        self._origin: int | None = None
        self._last: int | None = None
        self._step = SECOND // 25

    @property
    def origin(self) -> int:
        """The stamp that time zero stands for."""
        return self._origin or 0

    def next(self, stamp: int | None, duration: int) -> int:
        time = 0 if self._last is None else self._last + self._step
        if stamp is not None:
            if self._origin is None or stamp - self._origin < (self._last or 0) - SECOND:
                self._origin = stamp - time
            time = stamp - self._origin
            if self._last is not None:
                time = time if time > self._last else self._last + _MIN_STEP
                self._step = time - self._last
        self._step = duration or self._step
        self._last = time
        return time
