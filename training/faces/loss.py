"""What the detector should answer at each cell, and how far it is from that."""

import numpy as np
import torch
from torch.nn import functional

from training.faces.crops import NARROWEST, WIDEST
from training.faces.designs import STRIDE, UNIT
from training.faces.labels import CENTRE, CLASS, FACE, LANDMARKS, LOOK_ALIKE, SIZE, WIDTH
from training.pictures import Floats


def targets(faces: Floats, side: int) -> Floats:
    """At each cell: the score, the other outputs (NaN if unknown), and the weight of the score."""
    centres = (np.mgrid[: side // STRIDE, : side // STRIDE][::-1].transpose(1, 2, 0) + 0.5) * STRIDE
    result = np.full((*centres.shape[:2], 12), np.nan, np.float32)
    result[..., 0], result[..., 11] = 0, 1
    near = (np.abs(faces[:, CENTRE] - side / 2) < side / 2 + 0.3 * faces[:, SIZE]).all(1)
    faces = faces[near & (faces[:, CLASS] != LOOK_ALIKE) & (faces[:, WIDTH] > 7) & (faces[:, WIDTH] < 2 * WIDEST)]
    if len(faces) == 0:
        return result
    offsets = faces[:, CENTRE] - centres[:, :, None]
    distances = np.hypot(offsets[..., 0], offsets[..., 1]) / np.maximum(0.2 * faces[:, WIDTH], 0.75 * STRIDE)
    nearest, distance = distances.argmin(2), distances.min(2)
    inside = (np.abs(faces[:, CENTRE] - side / 2) < side / 2 - 0.1 * faces[:, SIZE]).all(1)
    wanted = inside & (faces[:, CLASS] == FACE) & (faces[:, WIDTH] >= NARROWEST) & (faces[:, WIDTH] <= WIDEST)
    result[distance < np.where(wanted[nearest], 1.5, 2.2), 11] = 0

    # The box is also taught where the score is left free, since a cell may fire there.
    cells = wanted[nearest] & (distance < 1.5)
    face, centre = faces[nearest[cells]], centres[cells]
    width = face[:, WIDTH, None]
    landmarks = (face[:, LANDMARKS] - np.tile(centre, 3)) / width
    result[cells, 1:11] = np.column_stack([(face[:, CENTRE] - centre) / width, np.log(face[:, SIZE] / UNIT), landmarks])
    positive = cells & (distance < 1)
    result[positive, 0] = 1
    # Nearly one vote for each face, however many cells it covers.
    counts = np.bincount(nearest[positive], minlength=len(faces))
    result[positive, 11] = (3 / counts[nearest[positive]]) ** 0.7
    return result


def loss(outputs: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
    outputs = outputs.permute(0, 2, 3, 1).float()
    logits, scores, weights = outputs[..., 0], wanted[..., 0], wanted[..., 11]
    cross_entropy = functional.binary_cross_entropy_with_logits(logits, scores, reduction="none")
    focus = (scores - logits.sigmoid()).abs()
    per_crop = (cross_entropy * focus * weights).sum() / len(outputs)

    cells = ~wanted[..., 1].isnan()
    goals = wanted[cells][:, 1:11]
    known = ~goals.isnan() * (weights[cells, None] + 0.1)
    errors = functional.smooth_l1_loss(outputs[cells][:, 1:11], goals.nan_to_num(), reduction="none", beta=0.03)
    return (per_crop + 0.6 * (errors * known).sum() / len(outputs)) / 4
