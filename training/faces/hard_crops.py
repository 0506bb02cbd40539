"""Crops with what the training pictures lack: turned faces, close-ups, harsh light and emblems."""

import string
from collections import deque

import cv2
import numpy as np

from training import augment
from training.faces import crops, labels
from training.faces.labels import CENTRE, CLASS, FACE, LANDMARKS, MOUTH, SIZE, WIDTH, Labelled
from training.pictures import Floats, Picture

TURNED_SHARE, CLOSE_UP_SHARE, EMBLEM_SHARE, HARSH_SHARE = 0.15, 0.3, 0.12, 0.08
WAITING_CROPS = 1000


def _profiles(scenes: list[Labelled]) -> list[tuple[Labelled, Floats]]:
    """Those that people marked, and those whose mouth lies far to one side of the head."""
    marked = labels.heads_posed("profile")
    return [
        (item, face)
        for item in scenes
        for index, face in enumerate(item.faces)
        if face[CLASS] == FACE and face[WIDTH] > 26
        if abs(face[MOUTH][0] - face[CENTRE][0]) > 0.14 * face[WIDTH]
        or (item.set == "crowd" and index in marked.get(item.path.name, []))
    ]


def _emblem(side: int, random: np.random.Generator) -> tuple[Picture, Picture]:
    """A badge with letters and strokes on it, and the mask of its outline."""
    paper, ink = (random.normal(level, 25, 3).clip(0, 255).tolist() for level in random.permutation([60, 190]))
    picture, mask = np.full((side, side, 3), paper, np.uint8), np.zeros((side, side), np.uint8)
    corners = int(random.choice([4, 5, 6, 24, 24]))
    angles = (np.arange(corners) + corners // 2 % 2 / 2) * 2 * np.pi / corners
    outline = side * (0.5 + 0.48 * np.column_stack([np.sin(angles) * random.uniform(0.7, 1), np.cos(angles)]))
    cv2.fillPoly(mask, [outline.astype(np.int32)], 255, cv2.LINE_AA)
    pen = int(random.integers(1, 2 + side // 16))
    cv2.polylines(picture, [outline.astype(np.int32)], True, ink, pen * int(random.integers(1, 4)), cv2.LINE_AA)
    for _ in range(random.integers(1, 4)):
        text = "".join(random.choice(list(string.ascii_uppercase + string.digits), random.integers(1, 3)))
        corner = (side * random.uniform((0.15, 0.5), (0.35, 0.85))).astype(int).tolist()
        cv2.putText(picture, text, corner, cv2.FONT_HERSHEY_SIMPLEX, side * random.uniform(0.01, 0.03), ink, pen)
    strokes = (side * random.uniform(0.15, 0.85, (random.integers(0, 5), 2, 2))).astype(np.int32)
    cv2.polylines(picture, list(strokes), False, ink, pen, cv2.LINE_AA)
    return cv2.GaussianBlur(picture, (5, 5), random.uniform(0.4, 1.4)), mask


class HardCropper(crops.Cropper):
    knows_turns = True

    def __init__(self, labelled: list[Labelled], side: int, seed: int) -> None:
        super().__init__(labelled, side, seed)
        self.large = [(item, face) for item, face in self.faces if face[WIDTH] > 30]
        self.profiles = _profiles(self.scenes)
        self.waiting: deque[tuple[Picture, Floats]] = deque()

    def degrees(self) -> float:
        if self.random.random() > TURNED_SHARE:
            return super().degrees()
        degrees = self.random.normal(75, 25) if self.random.random() < 0.7 else self.random.uniform(30, 180)
        return float(degrees if self.random.random() < 0.5 else -degrees)

    def crop(self) -> tuple[Picture, Floats]:
        """Each crop comes again later, mirrored, which halves the cost of making them."""
        if len(self.waiting) > WAITING_CROPS:
            picture, faces = self.waiting.popleft()
            return cv2.flip(picture, 1), crops.place(faces, np.array([[-1, 0, self.side], [0, 1, 0]], np.float32))
        self.waiting.append(super().crop())
        return self.waiting[-1]

    def scene(self) -> tuple[Picture, Floats]:
        picture, faces = super().scene()
        if self.random.random() < CLOSE_UP_SHARE:
            faces = self._add_close_up(picture, faces)
        if self.random.random() < EMBLEM_SHARE:
            self._add_emblem(picture, faces)
        if self.random.random() < HARSH_SHARE:
            picture = self._harshly_lit(picture, faces)
        return picture, faces

    def _free_corner(self, size: Floats, faces: Floats) -> tuple[int, int] | None:
        """Where a patch of this size covers no face."""
        heads = faces[faces[:, CLASS] >= 0]
        for _ in range(4):
            corner = (self.random.uniform(-1, 1.5, 2).clip(0, 1) * (self.side - size)).astype(int)
            if not (np.abs(heads[:, CENTRE] - corner - size / 2) < 0.4 * heads[:, SIZE] + size / 2).all(1).any():
                return corner[0], corner[1]
        return None

    def _add_close_up(self, picture: Picture, faces: Floats) -> Floats:
        """A head that fills its frame, as a coarse level of the pyramid shows it: small, with black beyond."""
        pool = (self.profiles, self.profiles, self.large, self.look_alikes)[self.random.integers(4)]
        item, face = pool[self.random.integers(len(pool))]
        width = np.exp(self.random.uniform(np.log(24), np.log(min(96, 2.5 * max(face[WIDTH], 12)))))
        frame = (width * self.random.uniform((0.8, 0.7), (2, 1.4))).astype(int).clip(12, self.side - 32)
        margin = self.random.integers(4, 25, 2)
        corner = self._free_corner(frame + margin, faces)
        if corner is None:
            return faces
        # The frame holds the eyes and the mouth, and may cut off the hair and the back of the head.
        features = face[LANDMARKS].reshape(3, 2).mean(0)
        middle = face[CENTRE] if np.isnan(features).any() else (features + face[CENTRE]) / 2
        target = frame / 2 + self.random.uniform(-0.5, 0.5, 2) * np.maximum(frame - 0.8 * width, 0)
        matrix = self.pose(middle, target.astype(np.float32), width / face[WIDTH])
        (x, y), (w, h) = corner, frame
        picture[y : y + h + margin[1], x : x + w + margin[0]] = 0
        picture[y : y + h, x : x + w] = crops.cut(item.path, matrix, frame.max())[:h, :w]
        matrix[:, 2] += corner
        added = crops.place(item.faces, matrix)
        beyond = ((np.abs(added[:, CENTRE] - corner - frame / 2) - frame / 2) / added[:, SIZE]).max(1)
        added[beyond > -0.1, CLASS] = np.minimum(added[beyond > -0.1, CLASS], 0)
        return np.concatenate([faces, added[beyond < 0.3]])

    def _add_emblem(self, picture: Picture, faces: Floats) -> None:
        side = int(np.exp(self.random.uniform(np.log(16), np.log(80))))
        corner = self._free_corner(np.full(2, side), faces)
        if corner is not None:
            (x, y), (emblem, mask) = corner, _emblem(side, self.random)
            part, weights = picture[y : y + side, x : x + side], mask.astype(np.float32) / 255
            part[:] = cv2.blendLinear(emblem, part, weights, 1 - weights)

    def _harshly_lit(self, picture: Picture, faces: Floats) -> Picture:
        """Burns out the lights and blocks the shadows, around the brightness of a face if there is one."""
        seen = faces[(faces[:, CLASS] == FACE) & (np.abs(faces[:, CENTRE] / self.side - 0.5) < 0.5).all(1)]
        part = cv2.getRectSubPix(picture, (12, 12), seen[0, CENTRE].tolist()) if len(seen) > 0 else picture
        pivot = cv2.mean(part)[:3] @ augment.LUMA * self.random.uniform(0.6, 1.1)
        curve = 255 / (1 + np.exp((pivot - np.arange(256)) / self.random.uniform(10, 28)))
        gray = cv2.LUT(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), curve.astype(np.uint8))
        harsh: Picture = cv2.cvtColor(gray, cv2.COLOR_GRAY2BGR)
        return harsh
