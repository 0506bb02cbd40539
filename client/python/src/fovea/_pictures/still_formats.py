"""Which files hold one picture, and which more. The rules are those of the server's table of formats."""

import enum
import mmap
import re
from typing import TypeAlias

Content: TypeAlias = bytes | mmap.mmap

HEAD_BYTES = 256
_JPEG = b"\xff\xd8\xff"
_PNG = b"\x89PNG\r\n\x1a\n"
_JXL_BOXES = b"\0\0\0\x0cJXL \r\n\x87\n"
_BMP = re.compile(rb"BM.{12}[\x0c\x10\x28\x34\x38\x40\x6c\x7c]\0\0\0", re.DOTALL)
_ALWAYS_STILL = re.compile(
    rb"....ftyp(hei|mif)"  # HEIC
    rb"|II[*+]\0|MM\0[*+]"  # TIFF
    rb"|\0\0\x01\0[^\0]\0.{4}[\0\x01]\0.{9}\0"  # ICO
    rb"|.\x01[\x01\x09].{4}[\x0f\x10\x18\x20].{4}((?!\0\0)..){2}\x08[\0-\x3f]"  # TGA with a palette
    rb"|.\0[\x02\x03\x0a\x0b]\0{4}.{5}((?!\0\0)..){2}[\x08\x0f\x10\x18\x20][\0-\x3f]",  # TGA without one
    re.DOTALL,
)


class Kind(enum.Enum):
    STILL = enum.auto()  # The server decodes it.
    ANIMATION = enum.auto()  # Of a format that FFmpeg does not play as a browser does.
    OTHER = enum.auto()  # FFmpeg may know it.


def kind_of(file: Content) -> Kind:
    head = file[:HEAD_BYTES]
    if head.startswith(_JPEG):
        return Kind.OTHER if _is_motion_jpeg(file) else Kind.STILL
    if head.startswith(_PNG):
        return Kind.OTHER if _is_png_video(file) else Kind.STILL
    if head.startswith(b"RIFF") and head[8:12] == b"WEBP":
        animated = head[12:16] == b"VP8X" and _number(head, 20, 1) & 2 and _webp_frames(file) > 1
        return Kind.ANIMATION if animated else Kind.STILL
    if head[4:8] == b"ftyp" and re.search(b"avi[fs]", brands := head[8 : _number(head, 0, 4)]):
        return Kind.ANIMATION if brands.startswith(b"avis") else Kind.STILL
    if head.startswith((b"\xff\x0a", _JXL_BOXES)):
        return Kind.ANIMATION if _is_animated_jxl(file) else Kind.STILL
    if head.startswith(b"GIF8"):
        return Kind.OTHER if _is_gif_video(file) else Kind.STILL
    if _BMP.match(head):
        return Kind.OTHER if _BMP.match(file, max(1, int.from_bytes(head[2:6], "little"))) else Kind.STILL
    if re.match(rb"P[1-7]\s", head):
        return Kind.OTHER if file.find(head[:7], 1) >= 0 else Kind.STILL
    return Kind.STILL if _ALWAYS_STILL.match(head) else Kind.OTHER


def is_single_image_format(head: bytes) -> bool:
    """Whether it starts a picture of a format that never runs on as a video, so that its end is sure to come."""
    return kind_of(head) is not Kind.OTHER and not head.startswith((_JPEG, _PNG, b"GIF8", b"BM", b"P"))


def _number(file: Content, at: int, size: int) -> int:
    """Big-endian, and 0 past the end."""
    return int.from_bytes(file[at : at + size], "big")


def _jpeg_header(file: Content, start: int) -> tuple[int, bytes]:
    """Where the pixels start, and the bytes that give their size."""
    at, size = start + 2, b""
    while (marker := _number(file, at, 2)) >> 8 == 0xFF and marker != 0xFFDA:
        if 0xFFC0 <= marker <= 0xFFCB and marker not in (0xFFC4, 0xFFC8):
            size = file[at + 5 : at + 9]
        at += 2 + _number(file, at + 2, 2)
    return at, size


def _is_motion_jpeg(file: Content) -> bool:
    """Cameras append previews and depth maps to a photo: they announce them, or put them in a trailer of their own."""
    scan, size = _jpeg_header(file, 0)
    if file.find(b"MPF\0", 0, scan) >= 0 or (second := file.find(_JPEG, scan)) < 0:
        return False
    has_trailer = not file[scan:second].rstrip(b"\0\xff\r\n").endswith(b"\xff\xd9")
    return not (has_trailer and file.find(b"Exif\0", 0, scan) >= 0) and _jpeg_header(file, second)[1] == size


def _is_png_video(file: Content) -> bool:
    at = len(_PNG)
    while (name := file[at + 4 : at + 8]) not in (b"IEND", b""):
        if name == b"acTL" and _number(file, at + 8, 4) > 1:
            return True
        at += 12 + _number(file, at, 4)
    return file[at + 12 : at + 36] == file[:24]  # Another of the same size follows.


def _webp_frames(file: Content) -> int:
    """Up to two."""
    at, frames = 12, 0
    while at < len(file) and frames < 2:
        frames += file[at : at + 4] == b"ANMF"
        at += 8 + (int.from_bytes(file[at + 4 : at + 8], "little") + 1) // 2 * 2
    return frames


def _is_gif_video(file: Content) -> bool:
    """Whether anything but the end follows a first whole frame."""

    def palette_bytes(flags: int) -> int:
        return 6 << flags % 8 if flags & 0x80 else 0

    at, frames = 13 + palette_bytes(_number(file, 10, 1)), 0
    while (block := file[at : at + 1]) in (b",", b"!"):
        if block == b"," and frames:
            return True
        at += 11 + palette_bytes(_number(file, at + 9, 1)) if block == b"," else 2
        while length := _number(file, at, 1):
            at += 1 + length
        if at >= len(file):
            return frames > 0
        at, frames = at + 1, frames + (block == b",")
    return False


def _is_animated_jxl(file: Content) -> bool:
    """The flag lies behind a few fields of varying length, at the start of the codestream."""
    start = 0
    if file[: len(_JXL_BOXES)] == _JXL_BOXES:
        while (name := file[start + 4 : start + 8]) not in (b"jxlc", b"jxlp", b""):
            start += max(8, _number(file, start, 4))
        start += (16 if _number(file, start, 4) == 1 else 8) + (4 if name == b"jxlp" else 0)
    bits = int.from_bytes(file[start + 2 : start + 64], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    def skip_size(lengths_in_eights: tuple[int, ...], lengths: tuple[int, ...]) -> None:
        choices = lengths_in_eights if take(1) else lengths
        take(choices[take(2) if len(choices) > 1 else 0])
        if not take(3):  # No ratio gives the width.
            take(choices[take(2) if len(choices) > 1 else 0])

    skip_size((5,), (9, 13, 18, 30))
    if take(1) or not take(1):  # All is at its default, or there are no extra fields.
        return False
    take(3)  # The orientation.
    if take(1):  # A size to show it at.
        skip_size((5,), (9, 13, 18, 30))
    if take(1):  # A preview.
        skip_size((0, 0, 5, 9), (6, 8, 10, 12))
    return bool(take(1))
