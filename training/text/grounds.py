"""The photographs that text is pasted on. They have text of their own, which carries no label."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch

from training import pictures
from training.network import Network
from training.pictures import Picture
from training.text import design

LONG_SIDE = 640
SURE = 0.98


@dataclass
class Ground:
    gray: Picture
    own_text: Picture | None = None  # At a quarter of the size: where it seems to have text. None if nowhere.


def load() -> list[Ground]:
    """Large photographs come at two sizes, since the detector also runs on shrunken pictures."""
    grounds = []
    for path in pictures.photographs():
        if pictures.is_held_out(path):
            continue
        gray = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        for side in (LONG_SIDE, LONG_SIDE // 2) if max(gray.shape) >= LONG_SIDE else (max(gray.shape),):
            rows, columns = (round(length * side / max(gray.shape)) for length in gray.shape)
            gray = pictures.resize(gray, columns, rows)
            grounds.append(Ground(gray))
    return grounds


def mark_own_text(grounds: list[Ground], network: Network) -> None:
    """Only what the network is sure of. Its other findings are mostly false, and worth learning from."""
    for ground in grounds:
        padded = np.pad(ground.gray, [(0, -length % 64) for length in ground.gray.shape])
        with torch.no_grad():
            chances = design.cells(network, [padded])[0, 0].sigmoid().numpy()
        # Three cells in a row, in the middle of a line.
        sure = cv2.blur(cv2.dilate(chances, np.ones((2, 1))), (3, 1)) > SURE
        if sure.any():
            _, parts = cv2.connectedComponents((chances > 0.25).astype(np.uint8))
            lines = np.isin(parts, parts[sure]) & (parts > 0)
            marks = cv2.dilate(lines.astype(np.uint8).repeat(2, axis=1), np.ones((5, 9)))
            ground.own_text = marks[: ground.gray.shape[0] // 4, : ground.gray.shape[1] // 4]
