"""What a container's header says of its tracks, and PyAV does not tell."""

import math
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any, NamedTuple

_MAX_ENTRY_BYTES = 1 << 16
_MAX_FILE_BYTES = 1 << 43  # A damaged size may lie past where a file system can seek.
_MP4_PARENTS = {b"moov": 0, b"trak": 0, b"tref": 0, b"mdia": 0, b"minf": 0, b"stbl": 0, b"stsd": 8}  # Bytes to skip.

# Matroska's elements, from RFC 9559.
SEGMENT, CLUSTER = 0x18538067, 0x1F43B675
_TRACKS, _TRACK_ENTRY, _TRACK_TYPE, _FLAG_ENABLED, _CODEC_ID = 0x1654AE6B, 0xAE, 0x83, 0xB9, 0x86
_VIDEO, _PIXEL_WIDTH, _PIXEL_HEIGHT, _DISPLAY_WIDTH, _DISPLAY_HEIGHT = 0xE0, 0xB0, 0xBA, 0x54B0, 0x54BA
_CROP_BOTTOM, _CROP_TOP, _CROP_LEFT, _CROP_RIGHT = 0x54AA, 0x54BB, 0x54CC, 0x54DD
_ENCODINGS, _ENCODING, _ENCRYPTION = 0x6D80, 0x6240, 0x5035
_TYPES_OF_STREAMS = (1, 2, 17, 33)  # Video, sound, subtitles and metadata. libav passes over other tracks.

# MXF's labels and tags, from SMPTE 377-1.
_MXF_LABEL, _ESSENCE, _CRYPTOGRAPHY = b"\x06\x0e\x2b\x34", b"\x0d\1\3\1", b"\x0d\1\4\1\2"
_PICTURE_DESCRIPTORS = tuple(b"\x0d\1\1\1\1\1%c" % kind for kind in (0x27, 0x28, 0x29, 0x51))
_STORED_SIZE, _DISPLAY_WINDOW, _FRAME_LAYOUT, _ASPECT = (
    (0x3203, 0x3202),
    (0x320A, 0x320B, 0x3209, 0x3208),
    0x320C,
    0x320E,
)


class Crop(NamedTuple):
    """The part to show of pictures that have the `stored` size, before any turn."""

    stored: tuple[int, int]
    left: int
    top: int
    width: int
    height: int


@dataclass
class TrackHeader:
    crop: Crop | None = None
    shown_aspect: float | None = None  # Width over height after the crop, if the container says.
    auxiliary: bool = False  # Thumbnails, depth or alpha for another track.
    disabled: bool = False
    encrypted: bool = False

    def crop_to(self, crop: Crop) -> None:
        spare_width, spare_height = crop.stored[0] - crop.width, crop.stored[1] - crop.height
        inside = 0 <= crop.left <= spare_width and 0 <= crop.top <= spare_height
        if inside and min(crop.width, crop.height) > 0 and (spare_width or spare_height):
            self.crop = crop


def track_headers(file: IO[bytes], demuxer: str, streams: Sequence[Any]) -> list[TrackHeader]:
    """One for each of the streams."""
    if "mp4" in demuxer:
        by_id = mp4_tracks(file)
        return [by_id.get(stream.id, TrackHeader()) for stream in streams]
    if "matroska" in demuxer:
        by_index = _matroska_tracks(file)
        return [by_index.get(stream.index, TrackHeader()) for stream in streams]
    return [_mxf_track(file) if demuxer == "mxf" else TrackHeader()] * len(streams)


def mp4_tracks(file: IO[bytes]) -> dict[int, TrackHeader]:
    """By the stream's id."""
    tracks: dict[int, TrackHeader] = {}
    track, track_size = TrackHeader(), (0, 0)
    for parent, kind, content in _boxes_of_index(file):
        if kind == b"tkhd" and len(content) >= (size_at := 88 if content.startswith(b"\1") else 76) + 8:
            track = TrackHeader(disabled=not content[3] & 1)
            tracks[int.from_bytes(content[20:24] if content[0] == 1 else content[12:16])] = track
            track_size = struct.unpack_from(">H2xH", content, size_at)
        elif parent == b"tref":
            track.auxiliary |= kind in (b"thmb", b"auxl", b"vdep")
        elif (parent, kind) == (b"mdia", b"hdlr"):
            track.auxiliary |= content[8:12] == b"auxv"
        elif parent == b"stsd":
            track.encrypted |= kind in (b"encv", b"drmi")
            if len(aperture := content.partition(b"\0\0\0\x28clap")[2]) >= 32:
                stored = struct.unpack_from(">HH", content, 24)
                track.crop_to(_clean_aperture(aperture, stored))
                if b"\0\0\0\x10pasp" not in content and all(track_size) and track_size != stored:
                    track.shown_aspect = track_size[0] / track_size[1]
    return tracks


