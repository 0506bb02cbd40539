"""A still in a pipe or on a site, as bytes for the server. libav would ignore its colours, or give one of its tiles."""

import contextlib
import io
import itertools
import sys
from typing import Any

import av

from .._pictures.still_formats import HEAD_BYTES, Kind, kind_of
from ..errors import InvalidArgumentError, UnavailableError
from .byte_sources import MAX_STILL_BYTES, WatchedPipe, WebFile

_IMAGE_SEQUENCE_FORMATS = ("jpeg_pipe", "mjpeg", "png_pipe", "bmp_pipe", "ppm_pipe", "pgm_pipe", "pam_pipe")


class StillFinder:
    def __init__(self, url: str | None, pipe: WatchedPipe | None, name: str) -> None:
        """`name` stands for the input in messages."""
        self.read_ahead: list[Any] = []  # The packets that were taken from what turned out to be a video.
        self._url = url if url and url.startswith(("http://", "https://")) else None
        self._pipe = pipe
        self._name = name

    def within(self, container: Any) -> bytes | None:
        """Nothing if libav is to decode it."""
        demuxer, brand = container.format.name, container.metadata.get("major_brand", "")
        if demuxer in _IMAGE_SEQUENCE_FORMATS:
            return self._only_picture(container)
        if not demuxer.endswith(("_pipe", "image2")) and not brand.startswith(("avif", "hei", "mif")):
            return None
        try:
            return self._whole_file()
        except OSError:
            raise UnavailableError(
                f"{self._name} is a still, and its site refuses a second request; download it, and give its bytes"
            ) from None

    def after_open_failed(self) -> bytes | None:
        """For an input that libav could not open."""
        with contextlib.suppress(OSError):
            return self._whole_file()
        return None

    def _only_picture(self, container: Any) -> bytes | None:
        """These formats may go on for ever, so the second picture decides."""
        with contextlib.suppress(av.FFmpegError):  # The server notices if the picture is cut.
            self.read_ahead.extend(itertools.islice((packet for packet in container.demux() if packet.size), 2))
        content = b"".join(map(bytes, self.read_ahead))
        return content if kind_of(content) is Kind.STILL else None

    def _whole_file(self) -> bytes | None:
        if self._pipe:
            if kind_of(self._pipe.start.getvalue()[:HEAD_BYTES]) is Kind.OTHER:
                return None
            return self._checked(self._pipe.whole())
        if not self._url:
            return None
        with io.BufferedReader(WebFile(self._url, sys.maxsize)) as file:
            if kind_of(head := file.read(HEAD_BYTES)) is Kind.OTHER:
                return None
            return self._checked(head + file.read(MAX_STILL_BYTES))

    def _checked(self, content: bytes | None) -> bytes:
        if content is None or len(content) > MAX_STILL_BYTES:
            raise InvalidArgumentError(f"{self._name} is too large to take from a pipe or a site; give it as a file")
        if kind_of(content) is not Kind.STILL:
            raise InvalidArgumentError(f"{self._name} is an animation, which must be read from a file; save it as one")
        return content
