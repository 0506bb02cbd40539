"""Any source as frames with times."""

from __future__ import annotations

import asyncio
import copy
import io
import math
import os
import time
from collections.abc import AsyncIterable, AsyncIterator, Generator, Iterable, Iterator, Mapping, Sized
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar

from .._pictures.arrays import check_format
from .._pictures.encode import as_frame, is_instance
from .._pictures.frame import Frame, PixelFormat, Sound, Source
from .._pictures.stills import is_animation, is_encoded_still, is_url, read_animation
from .._scope import current_scope
from ..errors import InvalidArgumentError
from .sounds import SoundSender

if TYPE_CHECKING:
    from .._video.demuxer import Video

T = TypeVar("T")
_END: Any = object()


class Reading(TypedDict, total=False):
    """How the pictures of a source are taken."""

    format: PixelFormat
    """Of arrays. The default is "rgb"; OpenCV gives "bgr"."""
    fps: float
    """The rate of pictures that have no time of their own, such as arrays. They need it, `stills` or `live`."""
    stills: bool
    """The pictures have nothing to do with each other, so each is answered as if it came alone."""


class Hearing(Reading, total=False):
    sound: bool | Sound
    """A video's sound goes to the server if an analysis uses it, unless this is False. A Sound takes its place."""


class Streaming(Hearing, total=False):
    live: bool
    """The source is a camera: it is never kept waiting, and frames that would be answered late are skipped."""
    keep_going: bool
    """A bad frame gives an answer with `frame.error`, rather than raise that error."""


def read_video(video: Video, *, sound: bool = True) -> Iterator[Frame]:
    """Decodes a file, a URL or an open PyAV container as the command line does. Each `image` is a PyAV frame."""
    from .._video.reader import decode

    return decode(video, sound=sound)


def read_packets(path: str | os.PathLike[str], *, sound: bool = True) -> Iterator[Frame]:
    """A source that leaves the decoding of H.264, HEVC, VP8, VP9 or AV1 to the server, which saves bandwidth."""
    from .._video.reader import packets

    return packets(path, sound=sound)


def blocking(items: Iterable[T] | AsyncIterable[T]) -> Generator[T, None, None]:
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


def _is_many(source: Any) -> bool:
    if not isinstance(source, Iterable | AsyncIterable) or isinstance(source, str | bytes | bytearray):
        return False
    # An array is one picture, unless it is a stack of them or a column of paths.
    return getattr(source, "ndim", 4) >= 4 or getattr(getattr(source, "dtype", None), "kind", "") in ("O", "U", "T")


class FrameSource:
    """A source, iterated as pairs of what the caller gave and its frame."""

    def __init__(self, source: Source, reading: Mapping[str, Any]) -> None:
        """`reading` has the keys of Streaming."""
        if unknown := reading.keys() - Streaming.__annotations__.keys():
            raise TypeError(f"there is no option {unknown.pop()!r}")
        self._source: Any = source
        self._live = bool(reading.get("live"))
        self._fps: float | None = reading.get("fps")
        self._format = reading.get("format")
        self.sounds = SoundSender(reading.get("sound", True))
        self._start = time.monotonic()
        check_format(self._format or "rgb")
        if self._fps is not None and not 0 < self._fps < math.inf:
            raise InvalidArgumentError(f"fps is {self._fps}; it must be above 0")
        if isinstance(source, io.IOBase):  # Its lines would be taken for pictures.
            raise InvalidArgumentError("an open file is not a source; give its path, av.open(file) or its bytes")
        self._is_video = is_instance(source, "av.container", "InputContainer")
        if isinstance(source, str | os.PathLike):
            self._is_video = is_url(source) or not is_encoded_still(source)
        self.is_single = not self._is_video and not _is_many(source)
        self.is_stills = self.is_single or bool(reading.get("stills"))
        self.listed_stills = len(source) if self.is_stills and isinstance(source, list | tuple) else 0
        self.is_repeatable = self.is_single or isinstance(source, str | os.PathLike) or hasattr(source, "__len__")

    def __iter__(self) -> Iterator[tuple[Any, Frame]]:
        return ((item, self.frame_of(item, index)) for index, item in enumerate(self.items()))

    def items(self) -> Generator[Any, None, None]:
        if not self._is_video:
            return blocking([self._source] if self.is_single else self._source)
        if is_animation(self._source):
            return blocking(read_animation(self._source))
        from .._video.reader import decode

        def frames() -> Iterator[Frame]:  # Whether the server uses sound is known only once the stream is open.
            yield from decode(self._source, pass_stills_on=True, sound=self.sounds.wants_frames_sound)

        return blocking(frames())

    def frame_of(self, item: Any, index: int) -> Frame:
        frame = as_frame(item)
        layout, seconds = frame.format or self._format, frame.time_seconds
        if self.is_stills and not self.is_single:
            seconds = 0
        elif seconds is None:
            seconds = self._time_of(frame.image, index)
        if frame is item and (layout is not frame.format or seconds is not frame.time_seconds):
            frame = copy.copy(frame)  # The caller's own stays as it is.
        frame.format, frame.time_seconds = layout, seconds
        return frame

    def _time_of(self, image: Any, index: int) -> float:
        if self._fps or self.is_single:
            return index / (self._fps or 1)
        if is_instance(image, "av", "VideoFrame") and image.pts is not None and image.time_base:
            return float(image.time)
        if self._live:
            return time.monotonic() - self._start
        if isinstance(self._source, Sized) and len(self._source) == 1:
            return 0
        raise InvalidArgumentError(
            "these pictures have no times; give fps if they are one video, stills=True if they are unrelated, "
            "live=True if they come from a camera, or each as fovea.Frame(picture, time_seconds=...)"
        )
