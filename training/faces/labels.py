"""Pictures with their faces. A box here covers the head, hair included, as the largest set draws it."""

import csv
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from training import places
from training.pictures import Floats

# The columns of `Labelled.faces`. Pixels count from the picture's corner, and unknown landmarks are NaN.
CENTRE, SIZE, LANDMARKS, CLASS = slice(0, 2), slice(2, 4), slice(4, 10), 10
WIDTH, MOUTH = 2, slice(8, 10)
# A look-alike is background that is worth showing often.
FACE, UNSURE, LOOK_ALIKE = 1, 0, -1

LANDMARK_COLUMNS = [f"{part}_{axis}" for part in ("left_eye", "right_eye", "mouth") for axis in "xy"]
# Takes each set's box to a head's: the factors of its width and height, and a shift downwards in its heights.
TO_HEAD = {
    "crowd": (1.0, 1.0, 0.0),
    "fddb": (1.2, 1.05, -0.03),
    "voc": (1.2, 1.54, -0.17),
    "cmu_mit": (0.93, 1.11, -0.12),
    "caltech_crops": (0.94, 1.15, -0.13),
    "orl": (1.3, 1.33, -0.09),
    "no_faces": (1.0, 1.0, 0.0),
}


@dataclass
class Labelled:
    path: Path
    faces: Floats

    @property
    def set(self) -> str:
        return self.path.parent.parent.name

    def having(self, face_class: int) -> Floats:
        chosen: Floats = self.faces[self.faces[:, CLASS] == face_class]
        return chosen


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open() as file:
        return list(csv.DictReader(file))


def read_set(name: str) -> list[Labelled]:
    folder = places.data() / "faces" / ("orl" if name == "orl" else f"train/{name}")
    widen, heighten, lower = TO_HEAD[name]
    faces = defaultdict(list)
    for row in _rows(folder / "faces.csv"):
        x, y, w, h = (float(row[column]) for column in "xywh")
        landmarks = [float(row[column] or "nan") for column in LANDMARK_COLUMNS]
        face_class = UNSURE if row["ignore"] == "1" else FACE
        faces[row["image"]].append([x + w / 2, y + h * (0.5 + lower), w * widen, h * heighten, *landmarks, face_class])
    paths = sorted((folder / "images").iterdir())
    return [Labelled(path, np.array(faces[path.name], np.float32).reshape(-1, 11)) for path in paths]


def read_all() -> list[Labelled]:
    return [labelled for name in TO_HEAD for labelled in read_set(name)]


def heads_posed(pose: str) -> dict[str, list[int]]:
    """For each picture of `crowd`, which of its boxes are "frontal", "profile" or "back"."""
    poses = defaultdict(list)
    for row in _rows(places.data() / "faces/train/crowd/poses.csv"):
        poses[row["image"]].append(row["pose"])
    return {name: [index for index, each in enumerate(row) if each == pose] for name, row in poses.items()}


def overlaps(first: Floats, second: Floats) -> Floats:
    """The intersection over the union of each face of the first with each of the second."""
    a, b = first[:, None], second[None]
    low = np.maximum(a[..., CENTRE] - a[..., SIZE] / 2, b[..., CENTRE] - b[..., SIZE] / 2)
    high = np.minimum(a[..., CENTRE] + a[..., SIZE] / 2, b[..., CENTRE] + b[..., SIZE] / 2)
    shared = (high - low).clip(0).prod(-1)
    ratios: Floats = shared / (a[..., SIZE].prod(-1) + b[..., SIZE].prod(-1) - shared)
    return ratios
