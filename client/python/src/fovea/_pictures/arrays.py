"""Arrays as the planes of one of the API's pixel formats."""

from typing import Any, get_args

import numpy as np

from ..errors import InvalidArgumentError
from .frame import PixelFormat
from .shrink import Plane, halve_rows

_MID_GREY = 128
_MAX_VALUES = (1 << 31) - (1 << 10)  # A Protobuf message holds under 2 GiB.
_SHAPES = {
    "rgb": "(height, width), or (height, width, 1, 3 or 4)",
    "bgr": "(height, width), or (height, width, 1, 3 or 4)",
    "bgrx": "(height, width, 4)",
    "i420": "(height * 3 / 2, width), with an even height and width",
    "nv12": "(height * 3 / 2, width), with an even height and width",
    "yuyv": "(height, width, 2), with an even width",
}


def check_format(layout: str) -> None:
    if layout not in _SHAPES:
        raise InvalidArgumentError(f"format takes {', '.join(get_args(PixelFormat))}, not {layout!r}")


def planes_of(image: Any, layout: str, *, known_alpha: bool = False) -> tuple[str, list[Plane]]:
    """The API's name for the format, and its planes, each of the shape (height, width, channels).

    `known_alpha` if a fourth channel cannot be padding.
    """
    check_format(layout)
    given = np.asarray(image)
    if not 0 < given.size <= _MAX_VALUES:
        remedy = "is too large to send; shrink it first" if given.size else "is empty; check how it was read or cut"
        raise InvalidArgumentError(f"the array has the shape {given.shape}, and {remedy}")
    pixels = _as_bytes(given[..., None] if given.ndim == 2 else given)
    height, width, channels = pixels.shape if pixels.ndim == 3 else (0, 0, 0)
    match layout, channels:
        case "rgb" | "bgr", 1:
            return "gray", [pixels]
        case "rgb" | "bgr", 3 if pixels.strides[2] == -1:  # Copying what [..., ::-1] gives would be slow.
            return "bgr" if layout == "rgb" else "rgb", [pixels[..., ::-1]]
        case "rgb" | "bgr", 3:
            return layout, [pixels]
        case "rgb" | "bgr", 4:
            return "bgra", [_over_grey(pixels, swap=layout == "rgb", known_alpha=known_alpha)]
        case "bgrx", 4:
            return "bgra", [pixels]
        case "i420" | "nv12", 1 if height % 3 == 0 and width % 2 == 0:
            luma, chroma = pixels[: height * 2 // 3], pixels[height * 2 // 3 :]
            if layout == "nv12":
                return layout, [luma, chroma.reshape(height // 3, width // 2, 2)]
            return layout, [luma, *chroma.reshape(2, height // 3, width // 2, 1)]
        case "yuyv", 2 if width % 2 == 0:
            return "i420", [pixels[..., :1], halve_rows(pixels[:, 0::2, 1:]), halve_rows(pixels[:, 1::2, 1:])]
    remedy = ""
    if given.ndim == 3 and given.shape[0] in (1, 3, 4):
        remedy = "; if the channels come first, give np.moveaxis(picture, 0, -1)"
    elif given.ndim > 2:
        remedy = "; if these are several frames, give a list of them to a stream"
    raise InvalidArgumentError(f"the array has the shape {given.shape}, but {layout} takes {_SHAPES[layout]}{remedy}")


def _as_bytes(pixels: Any) -> Plane:
    if pixels.dtype == np.uint8:
        return pixels  # type: ignore[no-any-return]
    if pixels.dtype.kind != "f":
        raise InvalidArgumentError(
            f"the array holds {pixels.dtype}, whose white is unknown; give uint8 from 0 to 255, or floats from 0 to 1"
        )
    low, high = pixels.min(), pixels.max()
    if not -0.1 <= low <= high <= 1.1:  # Resampling overshoots a little.
        raise InvalidArgumentError(
            f"the array's floats run from {low:g} to {high:g}; give floats from 0 to 1, or uint8 from 0 to 255"
        )
    scaled: Plane = (np.clip(pixels, 0, 1, dtype=np.float32) * 255 + 0.5).astype(np.uint8)
    return scaled


def _over_grey(pixels: Plane, *, swap: bool, known_alpha: bool) -> Plane:
    """As the server shows a file with transparency. `swap` takes RGBA to BGRA."""
    words = np.ascontiguousarray(pixels).view("<u4")
    if not known_alpha and words.max() >> 24 == 0 and words.any():
        raise InvalidArgumentError(
            'the picture is wholly transparent; if its fourth byte is padding, use format="bgrx"'
        )
    if words.min() >> 24 < 255:
        alpha = pixels[..., 3:].astype(np.uint16)
        words = ((pixels * alpha + (_MID_GREY * (255 - alpha) + 127)) // 255).astype(np.uint8, order="C").view("<u4")
    return (words.byteswap() >> 8 if swap else words).view(np.uint8)
