"""What the detector should say of a scene, and how far it is from that."""

import math

import numpy as np
import torch
from torch.nn import functional

from training.pictures import Floats
from training.text.design import CELL_HEIGHT, CELL_WIDTH, FIELDS, MAX_REACH, UNIT
from training.text.scenes import HEIGHT, WIDTH, Scene

# Lines of the middle heights must be found, and those just beyond may be. The rest are left to another picture size.
TOO_LOW, LOWEST, TALLEST, TOO_TALL = 4, 7, 40, 60
# A target has the outputs' fields, and then the weights of the logit and of the others.
CHANCE_WEIGHT, SHAPE_WEIGHT = FIELDS, FIELDS + 1

XS = (np.arange(WIDTH // CELL_WIDTH, dtype=np.float32) + 0.5) * CELL_WIDTH
YS = (np.arange(HEIGHT // CELL_HEIGHT, dtype=np.float32)[:, None] + 0.5) * CELL_HEIGHT


def targets(scene: Scene) -> Floats:
    target = np.zeros((FIELDS + 2, len(YS), len(XS)), np.float32)
    target[CHANCE_WEIGHT] = 1
    for line in scene.lines:
        if not TOO_LOW <= line.height <= TOO_TALL:
            continue
        left, right = max(line.left, 0), min(line.right, WIDTH)
        middles = line.middle + line.slope * XS
        below, within = middles - YS, np.minimum(XS - left, right - XS)
        near = (abs(below) <= max(3.5, 0.3 * line.height)) & (within >= -max(2, 0.12 * line.height))
        target[CHANCE_WEIGHT][near] = 0
        if not LOWEST <= line.height <= TALLEST or right - left < 0.9 * line.height:
            continue
        near &= abs(middles - HEIGHT / 2) < HEIGHT / 2 - 0.25 * line.height
        reach = max(2, 0.12 * line.height)
        core = near & (abs(below) <= reach) & (within >= 0)
        weight = 1.5 * math.sqrt(2 / reach)  # A tall line has more cells, and should not count that much more.
        target[0][core], target[CHANCE_WEIGHT][core] = 1, weight
        rows, columns = near.nonzero()
        target[1, rows, columns] = below[near] / UNIT
        target[2, rows, columns] = math.log(line.height / UNIT)
        target[3, rows, columns] = np.minimum((XS[columns] - left) / UNIT, MAX_REACH)
        target[4, rows, columns] = np.minimum((right - XS[columns]) / UNIT, MAX_REACH)
        target[SHAPE_WEIGHT, rows, columns] = weight / 3
    return target


def loss(cells: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    chances = functional.binary_cross_entropy_with_logits(cells[:, 0], target[:, 0], reduction="none")
    errors = functional.smooth_l1_loss(cells[:, 1:], target[:, 1:FIELDS], reduction="none", beta=0.05)
    shapes = 2 * errors[:, 0] * (-target[:, 2]).exp() + 1.5 * errors[:, 1] + 0.5 * (errors[:, 2] + errors[:, 3])
    return 20 * (chances * target[:, CHANCE_WEIGHT] + shapes * target[:, SHAPE_WEIGHT]).mean()


def false_logits(cells: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    """The logits of the cells that are well away from any text, and -inf elsewhere."""
    taken = (target[:, 0] > 0) | (target[:, CHANCE_WEIGHT] == 0)
    near = functional.max_pool2d(taken.float(), 5, 1, 2) > 0
    return cells[:, 0].masked_fill(near, -math.inf)
