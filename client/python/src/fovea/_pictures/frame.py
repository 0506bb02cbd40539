"""What users may give as a picture, and as a source of pictures."""

from __future__ import annotations

import os
from collections.abc import AsyncIterable, Iterable
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, TypeAlias, Union

from ..messages import ColorMatrix, ColorRange, HeadState, Transfer, Upload

if TYPE_CHECKING:
    import av
    import av.container

PixelFormat: TypeAlias = Literal["rgb", "bgr", "bgrx", "i420", "nv12", "yuyv"]


class ArrayLike(Protocol):
    def __array__(self) -> Any: ...


class PillowImage(Protocol):
    def getexif(self) -> Any: ...


@dataclass(slots=True)
class Packet:
    """One compressed picture, from read_packets()."""

    data: bytes
    key_frame: bool
    codec: str | None
    extradata: bytes | None
    hidden: bool = False


@dataclass(slots=True, eq=False)
class Sound:
    """What was heard, which helps to tell which face talks."""

    samples: ArrayLike
    """Of the shape (samples,) or (samples, channels). They are int16, int32, or floats from -1 to 1."""
    rate: int
    """Samples a second, from 8,000 to 192,000."""
    start_seconds: float | None = None
    """On the frames' clock. Without it, a frame's sound ends at that frame's time, and a stream's starts at 0."""


# PyAV is named in quotes, since it is imported only when it is needed.
Image: TypeAlias = Union[ArrayLike, PillowImage, "av.VideoFrame", str, os.PathLike[str], bytes, Upload, Packet]


@dataclass(slots=True)
class Frame:
    """A picture and what is known of it. What is left as None follows from the picture, or from the stream."""

    image: Image
    """An array, a PyAV frame, a Pillow image, the path or the bytes of a still, or an upload."""
    format: PixelFormat | None = None
    """Of an array. Colour is RGB unless this or the stream says otherwise; OpenCV gives "bgr"."""
    _: KW_ONLY
    time_seconds: float | None = None
    """When it was captured, on any clock. A frame that is no later than the one before starts a new shot."""
    rotation_degrees: int | None = None
    """Clockwise, to bring it upright: 0, 90, 180 or 270."""
    mirrored: bool | None = None
    """Left and right change places, after the rotation."""
    pixel_aspect: float | None = None
    """A stored pixel's width over its height."""
    color_matrix: ColorMatrix | None = None
    color_range: ColorRange | None = None
    transfer: Transfer | None = None
    head: HeadState | None = None
    """The state of the pan-tilt head that took it. The saccades of predict() need it."""
    sound: Sound | None = None
    """At most 2 seconds of what was heard up to its time: the last 0.2 s, or what earlier frames have not brought."""


class Tags(NamedTuple):
    """The fields of Frame that say how a picture is shown."""

    rotation_degrees: int | None = None
    mirrored: bool | None = None
    pixel_aspect: float | None = None
    color_matrix: str | None = None
    color_range: str | None = None
    transfer: str | None = None

    def over(self, others: Tags) -> Tags:
        return Tags._make(theirs if mine is None else mine for mine, theirs in zip(self, others, strict=True))


Picture: TypeAlias = Image | Frame
Source: TypeAlias = Union[Picture, "av.container.InputContainer", Iterable[Picture], AsyncIterable[Picture]]
