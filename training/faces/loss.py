"""What the detector should answer at each cell, and how far it is from that."""

import numpy as np
import torch
from torch.nn import functional

from training.faces.crops import DOWN, NARROWEST, WIDEST
from training.faces.designs import OUTPUTS, STRIDE, TURNED, UNIT
from training.faces.labels import CENTRE, CLASS, FACE, LANDMARKS, LOOK_ALIKE, SIZE, WIDTH
from training.pictures import Floats

# A target has the detector's outputs, NaN where they are unknown, and then the weights of the two scores.
UPRIGHT_WEIGHT, TURNED_WEIGHT = OUTPUTS, OUTPUTS + 1
REGRESSED = [output for output in range(OUTPUTS) if output not in (0, TURNED)]
# In degrees from upright. Between each pair, the score is left free.
UPRIGHT_UNTIL, NOT_UPRIGHT_FROM = 42, 65
NOT_TURNED_UNTIL, TURNED_FROM = 14, 32
NARROWEST_TURNED = 20


def targets(faces: Floats, side: int, with_turns: bool) -> Floats:
    centres = (np.mgrid[: side // STRIDE, : side // STRIDE][::-1].transpose(1, 2, 0) + 0.5) * STRIDE
    result = np.full((*centres.shape[:2], OUTPUTS + 2), np.nan, np.float32)
    result[..., [0, TURNED, UPRIGHT_WEIGHT, TURNED_WEIGHT]] = 0, 0, 1, with_turns
    near = (np.abs(faces[:, CENTRE] - side / 2) < side / 2 + 0.3 * faces[:, SIZE]).all(1)
    faces = faces[near & (faces[:, CLASS] != LOOK_ALIKE) & (faces[:, WIDTH] > 7) & (faces[:, WIDTH] < 2 * WIDEST)]
    if len(faces) == 0:
        return result
    offsets = faces[:, CENTRE] - centres[:, :, None]
    distances = np.hypot(offsets[..., 0], offsets[..., 1]) / np.maximum(0.2 * faces[:, WIDTH], 0.75 * STRIDE)
    nearest, distance = distances.argmin(2), distances.min(2)
    inside = (np.abs(faces[:, CENTRE] - side / 2) < side / 2 - 0.1 * faces[:, SIZE]).all(1)
    wanted = inside & (faces[:, CLASS] == FACE) & (faces[:, WIDTH] >= NARROWEST) & (faces[:, WIDTH] <= WIDEST)
    degrees = np.degrees(np.arccos(faces[:, DOWN][:, 1].clip(-1, 1))) * with_turns
    upright = wanted & (degrees < UPRIGHT_UNTIL)
    turned = wanted & (degrees > TURNED_FROM) & (faces[:, WIDTH] >= NARROWEST_TURNED)
    # Nearly one vote for each face, however many cells it covers.
    votes = (3 / np.bincount(nearest[distance < 1], minlength=len(faces)).clip(1)) ** 0.7
    for score, weight, is_one, is_not in (
        (0, UPRIGHT_WEIGHT, upright, degrees > NOT_UPRIGHT_FROM),
        (TURNED, TURNED_WEIGHT, turned, degrees < NOT_TURNED_UNTIL),
    ):
        result[distance < np.where(is_one, 1.5, 2.2 * ~is_not)[nearest], weight] = 0
        positive = is_one[nearest] & (distance < 1)
        result[positive, score], result[positive, weight] = 1, votes[nearest[positive]]

    # The box is also taught where the score is left free, since a cell may fire there.
    cells = (upright | turned)[nearest] & (distance < 1.5)
    face, centre = faces[nearest[cells]], centres[cells]
    width = face[:, WIDTH, None]
    landmarks = np.where(upright[nearest[cells], None], (face[:, LANDMARKS] - np.tile(centre, 3)) / width, np.nan)
    down = np.where(turned[nearest[cells], None], face[:, DOWN], np.nan)
    result[cells, 1:11] = np.column_stack([(face[:, CENTRE] - centre) / width, np.log(face[:, SIZE] / UNIT), landmarks])
    result[cells, TURNED + 1 : OUTPUTS] = down
    return result


def _focal_loss(logits: torch.Tensor, scores: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    cross_entropy = functional.binary_cross_entropy_with_logits(logits, scores, reduction="none")
    return (cross_entropy * (scores - logits.sigmoid()).abs() * weights).sum()


def loss(outputs: torch.Tensor, wanted: torch.Tensor, landmark_weight: float) -> torch.Tensor:
    outputs = outputs.permute(0, 2, 3, 1).float()
    upright = _focal_loss(outputs[..., 0], wanted[..., 0], wanted[..., UPRIGHT_WEIGHT])
    turned = _focal_loss(outputs[..., TURNED], wanted[..., TURNED], wanted[..., TURNED_WEIGHT])

    cells = ~wanted[..., 1].isnan()
    answers = wanted[cells]
    votes = torch.maximum(answers[:, 0] * answers[:, UPRIGHT_WEIGHT], answers[:, TURNED] * answers[:, TURNED_WEIGHT])
    goals = answers[:, REGRESSED]
    errors = functional.smooth_l1_loss(outputs[cells][:, REGRESSED], goals.nan_to_num(), reduction="none", beta=0.03)
    # A turned face is only a hint for the second look, so it counts less. Its direction need not be exact.
    weights = torch.tensor([0.6] * 4 + [landmark_weight] * 6 + [0.3] * 2) * ~goals.isnan() * (votes[:, None] + 0.1)
    return (upright + 0.6 * turned + (errors * weights).sum()) / len(outputs) / 4
