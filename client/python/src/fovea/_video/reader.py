"""Videos as frames, read as the command line reads them."""

import contextlib
import itertools
import os
from collections.abc import Generator, Iterator
from typing import Any

import av
from av.video.frame import PictureType

from .._pictures.av_frames import orientation
from .._pictures.frame import Frame, Image, Packet
from .._streams.sounds import PACKET_SECONDS
from ..errors import InvalidArgumentError
from .demuxer import Demuxer, Video
from .filters import cropped, progressive
from .sound_buffer import SPAN
from .timeline import SECOND, PictureClock, microseconds

_MAX_THREADS = 4  # Each holds pictures of its own, and four outrun every analysis.
_ONE_THREAD_PIXELS = 640 * 360  # Up to here one thread outruns it, and more only cost time in handing over.
_HALF_THE_CORES_PIXELS = 1280 * 720  # Up to here the analysis costs about as much, and needs the other half.
_BURST_FRAMES = 8
_BURST_PIXELS = 4_000_000
_SERVER_CODECS = ("h264", "hevc", "vp8", "vp9", "av1")
# These decoders put grey in the place of a picture that they never got. The others give nothing, or an error.
_INVENT_REFERENCES = {"hevc", "mpeg1video", "mpeg2video", "mpeg4", "msmpeg4v1", "msmpeg4v2", "msmpeg4", "theora"}
_INVENT_REFERENCES |= {"h263", "h263p", "flv", "wmv1", "wmv2", "wmv3", "vc1"}
_MAX_KEYFRAME_WAIT = 600  # Pictures. A stream that goes this long without a key frame uses intra refresh.


