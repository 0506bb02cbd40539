"""Turns the trained detector into the one that is served: with a calibrated score, and boxes around faces."""

from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from training import export, pictures
from training.faces import detect, student
from training.faces.crops import Cropper
from training.faces.labels import Labelled
from training.network import Network

# A face from brow to chin within its head: its width and height, and how much lower it lies, in widths of the head.
FACE_WIDTH, FACE_HEIGHT, FACE_DROP = 0.77, 0.77, 0.09
# Turned faces are rare in training, so their logit is low for faces that are as clear as upright ones.
TURNED_BONUS = 1


def calibration(network: Network, labelled: list[Labelled]) -> tuple[float, float]:
    """Platt's slope and offset for the logit, from held-out pictures.

    It takes the teacher's labels too, since people left many faces in crowds without a box.
    """
    rows = torch.from_numpy(detect.match_detections(network, student.held_out_scenes(labelled)))
    line = torch.tensor([1.0, 0.0], requires_grad=True)
    optimiser = torch.optim.LBFGS([line], line_search_fn="strong_wolfe")

    def cross_entropy() -> torch.Tensor:
        optimiser.zero_grad()
        value = functional.binary_cross_entropy_with_logits(line[0] * rows[:, 0] + line[1], rows[:, 1])
        value.backward()
        return value

    optimiser.step(cross_entropy)
    slope, offset = line.tolist()
    return slope, offset


def write(trained: Network, labelled: list[Labelled], cropper: Cropper, path: Path) -> None:
    network = trained.folded()
    slope, offset = calibration(network, labelled)
    print(f"calibration: slope {slope:.2f}, offset {offset:.2f}")
    gains = torch.tensor([slope, 1 / FACE_WIDTH, 1 / FACE_WIDTH, 1, 1] + [1 / FACE_WIDTH] * 6 + [slope, 1, 1])
    box = [0, FACE_DROP / FACE_WIDTH, np.log(FACE_WIDTH), np.log(FACE_HEIGHT)]
    shifts = torch.tensor([offset, *box] + [0] * 6 + [offset + TURNED_BONUS, 0, 0])
    last = network.convolutions[-1]
    with torch.no_grad():
        last.weight *= gains.view(-1, 1, 1, 1)
        last.bias.copy_(last.bias * gains + shifts)
    export.export(network, [pictures.to_batch([cropper.crop()[0] for _ in range(96)])], path)
