"""Which files the server decodes itself."""

import os
import stat

from ..errors import InvalidArgumentError

_HEAD_BYTES = 4096
_MOST_JPEG_BYTES = 1 << 24  # Enough to hold the first frame of any Motion JPEG.
_JPEG = b"\xff\xd8\xff"


def is_url(name: object) -> bool:
    return isinstance(name, str) and "://" in name and not os.path.exists(name)


def encoded_still(path: str | os.PathLike[str]) -> bytes | None:
    """The file's content, if that is JPEG, PNG or WebP."""
    if not _is_plain_file(path):
        return None
    with open(path, "rb", buffering=0) as file:
        head = file.read(_HEAD_BYTES)
        return head + file.readall() if _begins_a_still(head) else None


def is_encoded_still(path: str | os.PathLike[str]) -> bool:
    """Unlike encoded_still(), this tells a row of JPEGs from a single one."""
    if not _is_plain_file(path):
        return False
    with open(path, "rb") as file:
        head = file.read(_HEAD_BYTES)
        if not head.startswith(_JPEG):
            return _begins_a_still(head)
        data = head + file.read(_MOST_JPEG_BYTES)
    # Cameras append previews and depth maps to a photo, and announce them in an "MPF" segment.
    return b"\xff\xd9" + _JPEG not in data or b"MPF\0" in data[: 1 << 17]


def _is_plain_file(path: str | os.PathLike[str]) -> bool:
    """A pipe is not, and its first bytes can be read only once."""
    facts = os.stat(path)
    if stat.S_ISREG(facts.st_mode):
        if not facts.st_size:
            raise InvalidArgumentError(f"{path} is empty; check what made it")
        return True
    if stat.S_ISDIR(facts.st_mode):
        raise InvalidArgumentError(f"{path} is a folder; give a list of its pictures, with stills=True")
    if stat.S_ISCHR(facts.st_mode):
        raise InvalidArgumentError(
            f"{path} is a device; open it with PyAV or OpenCV, and give its frames with live=True"
        )
    return False


def _begins_a_still(head: bytes) -> bool:
    if head.startswith(b"\x89PNG\r\n\x1a\n"):
        return b"acTL" not in head.partition(b"IDAT")[0]
    return head.startswith(_JPEG) or (head.startswith(b"RIFF") and head[8:12] == b"WEBP")
