"""The packets of a file's main video, and a check at its end that the file was complete."""

import contextlib
import io
import itertools
import os
import sys
import warnings
from collections.abc import Iterator
from typing import IO, Any, Self, TypeAlias

import av
from av.container import InputContainer

from .._pictures.stills import is_url
from ..errors import DataLossError, FoveaError, InvalidArgumentError, UnavailableError
from .byte_sources import WatchedPipe, WebFile
from .headers import TrackHeader, mp4_tracks, track_headers
from .network import display_name, open_url
from .sound import SoundJumps, SoundPacket, SoundTrack, open_sound
from .streamed_still import StillFinder
from .timeline import DiscontinuityFixer, microseconds
from .tracks import main_video
from .truncation import TruncationCheck

Video: TypeAlias = str | os.PathLike[str] | InputContainer

_MAX_PIXEL_ASPECT = 8
# Before version 19, PyAV refuses a file whose title is not UTF-8 unless it is told otherwise.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # libav's own pass over the transparency.
_PLAYLISTS = ("hls", "dash")


class Demuxer:
    def __init__(self, video: Video, *, find_still: bool = False) -> None:
        """With `find_still`, a pipe or a URL that holds one picture sets `still`, and nothing else is of use."""
        self.still: bytes | None = None
        self.sound: SoundTrack | None = None
        self.damaged = False
        self.starts_cleanly = False  # With a key frame, and nothing that is shown before it.
        name = video.name if isinstance(video, InputContainer) else os.fspath(video)
        self.name = display_name(name)
        self.is_url = is_url(name)
        self._bytes: IO[bytes] | None = None  # For what libav does not tell.
        self._pipe: WatchedPipe | None = None
        self._read_ahead: list[Any] = []
        self._opened = contextlib.ExitStack()
        with contextlib.ExitStack() as opened:
            if isinstance(video, InputContainer):
                self._container: Any = video
            else:
                self._container = self._open_or_find_still(name, opened) if find_still else self._open(name, opened)
            if self.still:
                return
            self.format = self._container.format.name
            size = self._container.size or 0
            self._size = size if size > 0 and self.format not in _PLAYLISTS else None
            self._open_again(name, opened)
            self.stream, self.header = self._main_video()
            self._opened = opened.pop_all()
        self.is_file = not self.is_url and self._size is not None  # Not a pipe or a device.
        self.is_live = self.is_url and self._size is None and not self._container.duration
        self.has_times = self.format not in ("h264", "hevc")  # For these libav makes times up.
        self.decoder = self.stream.codec_context
        tags = {key.lower() for key in self.stream.metadata}
        self.has_alpha_beside = "alpha_mode" in tags and self.decoder.name in _ALPHA_DECODERS
        if self.has_alpha_beside:
            self.decoder = av.CodecContext.create(_ALPHA_DECODERS[self.decoder.name], "r")
            for tag in ("width", "height", "colorspace", "color_primaries", "color_trc"):
                setattr(self.decoder, tag, getattr(self.stream.codec_context, tag))
        # The sound is read too, since a cut may fall within it.
        self._streams = [self.stream, *self._container.streams.audio]
        self._truncation = TruncationCheck(self._container)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._opened.close()

    def pixel_aspect(self) -> float:
        aspect = float(self.stream.sample_aspect_ratio or 1)
        if (crop := self.header.crop) and self.header.shown_aspect:
            aspect = self.header.shown_aspect * crop.height / crop.width
        return aspect if 1 / _MAX_PIXEL_ASPECT <= aspect <= _MAX_PIXEL_ASPECT else 1

    def listen(self) -> None:
        """Sets `sound`, if there is any. Call it before packets()."""
        self.sound = open_sound(self._container, self.name, is_live=self.is_live, is_sized=self._size is not None)

    def packets(self) -> Iterator[Any]:
        return self.sound.awaited(self._packets(), self.stream.time_base) if self.sound else self._packets()

    def _packets(self) -> Iterator[Any]:
        may_jump = av.format.Flags.ts_discont in av.format.Flags(self._container.format.flags)
        jumps = DiscontinuityFixer(self.stream.time_base) if may_jump else None
        index, first, shift = self.stream.index, None, 0
        sound, sound_jumps = self.sound.stream if self.sound else None, SoundJumps()
        try:
            for packet in itertools.chain(self._read_ahead, self._container.demux(self._streams)):
                is_video = packet.stream_index == index
                if not packet.size or not self._truncation.admit(packet, is_video=is_video):
                    continue
                if sound and packet.stream_index == sound.index:
                    heard = SoundPacket(
                        packet, None if packet.pts is None else microseconds(packet.pts, sound.time_base)
                    )
                    yield from (
                        sound_jumps.shifted(heard, microseconds(shift, self.stream.time_base)) if jumps else [heard]
                    )
                if not is_video:
                    continue
                if self.format in _PLAYLISTS and packet.has_sidedata("encryption_info"):
                    raise self._encrypted()
                if jumps and (shift := jumps.shift(packet.dts, packet.duration or 0)):
                    packet.pts, packet.dts = (None if at is None else at + shift for at in (packet.pts, packet.dts))
                if first is None:
                    first, self.starts_cleanly = packet.pts or 0, packet.is_keyframe
                if packet.pts is None or packet.pts < first:
                    self.starts_cleanly = False
                yield packet
        except av.FFmpegError as error:
            if self.is_url and self._size is None:
                raise UnavailableError(f"{self.name} broke off ({error.strerror}); check the sender") from None
            self.damaged = True

    def check_complete(self, frames: int) -> None:
        """After the last packet. A live stream is expected to lose some."""
        if not self.is_live and self._truncation.lacks_part(self.stream):
            raise DataLossError(f"{self.name} lacks a segment of its playlist: read {frames} frames")
        if not frames or (not self.is_live and (self.damaged or self._is_truncated())):
            raise DataLossError(f"{self.name} is truncated or damaged: read {frames} frames; get the file again")

    def _is_truncated(self) -> bool:
        with self._reading_bytes():
            size = self._pipe.size if self._pipe else self._size
            return self._truncation.is_truncated(self._streams, size, self._bytes)
        return False

    @contextlib.contextmanager
    def _reading_bytes(self) -> Iterator[None]:
        """Leaves the position where libav has it."""
        position = self._bytes.tell() if self._bytes else 0
        try:
            yield
        except OSError:
            if not self.is_url:
                raise
            warnings.warn(f"{self.name} can be read only once, so its crop and length are unchecked", stacklevel=1)
        finally:
            if self._bytes:
                self._bytes.seek(position)

    def _open_or_find_still(self, name: str, opened: contextlib.ExitStack) -> Any:
        url = name if self.is_url else None
        try:
            container = self._open(name, opened)
        except (InvalidArgumentError, DataLossError):
            self.still = StillFinder(url, self._pipe, self.name).after_open_failed()
            if not self.still:
                raise
            return None
        if url or self._pipe:
            finder = StillFinder(url, self._pipe, self.name)
            self.still, self._read_ahead = finder.within(container), finder.read_ahead
        return container

    def _open(self, name: str, opened: contextlib.ExitStack) -> Any:
        container = self._open_url(name) if self.is_url else self._open_file(name, opened)
        opened.callback(container.close)
        made_up_times: Any = av.container.Flags.gen_pts.value  # PyAV asks for them, but they come out of order.
        container.flags &= ~made_up_times
        return container

    def _open_file(self, path: str, opened: contextlib.ExitStack) -> Any:
        # libav gets no name, which it might take for a protocol or a pattern, and may open nothing else.
        file = opened.enter_context(open(path, "rb", buffering=0))  # noqa: SIM115
        nameless = opened.enter_context(open(file.fileno(), "rb", buffering=0, closefd=False))  # noqa: SIM115
        self._pipe = None if file.seekable() else WatchedPipe(file)
        self._bytes = self._pipe.start if self._pipe else file
        try:
            return av.open(self._pipe or nameless, "r", container_options={"protocol_whitelist": "none"}, **_ANY_TAGS)
        except av.FFmpegError:
            raise self._unreadable(self._bytes) from None

    def _open_url(self, url: str) -> Any:
        try:
            return open_url(url, self.name, **_ANY_TAGS)
        except av.InvalidDataError:
            with io.BufferedReader(WebFile(url, sys.maxsize)) as file:
                raise self._unreadable(file) from None

    def _unreadable(self, file: IO[bytes]) -> FoveaError:
        lacks_index = False
        with contextlib.suppress(OSError):  # A site refuses to go past the end.
            file.seek(0)
            lacks_index = file.read(8)[4:] in (b"ftyp", b"wide", b"mdat")
            lacks_index = lacks_index and not mp4_tracks(file)
        if lacks_index:
            return DataLossError(f"{self.name} is truncated, and has lost its index; get the file again")
        return InvalidArgumentError(
            f"{self.name} is not a video or a still of a known format, or its header is damaged; "
            "give an MP4, MKV, JPEG, PNG or the like"
        )

    def _open_again(self, name: str, opened: contextlib.ExitStack) -> None:
        """For what libav has opened by itself."""
        if self._bytes or self._size is None:
            return
        if name.startswith(("http://", "https://")):
            self._bytes = opened.enter_context(io.BufferedReader(WebFile(name, self._size)))
        elif os.path.isfile(name):
            self._bytes = opened.enter_context(open(name, "rb"))  # noqa: SIM115

    def _main_video(self) -> tuple[Any, TrackHeader]:
        videos = self._container.streams.video
        headers = [TrackHeader()] * len(videos)
        if self._bytes:
            with self._reading_bytes():
                headers = track_headers(self._bytes, self.format, videos)
        chosen = main_video(list(zip(videos, headers, strict=True)))
        if chosen and chosen[1].encrypted:
            raise self._encrypted()
        if not chosen or not chosen[0].codec_context:
            raise InvalidArgumentError(f"{self.name} holds no video that can be decoded; give a video or a still")
        return chosen

    def _encrypted(self) -> InvalidArgumentError:
        return InvalidArgumentError(
            f"{self.name} is encrypted (DRM), and only its own player has the key; get a copy that is not"
        )
