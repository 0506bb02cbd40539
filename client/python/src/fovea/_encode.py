"""Any picture as the Frame of a request."""

import functools
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np

from ._api import Message, join
from ._arrays import planes_of
from ._frame import Frame, Packet, Picture
from ._plain import filled
from ._shrink import Plane, shrink
from ._stills import is_encoded_still
from .errors import InvalidArgumentError
from .messages import Upload

_TAGS = [name for name in Frame.__slots__ if name not in ("image", "format")]


def as_frame(picture: Picture) -> Frame:
    return picture if isinstance(picture, Frame) else Frame(picture)


def is_instance(value: object, module: str, name: str) -> bool:
    """Without importing the module: until someone has, nothing is of its types."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def with_frame(request: Message, path: str, picture: Picture, long_side: int, layout: str | None = None) -> bytes:
    """Serialises `request` with the picture in the Frame at `path`, halved down to `long_side` unless that is 0.

    What the picture says of itself replaces what that Frame already holds. `layout` is for arrays that name none.
    """
    frame = as_frame(picture)
    image: Any = frame.image
    header = functools.reduce(getattr, path.split("."), request)
    tags = _tags_of(frame)
    if isinstance(image, str | os.PathLike):
        still = _read_still(Path(image))
        image, tags = still.image, _tags_of(still) | tags
    if isinstance(image, bytes | bytearray | memoryview):
        filled(header, **tags)
        return join(request, f"{path}.still", bytes(image))
    if isinstance(image, Upload):
        filled(header, upload_id=image.id, **tags)
    elif isinstance(image, Packet):
        filled(header, packet=image, **tags)
    else:
        pixel_format, planes, own_tags = _pixels(image, frame.format or layout or "rgb")
        filled(header, **own_tags | tags)
        return join(request, f"{path}.pixels.data", *_shrunk(header, pixel_format, planes, long_side))
    serialised: bytes = request.SerializeToString()
    return serialised


def _tags_of(frame: Frame) -> dict[str, object]:
    return {name: value for name in _TAGS if (value := getattr(frame, name)) is not None}


def _read_still(path: Path) -> Frame:
    if is_encoded_still(path):
        return Frame(path.read_bytes())
    from ._video import decode_still

    return decode_still(path)


def _pixels(image: Any, layout: str) -> tuple[str, list[Plane], dict[str, object]]:
    if isinstance(image, np.ndarray):
        return *planes_of(image, layout), {}
    if is_instance(image, "av", "VideoFrame"):
        from ._av_frames import color_tags, orientation, planes_of_frame

        turn = dict(zip(("rotation_degrees", "mirrored"), orientation(image) or (), strict=False))
        return *planes_of_frame(image), color_tags(image) | turn
    if is_instance(image, "PIL.Image", "Image"):
        from PIL import ImageOps

        upright = ImageOps.exif_transpose(image)
        if upright.mode.startswith("I;16"):
            return *planes_of((np.asarray(upright) >> 8).astype(np.uint8), "rgb"), {}
        # Converting would clip the other deep modes, so they are judged as arrays.
        mode = "RGBA" if upright.has_transparency_data else "RGB"
        return *planes_of(
            upright if upright.mode[0] in "IF" or upright.mode == "L" else upright.convert(mode), "rgb"
        ), {}
    if hasattr(image, "__array__") or hasattr(image, "__array_interface__"):
        return *planes_of(image, layout), {}
    remedy = "; fovea.read_packets() gives a file's packets" if is_instance(image, "av", "Packet") else ""
    raise InvalidArgumentError(
        f"{'None' if image is None else type(image).__name__} is no picture; give an array, a PyAV frame, the path or "
        f"the bytes of a still, or a fovea.Frame{remedy}"
    )


def _shrunk(header: Message, pixel_format: str, planes: list[Plane], long_side: int) -> list[memoryview]:
    header.source_height, header.source_width = planes[0].shape[:2]
    planes = shrink(planes, long_side)
    header.pixels.format = f"PIXEL_FORMAT_{pixel_format.upper()}"
    header.pixels.height, header.pixels.width = planes[0].shape[:2]
    return [plane.ravel().data for plane in planes]
