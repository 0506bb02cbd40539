"""The training clips as another camera would have filmed them: in another shape, drifting, and in other colours."""

from pathlib import Path

import cv2
import numpy as np

from training import augment, pictures, places
from training.gaze import clips, filming

TAKES = 2
LONG_SIDE = 352
MAX_RATE = 30  # fovea skips the frames between.


def _take(path: Path, seed: int) -> filming.Shot:
    random, video, gaze = np.random.default_rng(seed), cv2.VideoCapture(str(path)), clips.gaze_of(path)
    frames, stride = int(video.get(cv2.CAP_PROP_FRAME_COUNT)), _stride(path)
    whole = np.array([video.get(cv2.CAP_PROP_FRAME_WIDTH), video.get(cv2.CAP_PROP_FRAME_HEIGHT)])
    extent = whole * random.uniform(0.84, 0.96) * (random.choice([1, 0.8]), 1)
    size = 2 * np.round(LONG_SIDE * extent / extent.max() / 2).astype(int)
    wanders = np.column_stack([filming.wander(random, frames, stride * random.uniform(25, 90)) for _ in range(2)])
    corners = (whole - extent) / 2 * (1 + np.tanh(random.choice([0, 0.6]) * wanders + random.normal(0, 0.3, 2)))
    scale = size / extent
    for index in range(frames):
        found, frame = video.read()
        if found and index % stride == 0:
            small = cv2.resize(frame, None, fx=scale[0], fy=scale[1], interpolation=cv2.INTER_AREA)
            part = cv2.getRectSubPix(small, size.tolist(), (corners[index] * scale + (size - 1) / 2).tolist())
            points = (gaze.get(index, np.zeros((0, 2))) * whole - corners[index]) * scale
            yield augment.recolour(part[:, ::-1], np.random.default_rng(seed), 0.6), points * (-1, 1) + (size[0], 0)


def _stride(path: Path) -> int:
    return int(np.ceil(cv2.VideoCapture(str(path)).get(cv2.CAP_PROP_FPS) / MAX_RATE - 0.01))


def takes() -> list[Path]:
    """They are written on first use, under the sets and names of their originals."""
    paths: list[Path] = []
    for take in range(TAKES):
        for original in pictures.video_clips():
            paths.append(places.work(f"gaze/take-{take}/{original.parent.name}/{original.name}"))
            if not paths[-1].with_suffix(".gaze.csv").exists():
                rate = cv2.VideoCapture(str(original)).get(cv2.CAP_PROP_FPS) / _stride(original)
                filming.write(paths[-1], _take(original, seed=len(paths)), rate)
    return paths
