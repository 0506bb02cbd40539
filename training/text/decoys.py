"""Shapes that are pasted as text is, so that being pasted, sharp or in a row says nothing."""

from random import Random

import cv2
import numpy as np

from training.pictures import Picture

DRAWN = 48  # The height at which they are drawn.


def _shape(random: Random) -> Picture:
    """An icon, a window, a key or a post."""
    width = round(DRAWN * random.choice((0.1, 0.25, 0.6, 1, 1, 1, 1.6)))
    shape = np.zeros((DRAWN, width), np.uint8)
    thickness, kind = random.choice((-1, -1, 3, 7)), random.random()
    if kind < 0.35 or width < DRAWN // 2:
        cv2.rectangle(shape, (1, 1), (width - 2, DRAWN - 2), 255, thickness)
        if kind < 0.1:
            shape[:, width // 2 - 1 : width // 2 + 2] = shape[DRAWN // 2 - 1 : DRAWN // 2 + 2] = 255 * (thickness > 0)
    elif kind < 0.55:
        cv2.ellipse(shape, (width // 2, DRAWN // 2), (width // 2 - 2, DRAWN // 2 - 2), 0, 0, 360, 255, -1)
    else:
        corners = np.array([(random.randrange(width), random.randrange(DRAWN)) for _ in range(random.randint(3, 8))])
        cv2.fillPoly(shape, [cv2.convexHull(corners) if kind < 0.8 else corners], 255)
        if random.random() < 0.5:
            shape |= shape[:, ::-1]
    return shape


def row(random: Random) -> Picture:
    """Of one shape, or of several."""
    first, varied, gap = _shape(random), random.random() < 0.25, random.randint(3, 40)
    parts, uneven = [], random.random() < 0.5
    for _ in range(random.choice((1, 2, 3, 5, 8, 12, 20))):
        shape = _shape(random) if varied else first
        parts.append((shape * random.uniform(0.5, 1)).astype(np.uint8) if uneven else shape)
        parts.append(np.zeros((DRAWN, gap + uneven * random.randrange(8)), np.uint8))
    return np.hstack(parts)


def strip(gray: Picture, random: Random) -> Picture:
    """A row of thumbnails, or a ragged pattern, from a photograph that is turned on its side."""
    height = min(random.randint(24, 90), gray.shape[1])
    left, top = random.randint(0, gray.shape[1] - height), random.randrange(gray.shape[0] // 2)
    part = np.ascontiguousarray(gray[top : top + random.randint(2, 9) * height, left : left + height].T)
    if random.random() < 0.5:
        return np.asarray(cv2.threshold(part, 0, 255, cv2.THRESH_OTSU)[1])
    part = cv2.equalizeHist(part)
    for start in range(0, part.shape[1], height):
        part[:, start : start + height // 6] = 0
    return np.asarray(part)
