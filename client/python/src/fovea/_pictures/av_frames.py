"""PyAV's frames as planes and tags, converted as the server converts what it decodes itself."""

import math
import re
import struct
from typing import Any

import av
import numpy as np
from av.sidedata.sidedata import SideDataContainer

from .arrays import planes_of
from .av_probe import probe_of
from .frame import Tags
from .shrink import Plane, halve, halve_rows

# By the numbers of ITU-T H.273, which libav uses.
_MATRICES = {1: "bt709", 7: "bt709", 4: "bt601", 5: "bt601", 6: "bt601", 9: "bt2020", 10: "bt2020"}
_TRANSFERS = {16: "pq", 18: "hlg"}
_RANGES = {1: "limited", 2: "full"}
_PACKED = {"gray": ("rgb", 1), "rgb24": ("rgb", 3), "bgr24": ("bgr", 3), "bgra": ("bgr", 4), "bgr0": ("bgrx", 4)}
_PLANAR_YUV = re.compile(r"yuvj?(420|422|444)p(?:(\d+)le)?")


def pixels_of(frame: av.VideoFrame, *, is_described: bool) -> tuple[str, list[Plane], Tags]:
    """`is_described` if the caller knows which way is up, and the shape of a pixel."""
    name, transfer = frame.format.name, _TRANSFERS.get(frame.color_trc)
    degrees, mirrored, aspect = None, None, None
    if not is_described:
        probe = probe_of(frame)
        degrees, mirrored = _orientation(probe) or (None, None)
        aspect = probe.width / frame.width
    matrix = _MATRICES.get(frame.colorspace, transfer and "bt2020")
    return *_planes(frame, name), Tags(degrees, mirrored, aspect, matrix, _range(frame, name), transfer)


def orientation(frame: av.VideoFrame, codec: str | None = None) -> tuple[int, bool] | None:
    """The clockwise rotation in degrees, and whether a mirroring follows it. `codec` decoded the frame, if known."""
    return _orientation(probe_of(frame) if codec in (None, "png", "apng") else frame)


def _orientation(frame: av.VideoFrame) -> tuple[int, bool] | None:
    # frame.side_data would tie the frame into a cycle, and its pixels would wait for the garbage collector.
    matrix = SideDataContainer(frame).get("DISPLAYMATRIX")  # type: ignore[call-arg]
    if matrix is None:
        return None
    # The first row is where the stored x axis points on the screen, and the second where the y axis does.
    right, down, _, second_right, second_down = struct.unpack_from("5i", matrix)
    mirrored = right * second_down < down * second_right
    return round(math.atan2(down, -right if mirrored else right) / (math.pi / 2)) % 4 * 90, mirrored


def _range(frame: av.VideoFrame, name: str) -> str | None:
    return _RANGES.get(frame.color_range, "full" if name.startswith("yuvj") else None)


def _planes(frame: av.VideoFrame, name: str) -> tuple[str, list[Plane]]:
    if name in ("yuv420p", "yuvj420p"):
        return "i420", [_view(plane, 1) for plane in frame.planes]
    even = frame.width % 2 == 0 and frame.height % 2 == 0
    if name in _PACKED:
        layout, channels = _PACKED[name]
        return planes_of(_view(frame.planes[0], channels), layout, known_alpha=True)
    if name == "nv12":
        return name, [_view(frame.planes[0], 1), _view(frame.planes[1], 2)]
    if name == "yuyv422" and even:
        return planes_of(_view(frame.planes[0], 2), "yuyv")
    if (planar := _PLANAR_YUV.fullmatch(name)) and (planar[1] == "420" or even):
        luma, *chroma = (_eight_bits(plane, int(planar[2] or 8)) for plane in frame.planes)
        if planar[1] != "420":
            chroma = [halve_rows(plane) if planar[1] == "422" else halve(plane) for plane in chroma]
        return "i420", [luma, *chroma]
    nearest = _reformatted(frame)
    return _planes(nearest, nearest.format.name)


def _view(plane: Any, channels: int, size: int = 1) -> Any:
    height, stride = plane.height, plane.line_size
    start = -stride * (height - 1) if stride < 0 else 0  # Rows that run upwards, as a bitmap's do, begin at the end.
    dtype = np.uint8 if size == 1 else "<u2"
    return np.ndarray((height, plane.width, channels), dtype, plane, start, (stride, channels * size, size))


def _eight_bits(plane: Any, depth: int) -> Plane:
    eight: Plane = _view(plane, 1) if depth == 8 else (_view(plane, 1, 2) >> (depth - 8)).astype(np.uint8)
    return eight


def _reformatted(frame: av.VideoFrame) -> av.VideoFrame:
    layout = frame.format
    if layout.has_palette or any(component.is_alpha for component in layout.components):
        nearest = "bgra"
    elif layout.is_rgb:
        nearest = "bgr24"
    else:
        nearest = "gray" if len(layout.components) == 1 else "yuv420p"
    levels = 2 if _range(frame, layout.name) == "full" else frame.color_range
    return frame.reformat(format=nearest, src_color_range=levels, dst_color_range=levels, threads=1)
