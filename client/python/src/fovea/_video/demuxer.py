"""The packets of a file's main video, and the verdict on the file at its end."""

import contextlib
import os
import re
from collections.abc import Iterator
from typing import Any, BinaryIO, Self, TypeAlias

import av
from av.container import InputContainer
from av.stream import Disposition

from .._pictures.stills import is_url
from ..errors import DataLossError, InvalidArgumentError, UnavailableError
from .network import open_url
from .timeline import JumpCloser
from .truncation import is_truncated

Video: TypeAlias = str | os.PathLike[str] | InputContainer

_MOST_PIXEL_ASPECT = 8
# Before version 19, PyAV refuses a file whose title is not UTF-8 unless it is told otherwise.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}


class Demuxer:
    def __init__(self, video: Video) -> None:
        self.damaged = False
        self.is_url = is_url(video)
        # Messages leave out a URL's user, password and query.
        name = video.name if isinstance(video, InputContainer) else os.fspath(video)
        self.name = re.sub(r"(?<=://)[^/]*@|\?.*", "", name) if "://" in name else name
        self._file: BinaryIO | None = None
        with contextlib.ExitStack() as opened:
            self._container = video if isinstance(video, InputContainer) else self._open(name, opened)
            self.stream = self._main_video()
            self._opened = opened.pop_all()
        self.is_file = self._file is not None and self._file.seekable()  # Not a pipe, a device or a URL.
        self.format = self._container.format.name
        # For these libav makes times up.
        self.has_times = self.format not in ("h264", "hevc")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._opened.close()

    def pixel_aspect(self) -> float:
        aspect = float(self.stream.sample_aspect_ratio or 1)
        return aspect if 1 / _MOST_PIXEL_ASPECT <= aspect <= _MOST_PIXEL_ASPECT else 1

    def packets(self) -> Iterator[Any]:
        may_jump = av.format.Flags.ts_discont in av.format.Flags(self._container.format.flags)
        jumps = JumpCloser(self.stream.time_base) if may_jump else None
        try:
            for packet in self._container.demux(self.stream):
                if jumps and (shift := jumps.shift(packet.dts, packet.duration or 0)):
                    packet.pts, packet.dts = (None if at is None else at + shift for at in (packet.pts, packet.dts))
                # A transport stream also flags the whole packets around a join.
                if packet.is_corrupt and self.format not in ("mpegts", "hls"):
                    self.damaged = True
                elif packet.size:
                    yield packet
        except av.FFmpegError as error:
            if self.is_url:
                raise UnavailableError(f"{self.name} broke off ({error.strerror}); check the sender") from None
            self.damaged = True

    def judge(self, frames: int) -> None:
        """After the last packet. A stream from the network is expected to lose some."""
        truncated = self._file is not None and is_truncated(self._file, self.format)
        if not frames or truncated or (self.damaged and not self.is_url):
            raise DataLossError(f"{self.name} is truncated or damaged: read {frames} frames; get the file again")

    def _open(self, name: str, opened: contextlib.ExitStack) -> Any:
        container = open_url(name, self.name, **_ANY_TAGS) if self.is_url else self._open_file(name, opened)
        opened.callback(container.close)
        made_up_times: Any = av.container.Flags.gen_pts.value  # PyAV asks for them, but they come out of order.
        container.flags &= ~made_up_times
        return container

    def _open_file(self, path: str, opened: contextlib.ExitStack) -> Any:
        # libav gets no name, which it might take for a protocol or a pattern, and may open nothing else.
        self._file = opened.enter_context(open(path, "rb", buffering=0))  # noqa: SIM115
        nameless = opened.enter_context(open(self._file.fileno(), "rb", buffering=0, closefd=False))  # noqa: SIM115
        try:
            return av.open(nameless, "r", container_options={"protocol_whitelist": "none"}, **_ANY_TAGS)
        except av.FFmpegError:
            if is_truncated(self._file, "mp4"):
                raise DataLossError(f"{self.name} is truncated, and has lost its index; get the file again") from None
            raise InvalidArgumentError(
                f"{self.name} is not a video or a still of a known format, or its header is damaged; "
                "give an MP4, MKV, JPEG, PNG or the like"
            ) from None

    def _main_video(self) -> Any:
        def rank(stream: Any) -> tuple[bool, bool, bool, int]:
            codec = stream.codec_context
            default = bool(stream.disposition & Disposition.default)
            return stream.frames != 1, codec.name not in ("mjpeg", "png"), default, codec.width * codec.height

        videos = self._container.streams.video
        usable = [each for each in videos if each.codec_context and not each.disposition & Disposition.attached_pic]
        if not usable:
            raise InvalidArgumentError(f"{self.name} holds no video that can be decoded; give a video or a still")
        return max(usable, key=rank)
