"""Any picture as the Frame of a request."""

import contextlib
import functools
import io
import operator
import os
import sys
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._api import Message, heads, join, message_class
from .._to_proto import with_fields
from ..errors import InvalidArgumentError
from ..messages import Upload
from .arrays import planes_of
from .frame import Frame, Packet, Picture, Tags
from .shrink import Plane, shrink
from .stills import encoded_still, is_url

_Frame = message_class("Frame")
_tags_of = operator.attrgetter(*Tags._fields)
_NO_TAGS = Tags()
_Pixels: TypeAlias = tuple[str, list[Plane], Tags]  # The API's format, the planes, and what the picture says of itself.


class Encoded(NamedTuple):
    """A serialised Frame, in pieces that may still be the caller's pixels."""

    parts: list[bytes | memoryview]
    is_shrunk: bool = False
    thumbnail: "Encoded | None" = None

    def with_field(self, field: bytes) -> "Encoded":
        return Encoded([field, *self.parts], self.is_shrunk, self.thumbnail and self.thumbnail.with_field(field))

    def within(self, request: Message, path: str) -> bytes:
        return join(request, path, *self.parts)


def as_frame(picture: Picture) -> Frame:
    return picture if isinstance(picture, Frame) else Frame(picture)


def is_instance(value: object, module: str, name: str) -> bool:
    """Without importing the module: until someone has, nothing is of its types."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def encode(
    picture: Picture, long_side: int, *, layout: str | None = None, index: int = 0, thumbnail_side: int = 0
) -> Encoded:
    """Halves pixels down to `long_side`, unless that is 0. `layout` is for arrays that name none.

    The result has a thumbnail if the pixels can be halved further, down to `thumbnail_side`.
    """
    frame = as_frame(picture)
    try:
        header = _Frame(index=index, time_seconds=frame.time_seconds)
    except TypeError:
        raise InvalidArgumentError(f"time_seconds cannot be {frame.time_seconds!r}; give a number") from None
    if frame.head is not None:
        with_fields(header, head=frame.head)
    image: Any = frame.image
    tags = _tags_of(frame)
    if isinstance(image, np.ndarray):
        pixels = *planes_of(image, frame.format or layout or "rgb"), _NO_TAGS
    elif is_instance(image, "av", "VideoFrame"):
        is_described = None not in (frame.rotation_degrees, frame.mirrored, frame.pixel_aspect)
        pixels = _av_frames().pixels_of(image, is_described=is_described)
    elif isinstance(image, Upload | Packet):
        with_fields(header, **{"packet": image} if isinstance(image, Packet) else {"upload_id": image.id})
        return Encoded([header.SerializeToString(), _described(tags)])
    elif isinstance(image, bytes | bytearray | memoryview):
        return _still(header, tags, bytes(image))
    elif isinstance(image, str | os.PathLike):
        if is_url(image):
            raise InvalidArgumentError("a URL is not a picture; give it to a stream, as in client.predict(url)")
        if still := encoded_still(image):
            return _still(header, tags, still)
        from .._video.reader import decode_still

        read = decode_still(image)
        if isinstance(read.image, bytes):  # From a pipe.
            return _still(header, tags, read.image)
        pixels = _pixels_of_still(read)
    else:
        pixels = *_foreign_planes(image, frame.format or layout or "rgb"), _NO_TAGS
    pixel_format, whole, own_tags = pixels

    def parts_of(planes: list[Plane]) -> list[bytes | memoryview]:
        data = [plane.ravel().data for plane in planes]
        sizes = whole[0].shape, planes[0].shape, sum(map(len, data))
        return [header.SerializeToString(), _before_pixels(tags, own_tags, pixel_format, *sizes), *data]

    sent = shrink(whole, long_side)
    smaller = shrink(sent, thumbnail_side)
    return Encoded(parts_of(sent), sent is not whole, None if smaller is sent else Encoded(parts_of(smaller)))


def _still(header: Message, tags: tuple[Any, ...], still: bytes) -> Encoded:
    return Encoded([header.SerializeToString(), _described(tags), heads(_Frame.DESCRIPTOR, "still", len(still)), still])


# These two seldom change within a stream.
@functools.lru_cache(maxsize=64)
def _described(tags: tuple[Any, ...]) -> bytes:
    return bytes(with_fields(_Frame(), **Tags(*tags)._asdict()).SerializeToString())


@functools.lru_cache(maxsize=64)
def _before_pixels(
    tags: tuple[Any, ...], own_tags: Tags, pixel_format: str, whole: tuple[int, ...], sent: tuple[int, ...], size: int
) -> bytes:
    pixels = {"format": pixel_format, "height": sent[0], "width": sent[1]}
    frame = with_fields(_Frame(), source_height=whole[0], source_width=whole[1], pixels=pixels)
    description = _described(Tags(*tags).over(own_tags))
    return b"".join((description, frame.SerializeToString(), heads(_Frame.DESCRIPTOR, "pixels.data", size)))


@functools.cache
def _av_frames() -> Any:
    """PyAV takes long to import, and an import statement would look for it again at every frame."""
    from . import av_frames

    return av_frames


def _pixels_of_still(still: Frame) -> _Pixels:
    pixel_format, planes, colours = _av_frames().pixels_of(still.image, is_described=True)
    return pixel_format, planes, Tags(*_tags_of(still)).over(colours)


def _foreign_planes(image: Any, layout: str) -> tuple[str, list[Plane]]:
    if is_instance(image, "PIL.Image", "Image"):
        return planes_of(_upright_array(image), "rgb", known_alpha=True)
    if hasattr(image, "__array__") or hasattr(image, "__array_interface__"):
        return planes_of(image, layout)
    remedy = "; fovea.read_packets() gives a file's packets" if is_instance(image, "av", "Packet") else ""
    raise InvalidArgumentError(
        f"{'None' if image is None else type(image).__name__} is not a picture; give an array, a PyAV frame, the path "
        f"or the bytes of a still, or a fovea.Frame{remedy}"
    )


def _upright_array(image: Any) -> Any:
    from PIL import ImageOps

    upright = ImageOps.exif_transpose(image)
    if upright.mode.startswith("I;16"):
        return (np.asarray(upright) >> 8).astype(np.uint8)
    if upright.mode in ("L", "I", "F"):  # Converting would clip the deep ones, so they are judged as arrays.
        return upright
    mode = "RGBA" if upright.has_transparency_data else "RGB"
    if profile := upright.info.get("icc_profile"):
        from PIL import ImageCms

        stored = upright if upright.mode == "CMYK" else upright.convert(mode)
        with contextlib.suppress(ImageCms.PyCMSError):  # Viewers ignore a profile that does not fit.
            return ImageCms.profileToProfile(
                stored, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode=mode
            )
    return upright.convert(mode)
