"""A container's sound beside its pictures, as the command line hears it. Times are whole microseconds."""

import logging
from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import av

from .._pictures.frame import Sound
from .sound_buffer import SoundBuffer
from .timeline import SECOND, microseconds

_LONGEST_FILE_WAIT = 3 * SECOND
_LONGEST_STREAM_WAIT = 400_000  # Transport streams gather up to 0.35 s of sound in a packet.
_FILE_MARGIN = 100_000  # For pictures whose times are mended.
_FILTER_MARGIN = 2_000  # For the resampler.
_DECODING_MARGIN = 20_000  # For that, and for rounded times.
_ROUNDING = 100
_MAX_PACKETS_AHEAD = 1024
_MAX_BYTES_AHEAD = 64 << 20
_MAX_QUEUED_BYTES = 32 << 20
_PACKET_OVERHEAD = 512
_FAILURES_TO_WARN = 3  # A broadcast may begin and end in the middle of a packet.

_log = logging.getLogger("fovea")


class SoundPacket(NamedTuple):
    packet: Any
    start: int | None
    shift: int = 0  # What was added to its times to close a jump of the clock.


class SoundTrack:
    """Reads ahead for the sound that a picture needs, and decodes it. What cannot be decoded is a gap."""

    def __init__(self, stream: Any, name: str, *, is_file: bool, is_live: bool) -> None:
        self.stream = stream
        self._name = name
        self._unit: Fraction = stream.time_base
        self._is_file = is_file
        self._is_live = is_live
        self._packets: deque[SoundPacket] = deque()
        self._bytes = 0
        self._end: int | None = None  # Of the latest packet.
        self._passed: int | None = None  # The pictures have gone on to here.
        self._decoded_end: int | None = None
        self._packet_end: int | None = None  # As the container says, if the latest packet gave any sound.
        self._failures = 0
        self._buffer = SoundBuffer()

    def awaited(self, packets: Iterator[Any], unit: Fraction) -> Iterator[Any]:
        """The video's among `packets`, each once its sound has come or is overdue. The others are SoundPackets."""
        ahead: deque[tuple[Any, int | None]] = deque()
        try:
            for packet in packets:
                if isinstance(packet, SoundPacket):
                    self._put(packet)
                else:
                    ahead.append((packet, self._time_needed_by(packet, unit)))
                while ahead and not self._is_awaited_by(ahead):
                    picture, time = ahead.popleft()
                    if time is not None and (self._passed is None or not self._passed - SECOND <= time <= self._passed):
                        self._passed = time
                    yield picture
        except Exception:  # It comes after the pictures before it.
            yield from (picture for picture, _ in ahead)
            raise
        yield from (picture for picture, _ in ahead)

    def between(self, start: int, end: int, origin: int) -> Sound | None:
        """On the pictures' clock, whose zero is `origin` on the packets'. Earlier sound is forgotten."""
        while self._packets and self._is_due(origin + end + _DECODING_MARGIN):
            queued = self._take_first()
            try:
                self._decode(queued, origin)
            except (av.FFmpegError, ValueError) as error:
                self._failures += 1
                if self._failures == _FAILURES_TO_WARN:
                    cause = (
                        f"{self._name}: its sound fails at {end / SECOND:.1f} s ({getattr(error, 'strerror', error)})"
                    )
                    _log.warning("%s; where it does, the lips alone tell who talks", cause)
        return self._buffer.between(start, end)

    def _put(self, queued: SoundPacket) -> None:
        start = self._end if queued.start is None else queued.start
        if start is not None:
            self._end = start + microseconds(queued.packet.duration or 0, self._unit)
            # Sound that came too late would reach only those pictures that the decoder's threads happen to hold.
            if not self._is_live and self._passed is not None and start < self._passed - _FILE_MARGIN // 2:
                return
        self._packets.append(queued)
        self._bytes += queued.packet.size + _PACKET_OVERHEAD
        while self._bytes > _MAX_QUEUED_BYTES:
            self._take_first()

    def _take_first(self) -> SoundPacket:
        self._bytes -= self._packets[0].packet.size + _PACKET_OVERHEAD
        return self._packets.popleft()

    def _is_due(self, time: int) -> bool:
        start = self._packets[0].start
        following = self._packets[1].start if len(self._packets) > 1 else None
        # One with a damaged time must not hold up the rest.
        return start is None or start < time or (following is not None and following < time)

    def _time_needed_by(self, picture: Any, unit: Fraction) -> int | None:
        """A stream goes by the time of decoding, since no picture that is shown later comes out yet."""
        known = [time for time in (picture.dts, picture.pts) if time is not None]
        if not known:
            return None
        if self._is_file:
            return microseconds(max(known), unit) + _FILE_MARGIN
        return microseconds(known[0], unit) + _FILTER_MARGIN

    def _is_awaited_by(self, ahead: deque[tuple[Any, int | None]]) -> bool:
        needed, latest = ahead[0][1], ahead[-1][1]
        if needed is None or (self._end is not None and self._end >= needed):
            return False
        longest = _LONGEST_FILE_WAIT if self._is_file else _LONGEST_STREAM_WAIT
        if not self._is_file and (self._passed is not None if self._end is None else needed - self._end > longest):
            return False
        if (latest is not None and latest - needed >= longest) or len(ahead) >= _MAX_PACKETS_AHEAD:
            return False
        return bool(sum(picture.size for picture, _ in ahead) < _MAX_BYTES_AHEAD)

    def _decode(self, queued: SoundPacket, origin: int) -> None:
        # Of the packets that a broadcast sends together only the first has a time, and a position. libav works the
        # others' times out from the first rate that it saw, which may have changed since.
        packet, stated, shift = queued
        end, self._packet_end = self._packet_end, None
        follows = packet.pos is None and stated is not None and end is not None and abs(stated - end) < _ROUNDING
        for frame in self.stream.codec_context.decode(packet):
            start = self._decoded_end if frame.pts is None or follows else microseconds(frame.pts, self._unit) + shift
            if start is not None and frame.sample_rate > 0:
                self._packet_end = None if stated is None else stated + microseconds(packet.duration or 0, self._unit)
                self._decoded_end = start + frame.samples * SECOND // frame.sample_rate
                self._buffer.add(frame, start - origin)


