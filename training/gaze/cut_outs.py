"""Things cut out of the training photographs, with where the teacher would look on them."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from training import pictures
from training.faces.labels import overlaps
from training.pictures import Floats, Picture

LOOKS = 300
MIN_SIDE = 70  # In pixels. A smaller subject would be blurred on the stage.


@dataclass
class CutOut:
    picture: Picture
    opacity: Floats
    looks: Floats  # Points, in its pixels.
    is_whole: bool = True  # Otherwise the photograph's lower edge cuts it.


def sample_looks(logits: Floats, opacity: Floats, random: np.random.Generator) -> Floats:
    odds = (np.exp(cv2.resize(logits - logits.max(), opacity.shape[::-1])) * opacity).ravel().astype(float)
    cells = random.choice(len(odds), LOOKS, p=odds / odds.sum())
    return np.column_stack(np.unravel_index(cells, opacity.shape)[::-1]).astype(np.float32)


def _outline(picture: Picture, chances: Floats, logits: Floats, box: tuple[slice, slice]) -> Floats:
    """GrabCut, from the subjects' map within the box. What draws the eye most, mostly the head, is kept."""
    mask = np.full(picture.shape[:2], cv2.GC_BGD, np.uint8)
    likely = chances[box] > min(0.75, float(np.quantile(chances[box], 0.4)))
    mask[box] = np.where(likely, cv2.GC_PR_FGD, cv2.GC_PR_BGD)
    mask[box][(logits[box] > logits[box].max() - 1) & (chances[box] > 0.5)] = cv2.GC_FGD
    near = tuple(slice(max(0, side.start - 12), side.stop + 12) for side in box)
    mask[near] = cv2.grabCut(picture[near], mask[near].copy(), None, None, None, 1, cv2.GC_INIT_WITH_MASK)[0]
    opacity: Floats = cv2.GaussianBlur(cv2.medianBlur(255 * (mask[box] & 1), 5) / np.float32(255), (3, 3), 0)
    return opacity


def _stands_free(found: Floats, index: int) -> bool:
    low, high = found[index, :2] - found[index, 2:4] / 2, found[index, :2] + found[index, 2:4] / 2
    others = np.delete(overlaps(found[index : index + 1], found)[0], index)
    return bool(low.min() > 0.02 and high[0] < 0.98 and others.max(initial=0) < 0.1)


def subjects(
    boxes: dict[Path, Floats], chances: dict[Path, Floats], logits: dict[Path, Floats], count: int
) -> list[CutOut]:
    """People, animals and vehicles that stand free in their pictures."""
    random, frames, result = np.random.default_rng(count), set(pictures.video_frames()), []
    free = [(path, found[i]) for path, found in boxes.items() for i in range(len(found)) if _stands_free(found, i)]
    for index in random.permutation(len(free)):
        path, row = free[index]
        picture = pictures.read(path)
        sides = picture.shape[1::-1]
        (left, top), (right, bottom) = ((row[:2] + row[2:4] * [[-0.5], [0.5]]).clip(0, 1) * sides).astype(int)
        if max(right - left, bottom - top) < MIN_SIDE or path in frames:
            continue
        box = (slice(top, bottom), slice(left, right))
        saliency = cv2.resize(logits[path], sides)
        opacity = _outline(picture, cv2.resize(chances[path][..., int(row[4])], sides), saliency, box)
        if 0.35 < opacity.mean() < 0.8:
            looks = sample_looks(saliency[box], opacity, random)
            result.append(CutOut(picture[box], opacity, looks, is_whole=bottom < 0.97 * sides[1]))
        if len(result) == count:
            break
    return result


def thing(picture: Picture, random: np.random.Generator) -> CutOut:
    """A round piece of a picture, for whatever else may move: a ball, a pointer, a toy."""
    side = int(random.integers(24, 80))
    top, left = (int(random.integers(extent - side)) for extent in picture.shape[:2])
    distances = np.hypot(*(np.mgrid[:side, :side] - (side - 1) / 2))
    opacity = (side / 2 - distances).clip(0, 1).astype(np.float32)
    tint = np.full((side, side, 3), random.integers(0, 256, 3), np.uint8)
    piece = cv2.addWeighted(picture[top : top + side, left : left + side], 0.5, tint, 0.5, 0)
    return CutOut(piece, opacity, random.normal(side / 2, side / 6, (LOOKS, 2)).astype(np.float32))
