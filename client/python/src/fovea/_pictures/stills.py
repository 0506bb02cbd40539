"""Which files the server decodes itself."""

import mmap
import os
import stat
from collections.abc import Iterator

from ..errors import DataLossError, InvalidArgumentError
from .frame import Frame
from .still_formats import Kind, kind_of


def is_url(name: object) -> bool:
    return isinstance(name, str) and "://" in name and not os.path.exists(name)


def encoded_still(path: str | os.PathLike[str]) -> bytes | None:
    """The file's content, if that is one picture of a format that the server knows."""
    kind, content = _examine(path, keep_still=True)
    if kind is Kind.ANIMATION:
        raise InvalidArgumentError(f"{path} is an animation; give it to a stream, as in client.predict(path)")
    return content


def is_encoded_still(path: str | os.PathLike[str]) -> bool:
    return _examine(path)[0] is Kind.STILL


def is_animation(source: object) -> bool:
    """Whether it is a file for read_animation()."""
    return isinstance(source, str | os.PathLike) and not is_url(source) and _examine(source)[0] is Kind.ANIMATION


def read_animation(path: str | os.PathLike[str]) -> Iterator[Frame]:
    """The frames of an animated WebP or AVIF, through Pillow."""
    try:
        from PIL import Image, ImageSequence
    except ImportError:
        raise InvalidArgumentError(f"{path} is an animation that takes Pillow to read; install it") from None
    with open(path, "rb") as file:
        head = file.read(8)
    if head.startswith(b"\xff\x0a") or head.endswith(b"JXL "):
        raise InvalidArgumentError(f"{path}: Python cannot read animated JPEG XL; use the fovea command, or convert it")
    milliseconds = 0.0
    try:
        with Image.open(path) as animation:
            for picture in ImageSequence.Iterator(animation):
                yield Frame(picture.copy(), time_seconds=milliseconds / 1000)
                duration = picture.info.get("duration", 0)
                milliseconds += duration if duration > 10 else 100  # As in browsers.
    except (OSError, EOFError, SyntaxError, RuntimeError) as error:
        raise DataLossError(f"{path} is truncated or damaged ({error}); get the file again") from None


def _examine(path: str | os.PathLike[str], keep_still: bool = False) -> tuple[Kind, bytes | None]:
    if not _is_plain_file(path):
        return Kind.OTHER, None
    with open(path, "rb", buffering=0) as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        kind = kind_of(content)
        return kind, content[:] if keep_still and kind is Kind.STILL else None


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
