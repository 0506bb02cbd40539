"""Clips as the video network sees them, with where people looked."""

import csv
import subprocess
import zlib
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from training import places
from training.gaze import fixations
from training.pictures import Floats

STEPS_KEPT = 4  # One in so many. Neighbours are too alike to be worth their memory.


@dataclass
class Clip:
    path: Path
    cues: list[NDArray[np.uint8]]  # For each step: rows, columns and planes.
    counts: list[Floats]  # Of gaze in the cells inside the bars.

    @property
    def set(self) -> str:
        return self.path.parent.name


def gaze_of(path: Path) -> dict[int, Floats]:
    """Each frame's points, in shares of its sides."""
    video = cv2.VideoCapture(str(path))
    sides = (video.get(cv2.CAP_PROP_FRAME_WIDTH), video.get(cv2.CAP_PROP_FRAME_HEIGHT))
    with path.with_suffix(".gaze.csv").open() as file:
        rows = np.array([[row["frame"], row["x"], row["y"]] for row in csv.DictReader(file)], np.float32)
    return {int(frame): rows[rows[:, 0] == frame, 1:] / sides for frame in np.unique(rows[:, 0])}


def _cues(path: Path, appearance: Path) -> NDArray[np.uint8]:
    """They are kept for each appearance network."""
    cache = places.work(f"gaze/cues-{zlib.crc32(appearance.read_bytes()):08x}/{'-'.join(path.parts[-3:])}.npy")
    if not cache.exists():
        command: list[Path | str] = [places.ROOT / "build/release/bin/gaze-cues", appearance, path, str(STEPS_KEPT)]
        np.save(cache, np.frombuffer(subprocess.check_output(command), np.uint8))
    output: NDArray[np.uint8] = np.load(cache)
    return output


def read(path: Path, appearance: Path) -> Clip:
    output = _cues(path, appearance)
    clip, gaze = Clip(path, [], []), gaze_of(path)
    while len(output) > 0:
        index, x, y, width, height, columns, rows, *shape = output[:40].view(np.int32).tolist()
        planes, output = np.split(output[40:], [np.prod(shape)])
        counts = fixations.histogram(gaze.get(index, np.zeros((0, 2), np.float32)), columns, rows)
        if counts[y : y + height, x : x + width].any():
            clip.cues.append(planes.reshape(shape))
            clip.counts.append(counts[y : y + height, x : x + width])
    return clip
