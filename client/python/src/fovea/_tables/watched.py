"""Stills and videos with human gaze, as scoring and fitting take it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._pictures.frame import Frame, Source
from .._streams.sources import FrameSource, Reading
from ..errors import InvalidArgumentError


@dataclass(slots=True)
class Watched:
    """A still or a video, and where people looked."""

    source: Source
    gaze: ArrayLike | Sequence[ArrayLike]
    """Rows of (x, y) or (x, y, observer), in pixels as displayed. For a video, such an array for every frame.

    Rows with NaN, or at exactly (0, 0), are what trackers write for a blink, and are left out.
    """
    _: KW_ONLY
    maps: Mapping[str, ArrayLike | Sequence[ArrayLike]] | None = None
    """For score(): each outside model's map, of any size. For a video, one for every frame."""
    set: str = ""
    """For fit_fusion(): items from one source share a set, and a large set weighs no more than 16 items."""


class Item:
    def __init__(self, watched: Watched, number: int, reading: Reading) -> None:
        self.label = f"items[{number}]"
        self.set = watched.set
        self.frame_source = FrameSource(watched.source, reading)
        self.gaze = [self._points(each) for each in self._per_frame(watched.gaze)]
        self.maps = {name: self._per_frame(maps) for name, maps in (watched.maps or {}).items()}

    def frames(self) -> Iterator[tuple[int, Frame]]:
        count = 0
        for count, (_, frame) in enumerate(self.frame_source, start=1):
            if count <= len(self.gaze):
                yield count - 1, frame
        if count != len(self.gaze):
            raise InvalidArgumentError(
                f"{self.label} has {count} frames but gaze for {len(self.gaze)}; give [] for none"
            )

    def _per_frame(self, values: Any) -> Any:
        return [values] if self.frame_source.is_single else values

    def _points(self, rows: ArrayLike) -> NDArray[np.float64]:
        points = np.asarray(rows, np.float64)
        if points.size and (points.ndim != 2 or points.shape[1] not in (2, 3)):
            raise InvalidArgumentError(
                f"{self.label} has gaze of the shape {points.shape}; a still, and each frame of a video, takes rows of "
                "(x, y) or (x, y, observer)"
            )
        if points.size:
            points = points[~np.isnan(points[:, :2]).any(axis=1) & points[:, :2].any(axis=1)]
        if points.size and (points[:, 2:] % 1).any():
            raise InvalidArgumentError(f"{self.label} has gaze whose third column, the observer, is not an integer")
        return points if points.size else np.empty((0, 2))


def items_of(given: Sequence[Watched], reading: Reading) -> list[Item]:
    listed = [given] if isinstance(given, Watched) else list(given)
    if not listed or not all(isinstance(each, Watched) for each in listed):
        raise InvalidArgumentError("items takes a list of fovea.Watched(source, gaze), with at least one")
    items = [Item(watched, number, reading) for number, watched in enumerate(listed)]
    places = [points[:, :2] for item in items for points in item.gaze if len(points)]
    near_zero = sum(int((abs(each) <= 1.5).all(axis=1).sum()) for each in places)
    if near_zero > 0.9 * sum(map(len, places)) and any((each % 1).any() for each in places):
        raise InvalidArgumentError("the gaze is within the first pixel; multiply fractions by the width and the height")
    return items


def human_gaze(points: NDArray[np.float64]) -> dict[str, object]:
    x, y, *observer = points.T
    return {"x": x, "y": y, "observer": observer[0].astype(int) if observer else None}
