"""The labelled face pictures, and turned copies and close-ups of them."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np
from common import data_folder, rows_of
from numpy.typing import NDArray

Floats = NDArray[np.float64]
LANDMARKS = [f"{part}_{axis}" for part in ("left_eye", "right_eye", "mouth") for axis in "xy"]


@dataclass
class Sample:
    path: Path
    boxes: Floats  # x, y, w, h
    ignored: NDArray[np.bool_]
    landmarks: Floats  # Three points for each box, NaN if unknown.
    # The affine map from the picture's pixels to those that the labels are in.
    to_labels: Floats = field(default_factory=lambda: np.eye(2, 3))


def read_set(name: str) -> list[Sample]:
    """Every picture of a set, such as "val/crowd", also those without a face."""
    folder, rows = data_folder() / "faces" / name, defaultdict(list)
    for row in rows_of((folder / "faces.csv").read_text()):
        rows[row["image"]].append([float(row[column] or "nan") for column in (*"xywh", "ignore", *LANDMARKS)])
    tables = {path: np.array(rows[path.name]).reshape(-1, 11) for path in sorted((folder / "images").iterdir())}
    return [Sample(path, rows[:, :4], rows[:, 4] > 0, rows[:, 5:].reshape(-1, 3, 2)) for path, rows in tables.items()]


def _warped(sample: Sample, matrix: Floats, size: Floats, path: Path) -> Sample:
    picture = cv2.imread(str(sample.path))
    cv2.imwrite(str(path), cv2.warpAffine(picture, matrix, size.round().astype(int).tolist(), flags=cv2.INTER_CUBIC))
    return replace(sample, path=path, to_labels=cv2.invertAffineTransform(matrix))


def turned(samples: list[Sample], degrees: int, folder: Path) -> list[Sample]:
    """Each whole picture, turned to the left and to the right by turns."""
    results = []
    for index, sample in enumerate(samples):
        size = np.array(cv2.imread(str(sample.path)).shape[1::-1])
        matrix = cv2.getRotationMatrix2D((0, 0), degrees * (-1) ** index, 1)
        new_size = np.abs(matrix[:, :2]) @ size
        matrix[:, 2] = (new_size - 1) / 2 - matrix[:, :2] @ (size - 1) / 2
        results.append(_warped(sample, matrix, new_size, folder / f"turned-{degrees}-{index}.png"))
    return results


def profile_close_ups(split: str, folder: Path) -> list[Sample]:
    """The crowds' profiles of 32 pixels and more, each enlarged until its head is a tenth taller than the frame."""
    size, poses, results = np.array([640.0, 360.0]), defaultdict(list), list[Sample]()
    for row in rows_of((data_folder() / "faces" / split / "crowd/poses.csv").read_text()):
        poses[row["image"]].append(row["pose"])
    for sample in read_set(f"{split}/crowd"):
        for index, (box, pose) in enumerate(zip(sample.boxes, poses[sample.path.name], strict=True)):
            if pose == "profile" and box[2] >= 32 and not sample.ignored[index]:
                scale = 1.1 * size[1] / box[3]
                matrix = np.column_stack([scale * np.eye(2), size / 2 - scale * (box[:2] + box[2:] / 2)])
                alone = replace(sample, ignored=np.arange(len(sample.boxes)) != index)
                results.append(_warped(alone, matrix, size, folder / f"profile-{len(results)}.png"))
    return results
