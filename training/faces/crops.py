"""Random square crops of labelled pictures, turned, scaled, mirrored and recoloured."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np

from training import augment, pictures
from training.faces.labels import CENTRE, FACE, LANDMARKS, LOOK_ALIKE, SIZE, WIDTH, Labelled
from training.pictures import Floats, Picture

NARROWEST, WIDEST = 14, 128  # The heads that one level of the pyramid answers for, in pixels.
# These show little but the head, so they are pasted on other pictures.
CUT_OUT_SETS = ("caltech_crops", "orl")
DOWN = slice(11, 13)  # The faces of a crop have two more columns: the direction of the chin.


@cache
def _halved(path: Path, times: int) -> Picture:
    if times == 0:
        return pictures.read(path)
    halved: Picture = cv2.resize(_halved(path, times - 1), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return halved


def placement(source: Floats, target: Floats, scale: float, degrees: float = 0, stretch: float = 1) -> Floats:
    """The affine map that takes one point to another. A negative stretch mirrors."""
    turn = cv2.getRotationMatrix2D((0, 0), degrees, scale)[:, :2] * [np.sign(stretch), 1] * [[abs(stretch)], [1]]
    return np.column_stack([turn, target - turn @ source]).astype(np.float32)


def _warp(picture: Picture, matrix: Floats, side: int, border: int = cv2.BORDER_CONSTANT) -> Picture:
    centred = matrix.copy()  # OpenCV counts from the centre of the first pixel.
    centred[:, 2] += matrix[:, :2].sum(1) / 2 - 0.5
    warped: Picture = cv2.warpAffine(picture, centred, (side, side), borderMode=border)
    return warped


def _scale_of(matrix: Floats) -> float:
    return float(np.hypot(*matrix[1, :2]))


def cut(path: Path, matrix: Floats, side: int) -> Picture:
    times = max(0, int(np.log2(1.25 / _scale_of(matrix))))
    return _warp(_halved(path, times), matrix * np.array([2**times, 2**times, 1], np.float32), side)


def move(faces: Floats, matrix: Floats) -> Floats:
    moved = faces.copy()
    moved[:, CENTRE] = faces[:, CENTRE] @ matrix[:, :2].T + matrix[:, 2]
    moved[:, SIZE] *= np.hypot(matrix[:, 0], matrix[:, 1])
    landmarks = faces[:, LANDMARKS].reshape(-1, 3, 2) @ matrix[:, :2].T + matrix[:, 2]
    mirrored = matrix[0, 0] * matrix[1, 1] < matrix[0, 1] * matrix[1, 0]
    moved[:, LANDMARKS] = (landmarks[:, [1, 0, 2]] if mirrored else landmarks).reshape(-1, 6)
    return moved


def place(faces: Floats, matrix: Floats) -> Floats:
    """As `move`, with the columns DOWN. Faces that come without them are upright."""
    down = (faces[:, DOWN] if faces.shape[1] > DOWN.start else np.tile([0, 1], (len(faces), 1))) @ matrix[:, :2].T
    return np.hstack([move(faces[:, : DOWN.start], matrix), down / np.hypot(*down.T)[:, None]], dtype=np.float32)


def paste(canvas: Picture, labelled: Labelled, face: Floats, matrix: Floats) -> Picture:
    """Blends the head of a cut-out set into the canvas, through a soft ellipse."""
    side = len(canvas)
    head = _warp(_halved(labelled.path, 0), matrix, side, cv2.BORDER_REPLICATE)
    if _scale_of(matrix) < 0.6:
        head = cut(labelled.path, matrix, side)
    if labelled.set == "caltech_crops":  # Its neighbours on the sheet must not show.
        centre, radii = (face[CENTRE] // 40 + 0.5) * 40, np.array([19.0, 20.0])
    else:
        centre, radii = np.array([46.0, 56.0]), np.array([50.0, 62.0])
    to_mask = matrix @ np.array(
        [[radii[0] / 16, 0, centre[0] - radii[0]], [0, radii[1] / 16, centre[1] - radii[1]], [0, 0, 1]]
    )
    weights = _warp(_SOFT_DISC, to_mask.astype(np.float32), side).astype(np.float32) / 255
    blended: Picture = cv2.blendLinear(head, canvas, weights, 1 - weights)
    return blended


_SOFT_DISC = (255 * (5 * (1 - (np.abs(np.mgrid[-15.5:16, -15.5:16] / 16) ** 3).sum(0) ** (1 / 3))).clip(0, 1)).astype(
    np.uint8
)


class Cropper:
    knows_turns = False  # Whether it shows enough turned faces to teach them.

    def __init__(self, labelled: list[Labelled], side: int, seed: int) -> None:
        self.side = side
        self.random = np.random.default_rng(seed)
        self.scenes = [item for item in labelled if item.set not in CUT_OUT_SETS]
        self.cut_outs = [(item, face) for item in labelled if item.set in CUT_OUT_SETS for face in item.having(FACE)]
        self.look_alikes = [(item, face) for item in self.scenes for face in item.having(LOOK_ALIKE)]
        self.faces = [(item, face) for item in self.scenes for face in item.having(FACE)]
        # A crop of a crowd shows several faces at once, and a large face has more to teach.
        odds = np.array([min(face[WIDTH], 64) / len(item.having(FACE)) ** 0.4 for item, face in self.faces])
        self.cumulated_odds = np.cumsum(odds / odds.sum())

    def degrees(self) -> float:
        return float(self.random.normal(0, 8 if self.random.random() < 0.8 else 24))

    def pose(self, source: Floats, target: Floats, scale: float) -> Floats:
        degrees = self.degrees()
        stretch = np.exp(self.random.normal(0, 0.08)) * (1 if self.random.random() < 0.5 else -1)
        return placement(source, target, scale, degrees, stretch)

    def _around(self, face: Floats) -> Floats:
        widest = np.clip(2.5 * face[WIDTH], 20, WIDEST)
        width = np.exp(self.random.uniform(np.log(min(NARROWEST + 2 + face[WIDTH] / 20, 30)), np.log(widest)))
        margin = 0.2 * width
        target = self.random.uniform(margin, self.side - margin, 2).astype(np.float32)
        return self.pose(face[CENTRE], target, width / face[WIDTH])

    def _anywhere(self, item: Labelled) -> Floats:
        size = np.array(_halved(item.path, 0).shape[1::-1])
        scale = max(np.exp(self.random.uniform(-1, 0.8)), self.side / size.min())
        margin = 0.45 * self.side / scale
        source = self.random.uniform(margin, size - margin).astype(np.float32)
        return self.pose(source, np.full(2, self.side / 2, np.float32), scale)

    def _cover(self, picture: Picture, face: Floats) -> None:
        """Hides a side of the face behind a piece of the same picture."""
        size = (face[SIZE] * self.random.uniform(0.3, 0.7, 2)).astype(int)
        angle = self.random.uniform(0, 2 * np.pi)
        corner = face[CENTRE] + 0.42 * face[SIZE] * [np.cos(angle), np.sin(angle)] - size / 2
        (w, h), (x, y) = size, corner.astype(int)
        if min(x, y, self.side - x - w, self.side - y - h) >= 0:
            u, v = self.random.integers(0, self.side - size + 1)
            picture[y : y + h, x : x + w] = picture[v : v + h, u : u + w].copy()

    def crop(self) -> tuple[Picture, Floats]:
        picture, faces = self.scene()
        return augment.degrade(augment.recolour(picture, self.random, 1), self.random), faces

    def scene(self) -> tuple[Picture, Floats]:
        kind = self.random.random()
        if kind < 0.62:
            item, face = self.faces[int(np.searchsorted(self.cumulated_odds, self.random.random() * 0.999999))]
            matrix = self._around(face)
        elif kind < 0.8 and self.look_alikes:
            item, face = self.look_alikes[self.random.integers(len(self.look_alikes))]
            matrix = self._around(face)
        else:
            item = self.scenes[self.random.integers(len(self.scenes))]
            matrix = self._anywhere(item)
        picture, faces = cut(item.path, matrix, self.side), place(item.faces, matrix)
        if self.random.random() < 0.35:
            picture, faces = self._with_cut_out(picture, faces)
        for face in faces[self.random.random(len(faces)) < 0.15]:
            self._cover(picture, face)
        return picture, faces

    def _with_cut_out(self, picture: Picture, faces: Floats) -> tuple[Picture, Floats]:
        item, face = self.cut_outs[self.random.integers(len(self.cut_outs))]
        matrix = self._around(face)
        moved = place(face[None], matrix)
        if (np.abs(faces[:, CENTRE] - moved[:, CENTRE]) < 0.55 * (faces[:, SIZE] + moved[:, SIZE])).all(1).any():
            return picture, faces
        if self.random.random() < 0.5:  # A gray head on a coloured scene is too easy to tell.
            picture = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
        return paste(picture, item, face, matrix), np.concatenate([faces, moved])