def open_sound(container: Any, name: str, *, is_live: bool, is_sized: bool) -> SoundTrack | None:
    """The track that a player would play, if there is one that can be decoded."""
    best = container.streams.best("audio")
    tracks = [*([] if best is None else [best]), *container.streams.audio]
    stream = next((track for track in tracks if track.codec_context), None)
    if stream is not None:
        is_file = not is_live and (is_sized or bool(container.duration))
        return SoundTrack(stream, name, is_file=is_file, is_live=is_live)
    if tracks:
        _log.warning("%s: its sound cannot be decoded, so the lips alone tell who talks", name)
    return None


class SoundJumps:
    """Where a container's clock jumps, the sound takes the pictures' shift. If it jumps first, it waits for them."""

    _LONGEST_PAUSE = 10 * SECOND
    _MAX_WAITING = 100  # About two seconds. After that the jump was the sound's alone.

    def __init__(self) -> None:
        self._last: int | None = None
        self._shift = 0
        self._waiting: list[SoundPacket] = []

    def shifted(self, queued: SoundPacket, pictures_shift: int) -> list[SoundPacket]:
        jumped = bool(self._waiting)
        if self._last is None:
            self._shift = pictures_shift
        elif queued.start is not None:
            jumped |= not 0 <= queued.start - self._last <= self._LONGEST_PAUSE
        self._last = self._last if queued.start is None else queued.start
        self._waiting.append(queued)
        if jumped:
            if self._shift == pictures_shift and len(self._waiting) < self._MAX_WAITING:
                return []
            self._shift = pictures_shift
        ready, self._waiting, shift = self._waiting, [], self._shift
        return [SoundPacket(packet, None if start is None else start + shift, shift) for packet, start, _ in ready]
