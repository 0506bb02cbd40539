"""Whether a file is shorter than its container says. libav just ends at the cut."""

import os
from typing import BinaryIO

_MATROSKA_SEGMENT = b"\x18\x53\x80\x67"


def is_truncated(file: BinaryIO, demuxer: str) -> bool:
    if not file.seekable():
        return False
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    head = file.read(1024)
    if "mp4" in demuxer:
        return _media_box_ends_past(file, size)
    if "matroska" in demuxer and (rest := head.partition(_MATROSKA_SEGMENT)[2]):
        digits = 9 - rest[0].bit_length()
        unknown = (1 << 7 * digits) - 1  # What a writer that cannot go back leaves.
        length = int.from_bytes(rest[:digits]) & unknown
        return length != unknown and len(head) - len(rest) + digits + length > size
    if demuxer == "avi":
        return size < int.from_bytes(head[4:8], "little") < 0xFFFFFFFF
    if demuxer == "mpegts":
        return head[0:377:188] == b"GGG" and size % 188 != 0
    return False


def _media_box_ends_past(file: BinaryIO, size: int) -> bool:
    start = 0
    while start + 8 <= size:
        file.seek(start)
        box = file.read(16)
        length = int.from_bytes(box[:4])
        length = int.from_bytes(box[8:]) if length == 1 else length
        if length < 8:  # 0 stands for the rest of the file.
            return False
        start += length
        if start > size:
            return box[4:8] in (b"mdat", b"moof")  # Phones append things that are no boxes.
    return False
