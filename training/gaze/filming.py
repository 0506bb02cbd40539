"""Writes a clip with its gaze, in the form of the datasets."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from training.pictures import Floats, Picture

Shot = Iterable[tuple[Picture, Floats]]  # Each frame, with the points that were looked at in its pixels.


def wander(random: np.random.Generator, frames: int, frames_between_turns: float) -> Floats:
    """A smooth random curve with a deviation of about 1."""
    periods = 2 * frames_between_turns * np.exp(random.normal(0, 0.4, (3, 1)))
    waves = np.sin(2 * np.pi * (np.arange(frames) / periods + random.random((3, 1))))
    curve: Floats = (waves.sum(0) / 1.22).astype(np.float32)
    return curve


def write(path: Path, shot: Shot, rate: float) -> None:
    """The gaze is written last, so a clip that has it is whole. The codec's noise is welcome."""
    video, rows = None, ["frame,x,y"]
    for index, (picture, points) in enumerate(shot):
        if video is None:
            video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), rate, picture.shape[1::-1])
        video.write(picture)
        rows += [f"{index},{x:.1f},{y:.1f}" for x, y in points]
    if video is not None:
        video.release()
    path.with_suffix(".gaze.csv").write_text("\n".join(rows) + "\n")
