"""Which files the server decodes itself."""

from pathlib import Path

from .errors import InvalidArgumentError

# Enough to hold the first frame of any Motion JPEG.
_MOST_JPEG_BYTES = 1 << 24


def is_encoded_still(path: Path, *, maybe_video: bool = False) -> bool:
    """Whether it is one JPEG, PNG or WebP, by its content. `maybe_video` tells a row of JPEGs from a single one."""
    if path.is_dir():
        raise InvalidArgumentError(f"{path} is a folder; give a list of its pictures, with stills=True")
    if path.is_char_device():
        raise InvalidArgumentError(
            f"{path} is a device; open it with PyAV or OpenCV, and give its frames with live=True"
        )
    if path.exists() and not path.is_file():  # A pipe's first bytes can be read only once.
        return False
    with path.open("rb") as file:
        head = file.read(4096)
        if not head:
            raise InvalidArgumentError(f"{path} is empty; check what made it")
        if head.startswith(b"\xff\xd8\xff"):
            # Cameras append previews and depth maps to a photo, and announce them in an "MPF" segment.
            data = head + file.read(_MOST_JPEG_BYTES) if maybe_video else b""
            return b"\xff\xd9\xff\xd8\xff" not in data or b"MPF\0" in data[: 1 << 17]
    if head.startswith(b"\x89PNG\r\n\x1a\n"):
        return b"acTL" not in head.partition(b"IDAT")[0]
    return head.startswith(b"RIFF") and head[8:12] == b"WEBP"
