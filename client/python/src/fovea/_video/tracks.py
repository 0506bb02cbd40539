"""Which of a container's videos a player would play."""

from typing import Any

from av.stream import Disposition

from .headers import TrackHeader

_MAX_STILLS = 3  # A track of no more frames is a cover, or the stills of a motion photo.
_SLOWEST_MOTION = 5  # Frames a second. Below it lie previews and chapters' pictures.


def main_video(videos: list[tuple[Any, TrackHeader]]) -> tuple[Any, TrackHeader] | None:
    """Of equals, the first."""
    return max((each for each in videos if not each[0].disposition & Disposition.attached_pic), key=_rank, default=None)


def _rank(video: tuple[Any, TrackHeader]) -> tuple[int, ...]:
    stream, header = video
    codec = stream.codec_context  # None if there is no decoder.
    holds_stills = stream.frames <= _MAX_STILLS if stream.frames else codec and codec.name in ("mjpeg", "png")
    return (
        not header.auxiliary,
        stream.frames != 1,
        not holds_stills,
        not header.disabled,
        bool(stream.disposition & Disposition.default),
        codec is not None,
        not 0 < (stream.average_rate or 0) < _SLOWEST_MOTION,
        codec.width * codec.height if codec else 0,
        int(rate) if (rate := stream.metadata.get("variant_bitrate", "")).isdecimal() else 0,
    )