def _boxes_of_index(file: IO[bytes]) -> Iterator[tuple[bytes, bytes, bytes]]:
    """The innermost boxes of `moov`: the type of the parent, their own type, and the start of their content."""
    start, parents = 0, [(b"", math.inf)]
    while file.seek(start) == start and len(head := file.read(8)) == 8:
        size, kind = struct.unpack(">I4s", head)
        size = int.from_bytes(file.read(8)) if size == 1 else size
        if size < 8 or kind == b"moof" or size > _MAX_FILE_BYTES:
            return
        end = start + size
        if kind in _MP4_PARENTS:
            parents.append((kind, end))
            start = file.tell() + _MP4_PARENTS[kind]
        else:
            if len(parents) > 1:
                yield parents[-1][0], kind, file.read(max(0, min(end - file.tell(), _MAX_ENTRY_BYTES)))
            start = end
        while start + 8 > parents[-1][1]:
            closed, closed_end = parents.pop()
            if closed == b"moov":
                return
            start = int(closed_end)


def _clean_aperture(clap: bytes, stored: tuple[int, int]) -> Crop:
    """Four fractions: the width, the height, and how far the centre lies from that of the stored picture."""
    width, height, right, down = (above / (below or 1) for above, below in struct.iter_unpack(">iI", clap[:32]))
    width, height = round(width), round(height)
    left, top = math.floor((stored[0] - width) / 2 + right), math.floor((stored[1] - height) / 2 + down)
    return Crop(stored, left, top, width, height)


def read_element(file: IO[bytes]) -> tuple[int, int | None] | None:
    """A Matroska element's id and size. A writer that cannot go back leaves the size unknown."""
    numbers = []
    for _ in range(2):
        first = file.read(1)
        length = 9 - int.from_bytes(first).bit_length()  # The first set bit tells how many bytes a number has.
        if length > 8 or len(digits := first + file.read(length - 1)) < length:
            return None
        numbers.append(int.from_bytes(digits))
    unknown = (1 << 7 * length) - 1
    return numbers[0], None if numbers[1] & unknown == unknown else numbers[1] & unknown


def _matroska_tracks(file: IO[bytes]) -> dict[int, TrackHeader]:
    """By the stream's index."""
    entries: list[dict[int, int]] = []
    tracks_end = math.inf
    file.seek(0)
    while file.tell() < tracks_end and (element := read_element(file)):
        kind, size = element
        if kind == _TRACKS:
            tracks_end = file.tell() + (size or 0)
        elif kind == _TRACK_ENTRY:
            entries.append({})
        elif kind not in (SEGMENT, _VIDEO, _ENCODINGS, _ENCODING):
            if size is None or size > _MAX_FILE_BYTES:
                break
            end = file.tell() + size
            if entries:
                entries[-1][kind] = int.from_bytes(file.read(min(size, 8)))
            file.seek(end)
    streams = [entry for entry in entries if entry.get(_TRACK_TYPE) in _TYPES_OF_STREAMS and _CODEC_ID in entry]
    return dict(enumerate(map(_matroska_track, streams)))


def _matroska_track(entry: dict[int, int]) -> TrackHeader:
    track = TrackHeader(disabled=entry.get(_FLAG_ENABLED) == 0, encrypted=_ENCRYPTION in entry)
    stored = entry.get(_PIXEL_WIDTH, 0), entry.get(_PIXEL_HEIGHT, 0)
    left, top, right, bottom = (entry.get(side, 0) for side in (_CROP_LEFT, _CROP_TOP, _CROP_RIGHT, _CROP_BOTTOM))
    shown = stored[0] - left - right, stored[1] - top - bottom
    track.crop_to(Crop(stored, left, top, *shown))
    display = entry.get(_DISPLAY_WIDTH, shown[0]), entry.get(_DISPLAY_HEIGHT, shown[1])
    if track.crop and all(display) and (_DISPLAY_WIDTH in entry or _DISPLAY_HEIGHT in entry):
        # Tools that add a crop to a finished file leave its display size as it was.
        width, height = shown if display == stored else display
        track.shown_aspect = width / height
    return track


def _mxf_track(file: IO[bytes]) -> TrackHeader:
    track = TrackHeader()
    file.seek(0)
    while (key := file.read(16)).startswith(_MXF_LABEL) and not key.startswith(_ESSENCE, 8):
        length = int.from_bytes(file.read(1))
        length = int.from_bytes(file.read(length - 0x80)) if length >= 0x80 else length
        if length >= 1 << 31:
            break
        end = file.tell() + length
        track.encrypted |= key.startswith(_CRYPTOGRAPHY, 8)
        if key.startswith(_PICTURE_DESCRIPTORS, 8) and length <= _MAX_ENTRY_BYTES:
            _read_picture_descriptor(file.read(length), track)
        file.seek(end)
    return track


def _read_picture_descriptor(items: bytes, track: TrackHeader) -> None:
    numbers = {}
    while len(items) >= 4:
        tag, length = struct.unpack_from(">HH", items)
        numbers[tag], items = int.from_bytes(items[4 : 4 + length]), items[4 + length :]
    fields = 2 if numbers.get(_FRAME_LAYOUT) in (1, 4) else 1  # Heights are then those of a field.
    stored_width, stored_height, left, top, width, height = (
        numbers.get(tag, 0) for tag in _STORED_SIZE + _DISPLAY_WINDOW
    )
    if left or top:  # Otherwise the rest is padding, which the codec crops.
        track.crop_to(Crop((stored_width, stored_height * fields), left, top * fields, width, height * fields))
        above, below = divmod(numbers.get(_ASPECT, 0), 1 << 32)
        track.shown_aspect = above / (below or 1)
