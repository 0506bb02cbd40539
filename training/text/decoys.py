"""Shapes that are pasted as text is, so that being pasted, sharp or in a row says nothing."""

import functools
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw

from training.pictures import Picture
from training.text import fonts

DRAWN = 48  # The height at which they are drawn.


def _shape(random: Random) -> Picture:
    """A blot, a window, a key or a post."""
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


@functools.cache
def _icons() -> list[list[Picture]]:
    """By font. Icon fonts keep them in the area for private use."""
    sets = []
    for font in fonts.icon_fonts():
        sized, drawn = font.at(DRAWN), []
        for icon in sorted(each for each in font.characters if "\ue000" <= each <= "\uf8ff"):
            image = Image.new("L", (2 * DRAWN, DRAWN))
            ImageDraw.Draw(image).text((DRAWN, DRAWN / 2), icon, 255, sized, "mm")
            if box := image.getbbox():
                drawn.append(np.array(image)[:, box[0] : box[2]])
        sets.append(drawn)
    return sets


def toolbar(random: Random) -> Picture:
    """A row of icons, bare or each cut out of a button."""
    icons = random.sample(random.choice(_icons()), random.choice((2, 3, 4, 6, 9, 14)))
    if random.random() < 0.4:
        button = np.full((DRAWN, DRAWN), 255 * (random.random() < 0.5), np.uint8)
        cv2.circle(button, (DRAWN // 2, DRAWN // 2), DRAWN // 2, 255, -1)
        margin = random.randint(4, 14)
        icons = [cv2.subtract(button, cv2.resize(np.pad(icon, margin), button.shape)) for icon in icons]
    gap, dimmest = random.randint(DRAWN // 6, DRAWN), random.choice((1, 1, 0.4))
    return np.hstack([np.pad(icon * random.uniform(dimmest, 1), ((0, 0), (0, gap))) for icon in icons]).astype(np.uint8)


def ornament(random: Random) -> Picture:
    """One stroke again and again, as in a seam, a railing, lace or a coil."""
    period, count = DRAWN * random.uniform(0.25, 1.3), random.randint(4, 16)
    along = np.linspace(0, count, count * random.choice((2, 3, 4, 16, 16)) + 1)
    xs = period * (along + random.choice((0, 0, 0.2, 0.4)) * np.sin(2 * np.pi * along + random.uniform(0, 6)))
    ys = np.cos(2 * np.pi * along) + random.choice((0, 0, 0.7)) * np.cos(4 * np.pi * along + random.uniform(0, 6))
    wobble = random.choice((0, 1, 2.5))
    points = np.column_stack([xs, np.interp(ys, (ys.min(), ys.max()), (4, DRAWN - 4))])
    points += np.repeat([(random.gauss(0, wobble), random.gauss(0, wobble)) for _ in points[::4]], 4, 0)[: len(points)]
    drawn, pen = np.zeros((DRAWN, round(period * count)), np.uint8), random.randint(2, 8)
    strokes = np.array_split(points.astype(np.int32), random.choice((1, 1, count)))
    cv2.polylines(drawn, strokes, False, 255, pen)
    if random.random() < 0.3:
        drawn |= drawn[::-1]
    if random.random() < 0.3:
        drawn[:pen] = drawn[-pen:] = 255
    return drawn


def frieze(gray: Picture, random: Random) -> Picture:
    """A piece of a photograph at nearly even steps, as windows, tiles and fences repeat."""
    height = min(random.randint(12, 60), min(gray.shape) // 3)
    width, drift = round(height * random.uniform(0.4, 1.5)), random.randint(0, 1 + height // 8)
    top, left = (random.randint(0, length - 2 * height) for length in gray.shape)
    corners = [(top + random.randint(0, drift), left + random.randint(0, drift)) for _ in range(random.randint(4, 14))]
    pieces = np.hstack([gray[y : y + height, x : x + width] for y, x in corners])
    return np.asarray(cv2.normalize(pieces, pieces, 0, 255, cv2.NORM_MINMAX))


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
