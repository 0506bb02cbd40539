"""Where people looked on the training stills."""

import csv
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np

from training import pictures, places
from training.pictures import Floats

SETS = ("mit1003", "osie", "crowd", "scene", "sjtu_tis")
TYPICAL_SETS = 4  # The last has much the strongest centre bias, and the widest scatter.


def set_of(path: Path) -> str:
    return path.parent.parent.name


@cache
def of_stills() -> dict[Path, Floats]:
    """Each picture's fixations, in shares of its width and height."""
    result = {}
    for name in SETS:
        folder = places.data() / ("extra" if name == "sjtu_tis" else "images/train") / name
        points = defaultdict(list)
        with (folder / "fixations.csv").open() as file:
            for row in csv.DictReader(file):
                points[row["image"]].append((float(row["x"]) + 0.5, float(row["y"]) + 0.5))
        for image, places_looked_at in points.items():
            path = folder / "images" / f"{image}.jpg"
            result[path] = (np.array(places_looked_at) / pictures.read(path).shape[1::-1]).astype(np.float32)
    return result


def histogram(points: Floats, columns: int, rows: int) -> Floats:
    """How many points lie in each cell. Those outside the picture are dropped."""
    cells = np.floor(points[((points >= 0) & (points < 1)).all(1)] * (columns, rows)).astype(int)
    counts = np.bincount(cells[:, 1] * columns + cells[:, 0], minlength=rows * columns)
    return counts.reshape(rows, columns).astype(np.float32)
