"""Training pictures: blocks of lines, styled as captions, titles and slides are, on photographs and plain grounds."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np

from training.pictures import Floats, Picture
from training.text import decoys
from training.text.bank import Group
from training.text.grounds import Ground

WIDTH, HEIGHT = 256, 160
MARGIN = 6  # Around a block's ink, for its outline and shadow.


@dataclass(frozen=True)
class Line:
    left: float
    right: float
    middle: float  # Where its middle would meet the left edge of the picture.
    height: float
    slope: float = 0


@dataclass(frozen=True)
class View:
    """A part of a photograph."""

    ground: Ground
    turned: bool
    x: float
    y: float


@dataclass
class Scene:
    gray: Picture
    lines: list[Line]
    view_at: Callable[[float, float], View] | None  # What lies under a point, if that is a photograph.


class Composer:
    def __init__(self, bank: list[Group], grounds: list[Ground], seed: int) -> None:
        self.bank, self.grounds = bank, grounds
        self.random = Random(seed)
        self.hard: deque[View] = deque(maxlen=3000)  # Where the network has lately seen text that is not there.
        self.noise = np.random.default_rng(seed).standard_normal((2 * HEIGHT, 2 * WIDTH), np.float32)
        self.areas = np.cumsum([ground.gray.size**0.7 for ground in grounds]).tolist()

    def _between(self, low: float, high: float) -> float:
        return math.exp(self.random.uniform(math.log(low), math.log(high)))

    def _chance(self, share: float) -> bool:
        return self.random.random() < share

    def _view(self) -> View:
        if len(self.hard) > 200 and self._chance(0.3):
            return self.random.choice(self.hard)
        ground = self.random.choices(self.grounds, cum_weights=self.areas)[0]
        y, x = (self.random.uniform(0.15, 0.85) * length for length in ground.gray.shape)
        return View(ground, ground.may_have_text or self._chance(0.2), x, y)

    def _photograph(self, view: View) -> tuple[Floats, Callable[[float, float], View]]:
        # Half keep their pixels, or all sharp things would be text.
        step = 1 if self._chance(0.5) else self._between(0.55, 1.4)
        axes = step * np.array([[0.0, 1], [1, 0]] if view.turned else np.eye(2)) * (self.random.choice((-1, 1)), 1)
        at = np.array([self.random.uniform(0.2, 0.8) * WIDTH, self.random.uniform(0.2, 0.8) * HEIGHT])
        corner = np.round((view.x, view.y) - axes @ at)
        flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_NEAREST if step == 1 else cv2.INTER_LINEAR)
        matrix = np.column_stack([axes, corner])
        gray = cv2.warpAffine(view.ground.gray, matrix, (WIDTH, HEIGHT), flags=flags, borderMode=cv2.BORDER_REFLECT)
        curve = np.linspace(0, 1, 256, dtype=np.float32) ** self._between(0.6, 1.8) * self.random.uniform(190, 300)

        def view_at(x: float, y: float) -> View:
            return View(view.ground, view.turned, *(corner + axes @ (x, y)))

        return cv2.LUT(gray, curve.clip(0, 255)), view_at

    def _plain(self) -> Floats:
        level = self.random.choice((0, 255, 240, self.random.uniform(0, 255), self.random.uniform(0, 100)))
        spread = self.random.choice((0, 0, 15, 40))
        corners = np.array([[self.random.gauss(level, spread) for _ in range(2)] for _ in range(2)], np.float32)
        return np.asarray(cv2.resize(corners.clip(0, 255), (WIDTH, HEIGHT)))

    def _furnish(self, canvas: Floats) -> None:
        """Bars, panels, rules and rings."""
        for _ in range(self.random.choice((0, 0, 0, 1, 1, 3))):
            x, y, kind = self.random.randrange(WIDTH), self.random.randrange(HEIGHT), self.random.random()
            level, thickness = self.random.choice((0, 255, self.random.randrange(256))), self.random.randint(1, 3)
            reach = (round(self._between(10, 300)), round(self._between(2, 60)))
            if kind < 0.15:
                canvas[self.random.choice((np.s_[: y // 3], np.s_[-y // 3 :], np.s_[:, -x // 3 :]))] = 0
            elif kind < 0.7:
                filled = self.random.choice((-1, thickness))
                cv2.rectangle(canvas, (x - reach[0], y), (x + reach[0], y + reach[1]), level, filled)
            else:
                for ring in range(self.random.choice((1, 1, 4))):
                    cv2.circle(canvas, (x, y), reach[0] // 2 + ring * reach[1], level, thickness)

    def _rows(self, count: int, is_text: bool) -> tuple[list[Picture], float]:
        """The coverage of a block's rows at their final size, and a typical height."""
        height = self._between(7, 24) if self._chance(0.6) else self._between(12, 38)
        height = self._between(40, 140) if self._chance(0.04) else height
        if self._chance(0.05):  # As a paragraph looks in a shrunken picture.
            height, count = self._between(2, 6.5), 2 * count
        if is_text:
            group = self.random.choice(self.bank)
            while 1.7 * group[0].shape[0] < min(height, 56):
                group = self.random.choice(self.bank)
            # Rows that repeat, as a table's do, must not pass for decoys.
            sources = (self.random.sample(group, 1 if self._chance(0.2) else len(group)) * count)[:count]
        elif self._chance(0.3):
            sources = [decoys.toolbar(self.random) for _ in range(min(count, 2))]
        elif self._chance(0.6):
            sources = [self.random.choice((decoys.row, decoys.ornament))(self.random)] * count
        else:
            cut = self.random.choice((decoys.strip, decoys.strip, decoys.frieze))
            sources = [cut(self.random.choice(self.grounds).gray, self.random)]
        down = height / np.mean([source.shape[0] for source in sources])
        across = down * (self._between(0.6, 1.35) if self._chance(0.4) else 1)
        rows = []
        for source in sources[: max(1, int(HEIGHT / height / 1.2))]:
            part = source[:, : int(1.3 * WIDTH / across)]
            size = (max(2, round(part.shape[1] * across)), max(2, round(part.shape[0] * down)))
            rows.append(cv2.resize(part, size, interpolation=cv2.INTER_AREA if down < 0.7 else cv2.INTER_LINEAR))
        return rows, height

    def _block(self, count: int, is_text: bool) -> tuple[Picture, list[Line], float]:
        rows, height = self._rows(count, is_text)
        gap, align = max(1, round(height * self._between(0.08, 0.9))), self.random.choice((0, 0, 0.5, 0.5, 1))
        indent = round(height * self.random.uniform(0.8, 1.5)) if align == 0 and self._chance(0.2) else 0
        width = max(row.shape[1] for row in rows)
        ink = np.zeros((sum(row.shape[0] + gap for row in rows) - gap + 2 * MARGIN, indent + width + 2 * MARGIN), "u1")
        lines, y = [], MARGIN
        for row in rows:
            x = MARGIN + indent + round(align * (width - row.shape[1]))
            ink[y : y + row.shape[0], x : x + row.shape[1]] = row
            lines.append(Line(x, x + row.shape[1], y + row.shape[0] / 2, row.shape[0]))
            if indent:
                bullet = (MARGIN + round(height / 5), y + row.shape[0] // 2)
                cv2.circle(ink, bullet, round(height / 6), 255, -1, cv2.LINE_AA)
            y += row.shape[0] + gap
        if self._chance(0.1):
            slope = self.random.gauss(0, 0.05)
            rise = abs(slope) * ink.shape[1]
            shear = np.array([[1, 0, 0], [slope, 1, rise * (slope < 0)]])
            ink = cv2.warpAffine(ink, shear, (ink.shape[1], ink.shape[0] + math.ceil(rise)))
            lines = [replace(line, middle=line.middle + shear[1, 2], slope=slope) for line in lines]
        return ink, lines, height

    def _paint(self, ground: Floats, coverage: Picture, height: float) -> None:
        """In a style that a viewer could read on this ground."""

        def blend(level: float | Floats, alpha: Floats | float) -> None:
            ground[:] += (level - ground) * alpha

        ink = cv2.LUT(coverage, np.linspace(0, self.random.choice((1, 1, 1.3, 1.8)), 256, dtype=np.float32).clip(0, 1))
        light, style = self._chance(0.68), self.random.random()
        backing = self.random.choice((0, self.random.uniform(0, 90)))
        backing = backing if light else 255 - backing
        if style < 0.2:
            pad = self.random.randint(0, MARGIN - 1)
            panel = np.zeros_like(ink)
            panel[pad : ink.shape[0] - pad] = self.random.choice((1, self.random.uniform(0.4, 1)))
            blend(backing, panel)
        elif style < 0.42:
            width = min(2.5, max(0.5, height * self.random.uniform(0.02, 0.07)))
            blend(backing, np.minimum(cv2.GaussianBlur(ink, (0, 0), width) * self._between(1.5, 12), 1))
        elif style < 0.52:
            offset = min(MARGIN - 1, math.ceil(height * self.random.uniform(0.02, 0.1)))
            shadow = cv2.GaussianBlur(np.roll(ink, (offset, offset), (0, 1)), (0, 0), self._between(0.4, 2))
            blend(backing, shadow * self.random.uniform(0.6, 1))
        if 0.2 <= style < 0.42:
            level = 255 - backing if self._chance(0.6) else self.random.uniform(170, 255) - 170 * (not light)
        else:
            mean, deviation = (float(value[0, 0]) for value in cv2.meanStdDev(ground))
            least = max(60, 1.8 * deviation)
            light = (light and mean + least < 255) or (mean - least < 0 and mean < 128)
            extreme = 255 if light else 0
            nearest = min(255, mean + least) if light else max(0, mean - least)
            level = self.random.choice((extreme, self.random.uniform(nearest, extreme)))
        if self._chance(0.1):
            blend(level + np.linspace(-1, 1, len(ink), dtype=np.float32)[:, None] * self.random.gauss(0, 30), ink)
        else:
            blend(level, ink * (self.random.uniform(0.7, 1) if self._chance(0.1) else 1))

    def _degrade(self, canvas: Floats) -> Picture:
        kind = self.random.random()
        if kind < 0.3:
            canvas = cv2.GaussianBlur(canvas, (5, 5), self.random.uniform(0.4, 1.0))
        elif kind < 0.4:
            canvas = cv2.addWeighted(canvas, 1.6, cv2.blur(canvas, (3, 3)), -0.6, 0)
        if self._chance(0.15):
            y, x = self.random.randrange(HEIGHT), self.random.randrange(WIDTH)
            canvas = canvas + self.noise[y : y + HEIGHT, x : x + WIDTH] * self.random.uniform(1, 7)
        gain = self.random.uniform(0.6, 1) if self._chance(0.15) else 1
        gray = cv2.convertScaleAbs(np.maximum(canvas, 0), alpha=gain, beta=self.random.uniform(0, 200) * (1 - gain))
        if self._chance(0.45):
            quality = [cv2.IMWRITE_JPEG_QUALITY, self.random.randint(18, 80)]
            gray = cv2.imdecode(cv2.imencode(".jpg", gray, quality)[1], cv2.IMREAD_GRAYSCALE)
        return np.asarray(gray)

    def scene(self) -> Scene:
        view = self._view() if self._chance(0.86) else None
        canvas, view_at = self._photograph(view) if view else (self._plain(), None)
        self._furnish(canvas)
        lines, taken = [], np.zeros((HEIGHT, WIDTH), bool)
        for _ in range(self.random.choice((0, 2, 3, 3, 4, 5)) if view else 5):
            is_text = self._chance(0.8)
            ink, own, height = self._block(self.random.choice((1, 1, 1, 2, 2, 3) if view else (1, 2, 4, 7)), is_text)
            for _ in range(4):
                x = round(self.random.uniform(*sorted((-20, WIDTH + 20 - ink.shape[1]))))
                y = round(self.random.uniform(*sorted((-MARGIN - 2, HEIGHT + MARGIN + 2 - ink.shape[0]))))
                place = np.s_[max(y, 0) : max(y + ink.shape[0], 0), max(x, 0) : max(x + ink.shape[1], 0)]
                rows, columns = taken[place].shape
                if min(rows, columns) > MARGIN and not taken[place][MARGIN - 2 : 2 - MARGIN].any():
                    break
            else:
                continue
            self._paint(canvas[place], ink[max(-y, 0) :, max(-x, 0) :][:rows, :columns], height)
            # Blocks side by side must not pass for one line.
            taken[place[0], max(0, x - round(height)) : x + ink.shape[1] + round(height)] = True
            lines += [
                replace(line, left=line.left + x, right=line.right + x, middle=line.middle + y - line.slope * x)
                for line in own
                if is_text
            ]
        return Scene(self._degrade(canvas), lines, view_at)
