"""Data whose answers are known in closed form."""

import numpy as np

import fovea


def throws(tracks: int, samples: int = 40) -> tuple[fovea.Samples, np.ndarray]:
    """Free flights in metres, far above any floor, and where each sample's ball is 0.2 s later."""
    times = np.tile(np.arange(samples) / 100, tracks)
    velocity = np.random.default_rng(1).uniform(1, 4, (tracks, 3)).repeat(samples, axis=0)

    def place(at: np.ndarray) -> np.ndarray:
        return [0, 0, 50] + velocity * at[:, None] + np.outer(at**2, [0, 0, -9.81 / 2])

    return fovea.Samples(times, place(times), track=np.arange(tracks).repeat(samples) - 1), place(times + 0.2)


def rolling_ball(count: int) -> list[np.ndarray]:
    """A red ball that moves right at 12 pixels a frame, from (60, 180)."""
    rows, columns = np.mgrid[:360, :704]
    wall = np.random.default_rng(2).integers(110, 130, (45, 88, 1), np.uint8).repeat(8, 0).repeat(8, 1).repeat(3, 2)
    inside = [np.hypot(columns - 60 - 12 * step, rows - 180)[..., None] < 9 for step in range(count)]
    return [np.where(ball, np.uint8([230, 30, 30]), wall) for ball in inside]


def watched(photo: np.ndarray, count: int) -> list[fovea.Watched]:
    """Parts of the photo, with eight viewers who all look near its face."""
    random = np.random.default_rng(3)
    items = []
    for left in range(0, 12 * count, 12):
        gaze = np.column_stack([random.normal((222 - left, 115), 10, (8, 2)), np.arange(8)])
        items.append(fovea.Watched(photo[:, left : left + 384], gaze))
    return items
