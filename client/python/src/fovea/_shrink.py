"""The server's own halvings, bit for bit: each sample is the mean of four, rounded half up."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Plane: TypeAlias = NDArray[np.uint8]

_BAND_SAMPLES = 1 << 18  # A band and its sums stay in the second-level cache.


def count_halvings(planes: list[Plane], long_side: int) -> int:
    """How many the server would do and this module can. It stops at an odd side, and the server goes on from there."""
    longer = max(planes[0].shape[:2])
    sides = [side for plane in planes for side in plane.shape[:2]]
    count = 0
    while 0 < long_side <= longer >> (count + 1) and all(side % (2 << count) == 0 for side in sides):
        count += 1
    return count


def halve(plane: Plane, count: int, *, reverse: bool = False) -> Plane:
    """Halves a plane of (height, width, channels) `count` times.

    NumPy is quick only along contiguous rows. So every sample is added to its right-hand neighbour, though only every
    other sum is needed, and the pixels that count are picked out once, at the end, as whole words. So three channels
    come out as four, of which the last means nothing. `reverse` turns those three round, from RGB to BGR.
    """
    height, width, channels = plane.shape
    word_bytes = 4 if channels == 3 else channels
    word = f"{'>' if reverse else '<'}u{word_bytes}"
    result = np.empty((height >> count, width >> count), f"<u{word_bytes}")
    rows = plane.reshape(height, width * channels)
    band = max(1, _BAND_SAMPLES // rows.shape[1] >> count) << count
    for top in range(0, height, band):
        means = rows[top : top + band].astype(np.uint16)
        for done in range(count):
            pairs = (means[0::2] + means[1::2]).ravel()
            reach = channels << done
            means = means[: len(means) // 2]
            np.add(pairs[:-reach], pairs[reach:], out=means.ravel()[:-reach])
            means += 2
            means >>= 2
        shape, strides = (len(means), width >> count), (rows.shape[1], channels << count)
        result[top >> count : (top + band) >> count] = np.ndarray(shape, word, means.astype(np.uint8), 0, strides)
    if reverse:
        result >>= 8
    return result.view(np.uint8).reshape(*result.shape, word_bytes)


def halve_rows(plane: Plane) -> Plane:
    """From the chroma of 4:2:2 to that of 4:2:0. An odd last row stays as it is."""
    sums = plane[0::2].astype(np.uint16)
    sums[: len(plane) // 2] += plane[1::2]
    sums[len(plane) // 2 :] *= 2
    return ((sums + 1) >> 1).astype(np.uint8)
