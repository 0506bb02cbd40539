"""The server's own halvings, bit for bit: each sample is the mean of four, rounded half up."""

import ctypes
from ctypes import c_int, c_ssize_t, c_void_p
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._engine import engine_halve_library

Plane: TypeAlias = NDArray[np.uint8]

_OWN_LIBRARY = Path(__file__).parents[1] / "libhalve.so"  # From halve.c, unless this is the pure wheel.
_LIBRARY = _OWN_LIBRARY if _OWN_LIBRARY.exists() else engine_halve_library()
_SIGNATURE = ctypes.CFUNCTYPE(None, c_void_p, c_ssize_t, c_void_p, c_ssize_t, c_ssize_t, c_int, c_int, c_void_p)
_compiled = _SIGNATURE(("fovea_halve", ctypes.CDLL(str(_LIBRARY)))) if _LIBRARY else None


def shrink(planes: list[Plane], long_side: int) -> list[Plane]:
    """Stops at an odd side, which the server treats in another way. It goes on from there."""
    longer, count = max(planes[0].shape[:2]), 0
    while 0 < long_side <= longer >> (count + 1):
        if any(side % (2 << count) for plane in planes for side in plane.shape[:2]):
            break
        count += 1
    return [halve(plane, count) for plane in planes] if count else planes


def halve(plane: Plane, count: int = 1) -> Plane:
    """Takes a plane of (height, width, channels), whose sides can be halved that often."""
    if _compiled is None:
        return halve(_halve_slowly(plane), count - 1) if count else plane
    if not plane[0].flags.c_contiguous:
        plane = np.ascontiguousarray(plane)
    height, width, channels = plane.shape[0] >> count, plane.shape[1] >> count, plane.shape[2]
    result, scratch = np.empty((height, width, channels), np.uint8), ctypes.create_string_buffer(2 * plane[0].size)
    _compiled(plane.ctypes.data, plane.strides[0], result.ctypes.data, width, height, channels, count, scratch)
    return result


def _halve_slowly(plane: Plane) -> Plane:
    rows = np.add(plane[0::2], plane[1::2], dtype=np.uint16)
    # A channel at a time, or NumPy's innermost loop would run over the channels alone.
    means = [(rows[:, 0::2, channel] + rows[:, 1::2, channel] + 2) >> 2 for channel in range(plane.shape[2])]
    return np.dstack(means).astype(np.uint8)


def halve_rows(plane: Plane) -> Plane:
    """From the chroma of 4:2:2 to that of 4:2:0. An odd last row stays as it is."""
    sums = plane[0::2].astype(np.uint16)
    sums[: len(plane) // 2] += plane[1::2]
    sums[len(plane) // 2 :] *= 2
    return ((sums + 1) >> 1).astype(np.uint8)
