"""Model-labelled faces and mouths, from fovea's own detector."""

import csv
import subprocess
import tempfile
from pathlib import Path

import cv2
import numpy as np

from training import pictures, places
from training.pictures import Floats

COLUMNS = ("x", "y", "w", "h", "mouth_x", "mouth_y")
ENLARGEMENT = 2  # The pictures are small, and many of their faces too small for the detector.


def boxes() -> dict[Path, Floats]:
    """For every training picture, a row for each face: its centre, size and mouth, in shares of the picture's sides."""
    paths, sides = pictures.photographs(), []
    found: list[list[list[float]]] = [[] for _ in paths]
    with tempfile.TemporaryDirectory() as folder:
        for index, path in enumerate(paths):
            picture = pictures.read(path)
            sides.append(ENLARGEMENT * np.array(picture.shape[1::-1]))
            cv2.imwrite(f"{folder}/{index}.jpg", pictures.resize(picture, *sides[-1]))
        command = [f"{places.ROOT}/build/release/bin/fovea", "faces", folder, "--model=learned-faces@2", "--threads=1"]
        for row in csv.DictReader(subprocess.check_output(command, text=True).splitlines()):
            x, y, width, height, *mouth = (float(row[column]) for column in COLUMNS)
            found[int(Path(row["image"]).stem)].append([x + width / 2, y + height / 2, width, height, *mouth])
    return {path: np.reshape(found[i], (-1, 6)) / np.tile(sides[i], 3) for i, path in enumerate(paths)}
