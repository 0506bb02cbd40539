"""Whether an input was cut short. libav just ends at the cut."""

import collections
import os
import struct
from typing import IO, Any

from av.container import InputContainer

from .headers import CLUSTER, SEGMENT, read_element

_HEAD_BYTES = 2048
_PLAYLIST_SLACK_SECONDS = 0.4


class TruncationCheck:
    def __init__(self, container: InputContainer) -> None:
        self._container = container
        self._format = container.format.name
        self._cut_streams: set[int] = set()
        self._last_start = self._last_end = 0  # Of the latest packet, in bytes.
        self._ticks: collections.Counter[int] = collections.Counter()  # How long each stream's packets last.
        self._first_time: int | None = None
        self._video_span = 0

    def admit(self, packet: Any, *, is_video: bool) -> bool:
        """Sees every packet. False for one that the end of the input cut through."""
        position = packet.pos
        if position is not None:
            self._last_start, self._last_end = position, position + packet.size
        if self._format in ("hls", "dash"):
            self._ticks[packet.stream_index] += packet.duration or 0
            if is_video and packet.dts is not None:
                self._first_time = packet.dts if self._first_time is None else self._first_time
                self._video_span = packet.dts - self._first_time
        # A transport stream also flags the packets around a join. Those are whole, and others follow them.
        may_be_join = self._format in ("mpegts", "hls")
        if packet.is_corrupt:
            self._cut_streams.add(packet.stream_index)
            return may_be_join
        if may_be_join and position is not None:
            self._cut_streams.discard(packet.stream_index)
        return True

    def lacks_part(self, video: Any) -> bool:
        """libav passes over a playlist's missing parts. Sound may outlast a video, but not fill a hole in it."""
        if self._format not in ("hls", "dash"):
            return False
        stated = (self._container.duration or 0) / 1e6 - _PLAYLIST_SLACK_SECONDS
        streams: Any = self._container.streams
        seconds = {index: ticks * streams[index].time_base for index, ticks in self._ticks.items()}
        shown = seconds.get(video.index, 0)
        has_hole = self._video_span * video.time_base > shown + _PLAYLIST_SLACK_SECONDS
        return bool(shown < stated and (has_hole or max(seconds.values(), default=0) < stated))

    def is_truncated(self, streams: list[Any], size: int | None, file: IO[bytes] | None) -> bool:
        """After the last packet. `file` has the input's bytes, or only its first ones."""
        if self._cut_streams:
            return True
        if size is None:
            return False
        if "mp4" in self._format:
            entries = [stream.index_entries for stream in streams]
            return any(len(each) and each[-1].pos + each[-1].size > size for each in entries)
        if self._format == "yuv4mpegpipe":
            return size > self._last_end
        if file is None:
            return False
        file.seek(0)
        if "matroska" in self._format:
            return _element_ends_past(file, size)
        if self._format == "gif":
            return _gif_ends_within_a_block(file, size)
        if self._format == "avi":  # A writer that cannot go back leaves the largest length.
            return size < int.from_bytes(file.read(8)[4:], "little") < 0xFFFFFFFF
        if self._format == "flv":  # There it leaves zero.
            stated = file.read(_HEAD_BYTES).partition(b"\0\x08filesize\0")[2]
            return len(stated) >= 8 and bool(struct.unpack_from(">d", stated)[0] > size)
        if self._format == "mpegts" and (unit := _transport_packet_bytes(file.read(_HEAD_BYTES))):
            return size % unit != 0 and (size - self._last_start) % unit != 0  # A capture may also start off the grid.
        return False


def _transport_packet_bytes(head: bytes) -> int | None:
    fitting = (unit for unit in (188, 192, 204) for start in range(unit) if set(head[start::unit]) == set(b"G"))
    return next(fitting, None)


def _element_ends_past(file: IO[bytes], size: int) -> bool:
    """An element of unknown size is entered."""
    while (start := file.tell()) < size:
        element = read_element(file)
        if element is None:  # Padding is no cut, and neither is the end of what was kept of a pipe.
            return file.tell() == size and file.seek(start) == start and file.read(1) != b"\0"
        kind, length = element
        if length is None:
            if kind not in (SEGMENT, CLUSTER):
                return False
        elif kind == SEGMENT or file.tell() + length > size:
            return file.tell() + length > size
        else:
            file.seek(length, os.SEEK_CUR)
    return False


def _gif_ends_within_a_block(file: IO[bytes], size: int) -> bool:
    def skip_palette(flags: bytes) -> None:
        if flags >= b"\x80":
            file.seek(3 << (flags[0] & 7) + 1, os.SEEK_CUR)

    skip_palette(file.read(13)[10:11])
    while (introducer := file.read(1)) in (b"!", b","):
        if introducer == b",":
            skip_palette(file.read(9)[8:])
        file.read(1)  # An extension's label, or a picture's code size.
        while (length := file.read(1)) != b"\0":
            if not length:
                return file.tell() >= size
            file.seek(length[0], os.SEEK_CUR)
    return False