def decode(video: Video, *, pass_stills_on: bool = False, sound: bool = False) -> Generator[Frame, None, None]:
    with Demuxer(video, find_still=pass_stills_on) as demuxer:
        if demuxer.still:
            yield Frame(demuxer.still, time_seconds=0)
            return
        if sound:
            demuxer.listen()
        codec, unit = demuxer.decoder, demuxer.stream.time_base
        pixels = codec.width * codec.height
        if not codec.is_open:
            codec.thread_count = _threads_for(pixels)
            codec.thread_type = "SLICE" if demuxer.is_url else "AUTO"  # A thread for each frame adds a frame of delay.
        clock, turn, aspect, count = PictureClock(), (0, False), demuxer.pixel_aspect(), 0
        burst = max(1, min(_BURST_FRAMES, _BURST_PIXELS // pixels)) if demuxer.is_file and pixels else 1
        for picture in cropped(progressive(_in_bursts(_pictures(demuxer), burst)), demuxer.header.crop):
            turn = orientation(picture, codec.name) or turn
            stamp = microseconds(picture.pts, unit) if demuxer.has_times and picture.pts is not None else None
            duration = microseconds(picture.duration, unit) if demuxer.has_times else 0
            if duration <= 0:
                duration = round(SECOND / codec.framerate) if codec.framerate else 0
            count += 1
            time = clock.next(stamp, duration)
            frame = _described(picture, time, turn, aspect)
            frame.sound = demuxer.sound.between(time - SPAN, time, clock.origin) if demuxer.sound else None
            yield frame
        demuxer.check_complete(count)


def decode_still(path: str | os.PathLike[str]) -> Frame:
    with contextlib.closing(decode(path, pass_stills_on=True)) as frames:
        first, *more = itertools.islice(frames, 2)
    if more:
        raise InvalidArgumentError(f"{path} is a video; give it to a stream by itself, as in client.predict(path)")
    return first


def packets(path: str | os.PathLike[str], *, sound: bool = False) -> Iterator[Frame]:
    with Demuxer(path) as demuxer:
        codec, unit = demuxer.stream.codec_context, demuxer.stream.time_base
        name, extradata = codec.codec.canonical_name, codec.extradata
        if name not in _SERVER_CODECS:
            raise InvalidArgumentError(f"{demuxer.name} is {name}, which the server does not decode; give its path")
        if demuxer.header.crop or demuxer.has_alpha_beside:
            raise InvalidArgumentError(f"the packets of {demuxer.name} lack its crop or transparency; give its path")
        if sound:
            demuxer.listen()
        # Only a decoded picture tells the orientation, and which time is the first to be shown.
        remaining = itertools.dropwhile(lambda packet: not packet.is_keyframe, demuxer.packets())
        ahead, rest = itertools.tee(remaining)
        first = next((picture for packet in ahead for picture in _decoded(demuxer, packet)), None)
        first = first or next(iter(_decoded(demuxer, None)), None)
        del ahead
        if first is None:
            return demuxer.check_complete(0)
        turn, aspect, count = orientation(first, name), demuxer.pixel_aspect(), 0
        heard_until = -SPAN
        for packet in rest:
            if packet.pts is None or first.pts is None or not demuxer.has_times:
                raise InvalidArgumentError(f"the packets of {demuxer.name} lack presentation times; give its path")
            key = packet.is_keyframe
            content = Packet(bytes(packet), key, name if key else None, extradata if key else None)
            content.hidden = packet.is_discard or packet.pts < first.pts
            origin = microseconds(first.pts, unit)
            time = microseconds(packet.pts, unit) - origin
            count += 1
            frame = _described(content, time, turn, aspect)
            if demuxer.sound and time > heard_until:  # Packets are never dropped, so no sound need go twice.
                frame.sound = demuxer.sound.between(
                    max(heard_until, time - round(PACKET_SECONDS * SECOND)), time, origin
                )
                heard_until = time
            yield frame
        demuxer.check_complete(count)


def _threads_for(pixels: int) -> int:
    if 0 < pixels <= _ONE_THREAD_PIXELS:
        return 1
    cores = os.cpu_count() or 1
    return min(max(1, cores // 2) if 0 < pixels <= _HALF_THE_CORES_PIXELS else cores, _MAX_THREADS)


def _described(image: Image, time: int, turn: tuple[int, bool] | None, aspect: float) -> Frame:
    degrees, mirrored = turn or (None, None)
    return Frame(image, time_seconds=time / SECOND, rotation_degrees=degrees, mirrored=mirrored, pixel_aspect=aspect)


def _decoded(demuxer: Demuxer, packet: Any) -> list[av.VideoFrame]:
    try:
        pictures: list[av.VideoFrame] = demuxer.decoder.decode(packet)
    except av.FFmpegError:
        demuxer.damaged = True
        return []
    for picture in pictures:
        demuxer.damaged |= picture.is_corrupt
    return pictures


def _pictures(demuxer: Demuxer) -> Iterator[av.VideoFrame]:
    started, awaited = False, 0
    has_key_frame = demuxer.decoder.name not in _INVENT_REFERENCES
    for packet in itertools.chain(demuxer.packets(), [None]):
        if not has_key_frame and packet is not None:  # The decoder keeps back a key frame that an edit list hides.
            has_key_frame = packet.is_keyframe and packet.is_discard
        for picture in _decoded(demuxer, packet):
            if not started:
                is_key = picture.key_frame or picture.pict_type == PictureType.I
                if not (has_key_frame or is_key or awaited == _MAX_KEYFRAME_WAIT):
                    awaited += 1
                    continue
                # A recording may start anywhere, and then its first packets refer to what it lacks.
                started = has_key_frame = True
                demuxer.damaged &= demuxer.starts_cleanly
            picture.pts, picture.time_base = picture.best_effort_timestamp, demuxer.stream.time_base
            yield picture


def _in_bursts(pictures: Iterator[av.VideoFrame], size: int) -> Iterator[av.VideoFrame]:
    """Decoding empties the processor's caches, so the Python around it is much quicker for several frames in a row."""
    while True:
        burst: list[av.VideoFrame] = []
        try:
            burst.extend(itertools.islice(pictures, size))
        except Exception:  # It comes after the pictures before it.
            yield from burst
            raise
        if not burst:
            return
        yield from burst
