"""Any source as frames with times."""

from __future__ import annotations

import asyncio
import dataclasses
import io
import math
import os
import time
from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar

from ._arrays import check_format
from ._encode import as_frame, is_instance
from ._frame import Frame, PixelFormat, Source
from ._scope import current_scope
from ._stills import is_encoded_still
from .errors import InvalidArgumentError

if TYPE_CHECKING:
    from ._demuxer import Video

T = TypeVar("T")
_USUAL_FPS = 30
_END: Any = object()


class Reading(TypedDict, total=False):
    """How the pictures of a source are taken."""

    format: PixelFormat
    """Of arrays. The default is "rgb"; OpenCV gives "bgr"."""
    fps: float
    """The rate of pictures that have no time of their own."""
    stills: bool
    """The pictures have nothing to do with each other, so each is answered as if it came alone."""


class Streaming(Reading, total=False):
    live: bool
    """The source is a camera: it is never kept waiting, and frames that would be answered late are passed over."""
    keep_going: bool
    """A bad frame gives an answer with `frame.error`, rather than raise that error."""


def read_video(video: Video) -> Iterator[Frame]:
    """Decodes a file, a URL or an open PyAV container as the command line does. Each `image` is a PyAV frame."""
    from ._video import decode

    return decode(video)


def read_packets(path: str | os.PathLike[str]) -> Iterator[Frame]:
    """A source that leaves the decoding of H.264, HEVC, VP8, VP9 or AV1 to the server, which saves bandwidth."""
    from ._video import packets

    return packets(path)


def blocking(items: Iterable[T] | AsyncIterable[T]) -> Iterator[T]:
    """Under an AsyncClient, an asynchronous iterable runs on the caller's loop while this thread waits."""
    if isinstance(items, Iterable):
        yield from (item for item in items)  # Delegating would close the caller's generator along with this one.
        return
    scope = current_scope.get()
    if scope is None or scope.loop is None:
        raise InvalidArgumentError("an asynchronous source needs fovea.AsyncClient")

    async def take(iterator: AsyncIterator[T]) -> T:
        return await anext(iterator, _END)

    iterator = aiter(items)
    while True:
        scope.add(future := asyncio.run_coroutine_threadsafe(take(iterator), scope.loop))
        if (item := future.result()) is _END:
            return
        yield item


class Footage:
    """A source, iterated as pairs of what the caller gave and its frame."""

    def __init__(self, source: Source, reading: Streaming | Reading, *, needs_true_times: bool = False) -> None:
        self._source: Any = source
        self._live = bool(reading.get("live"))
        self._fps = reading.get("fps")
        self._needs_true_times = needs_true_times
        self._format = reading.get("format")
        check_format(self._format or "rgb")
        if self._fps is not None and not 0 < self._fps < math.inf:
            raise InvalidArgumentError(f"fps is {self._fps}; it must be above 0")
        if isinstance(source, io.IOBase):  # Its lines would be taken for pictures.
            raise InvalidArgumentError("an open file is no source; give its path, av.open(file), or a still's bytes")
        self._is_video = is_instance(source, "av.container", "InputContainer")
        if isinstance(source, str | os.PathLike):
            is_url = isinstance(source, str) and "://" in source and not os.path.exists(source)
            self._is_video = is_url or not is_encoded_still(Path(source), maybe_video=True)
        many = isinstance(source, Iterable | AsyncIterable) and not isinstance(source, str | bytes | bytearray)
        self.is_single = not self._is_video and not (many and getattr(source, "ndim", 4) >= 4)
        self.is_stills = self.is_single or bool(reading.get("stills"))
        self.is_repeatable = self.is_single or isinstance(source, str | os.PathLike) or hasattr(source, "__len__")

    def __iter__(self) -> Iterator[tuple[Any, Frame]]:
        items = read_video(self._source) if self._is_video else [self._source] if self.is_single else self._source
        start = time.monotonic()
        for index, item in enumerate(blocking(items)):
            frame = dataclasses.replace(item) if isinstance(item, Frame) else as_frame(item)
            frame.format = frame.format or self._format
            if self.is_stills and not self.is_single:
                frame.time_seconds = 0
            elif frame.time_seconds is None:
                frame.time_seconds = self._time_of(frame.image, index, start)
            yield item, frame

    def _time_of(self, image: Any, index: int, start: float) -> float:
        if self._fps or self.is_single:
            return index / (self._fps or 1)
        if is_instance(image, "av", "VideoFrame") and image.pts is not None and image.time_base:
            return float(image.time)
        if self._live:
            return time.monotonic() - start
        if self._needs_true_times:
            raise InvalidArgumentError("balls need true times; give fps, live=True, or fovea.Frame(time_seconds=...)")
        if isinstance(image, str | os.PathLike | bytes):
            raise InvalidArgumentError("give stills=True if these files are unrelated, or fps if they are one video")
        return index / _USUAL_FPS
