"""What a reframed picture shows of its source, from the files that `fovea reframe --write panes` writes."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from common import fovea, rows_of
from numpy.typing import NDArray

Floats = NDArray[np.float64]
MAX_PANES = 6


@dataclass
class Panes:
    sources: Floats  # For each frame and pane: x, y, w, h. Panes that are not there are empty.
    zooms: Floats  # For each frame and pane: its magnification over that of a full-height window.

    def gaze_shown(self, frames: NDArray[np.int64], points: Floats) -> float:
        """The share of the looks that some pane holds, each counted by that pane's zoom, up to 1."""
        sources = self.sources[frames]
        offsets = points[:, None] - sources[..., :2]
        held = ((offsets >= 0) & (offsets < sources[..., 2:])).all(2)
        return float((held * np.minimum(self.zooms[frames], 1)).max(1).mean())

    def shares(self, frames: NDArray[np.int64], boxes: Floats) -> Floats:
        """For each box and each pane of its frame, the share of the box's area that is in the pane."""
        sources, boxes = self.sources[frames], boxes[:, None]
        ends = np.minimum(sources[..., :2] + sources[..., 2:], boxes[..., :2] + boxes[..., 2:])
        sides = np.maximum(ends - np.maximum(sources[..., :2], boxes[..., :2]), 0)
        shares: Floats = sides.prod(2) / boxes[..., 2:].prod(2)
        return shares


def windows(rectangles: Floats) -> Panes:
    return Panes(rectangles[:, None].astype(float), np.ones((len(rectangles), 1)))


def read_panes(table: Path, picture: tuple[int, int], aspect: float = 9 / 16) -> Panes:
    rows = rows_of(table.read_text())
    frames = int(rows[-1]["frame"]) + 1
    panes = Panes(np.zeros((frames, MAX_PANES, 4)), np.zeros((frames, MAX_PANES)))
    # Some pane reaches the output's edge along at least one side.
    right, bottom = (max(float(row[f"out_{a}"]) + float(row[f"out_{b}"]) for row in rows) for a, b in ("xw", "yh"))
    full_zoom = max(bottom, right / aspect) / min(picture[1], picture[0] / aspect)
    counts = np.zeros(frames, int)
    for row in rows:
        frame = int(row["frame"])
        panes.sources[frame, counts[frame]] = [float(row[name]) for name in "xywh"]
        panes.zooms[frame, counts[frame]] = float(row["out_h"]) / float(row["h"]) / full_zoom
        counts[frame] += 1
    return panes


def plan(folder: Path, *arguments: str | Path) -> None:
    fovea("reframe", *arguments, "--aspect", "9:16", "--write", "plan,panes", "--out", folder)


def within(boxes: Floats, picture: tuple[int, int]) -> Floats:
    corners = np.clip(boxes[:, :2], 0, picture)
    return np.hstack([corners, np.maximum(np.clip(boxes[:, :2] + boxes[:, 2:], 0, picture) - corners, 1e-6)])
