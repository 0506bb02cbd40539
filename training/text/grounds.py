"""The photographs that text is pasted on. Some have text of their own, which carries no label."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch

from training import pictures
from training.network import Network
from training.pictures import Picture
from training.text import design

LONGEST_SIDE, LEAST_LONG_SIDE = 640, 150
SURE = 0.9


@dataclass
class Ground:
    gray: Picture
    photograph: int
    may_have_text: bool = True  # It is then shown only on its side, where none of that text is a level line.


def load() -> list[Ground]:
    """Each comes at several sizes, since the detector also runs on shrunken pictures."""
    grounds = []
    for number, path in enumerate(pictures.photographs()):
        if pictures.is_held_out(path):
            continue
        gray = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        side = min(max(gray.shape), LONGEST_SIDE)
        while side >= LEAST_LONG_SIDE:
            rows, columns = (round(length * side / max(gray.shape)) for length in gray.shape)
            gray = pictures.resize(gray, columns, rows)
            grounds.append(Ground(gray, number))
            side //= 2
    return grounds


@torch.no_grad()
def _shows_text(gray: Picture, network: Network) -> bool:
    padded = np.pad(gray, [(0, -length % 64) for length in gray.shape])
    chances = design.cells(network, [padded])[0, 0].sigmoid().numpy()
    # Three cells in a row, in the middle of a line.
    return bool(cv2.blur(cv2.dilate(chances, np.ones((2, 1))), (3, 1)).max() > SURE)


def mark_own_text(grounds: list[Ground], network: Network) -> None:
    """Whole photographs, since one sure line seldom comes alone. What the rest seem to show is mostly false."""
    marked = {ground.photograph for ground in grounds if _shows_text(ground.gray, network)}
    print(f"text: {len(marked)} photographs may have text of their own")
    for ground in grounds:
        ground.may_have_text = ground.photograph in marked
