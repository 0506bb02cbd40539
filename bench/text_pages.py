"""Pictures with known lines of text, laid out as editors do. Of training's code, only the fonts and words are used."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from PIL import Image, ImageDraw, ImageOps, ImageStat
from PIL.ImageFont import FreeTypeFont

from training.text import fonts

T = TypeVar("T")
Colour = tuple[int, int, int]
Range = tuple[float, float]
Box = tuple[float, float, float, float]  # Left, top, right and bottom.

SIZES = ((640, 360), (640, 360), (1280, 720), (1280, 720), (1920, 1080), (1024, 768), (720, 1280))
LIGHT = ((255, 255, 255), (255, 255, 255), (255, 235, 0), (120, 230, 255), (255, 190, 200), (220, 220, 220))
DARK = ((0, 0, 0), (0, 0, 0), (20, 40, 130), (170, 10, 10), (60, 60, 60), (0, 90, 40))
SMALLEST = 1 / 40


@dataclass(frozen=True)
class Line:
    box: Box
    script: str


class Page:
    def __init__(self, photograph: Path, script: str, packages: tuple[str, ...], random: np.random.Generator) -> None:
        self.script, self.random = script, random
        self.font = fonts.choose_font(script, packages, random)
        self.image = ImageOps.fit(Image.open(photograph).convert("RGB"), self._one_of(SIZES))
        self.width, self.height = self.image.size
        self.draw = ImageDraw.Draw(self.image, "RGBA")
        self.lines: list[Line] = []

    def _one_of(self, choices: tuple[T, ...]) -> T:
        return choices[self.random.integers(len(choices))]

    def _write(
        self, x: float, y: float, heights: Range, room: float, centred: bool = False, look: str = "plain"
    ) -> float:
        """One line below `y`, with its left end or its middle at `x`. All are shares of the picture. Gives its foot."""
        height = self.height * np.exp(self.random.uniform(*np.log(heights)))
        text = fonts.phrase(self.script, self.font, int(self.random.integers(4, 45)), self.random)
        if self.random.random() < 0.2 and self.font.characters.issuperset(text.upper()):
            text = text.upper()
        while True:
            _, top, _, bottom = self.font.at(100).getbbox(text)
            font = self.font.at(100 * height / (bottom - top))
            mask, offset = font.getmask2(text, "L")
            left, top, right, bottom = mask.getbbox()
            if right - left <= room * self.width:
                break
            shorter = text[: len(text) * 3 // 4].strip()
            text, height = (shorter, height) if len(shorter) >= 4 else (text, 0.9 * height)
        x, y = round(x * self.width - (right - left) / 2 * centred), round(y * self.height)
        box = (x, y, x + right - left, y + bottom - top)
        if box[3] > self.height:
            return 1
        self._paint(text, font, (x - left - offset[0], y - top - offset[1]), box, look)
        self.lines.append(Line(box, self.script))
        return float(box[3] / self.height)

    def _paint(self, text: str, font: FreeTypeFont, origin: tuple[float, float], box: Box, look: str) -> None:
        rim = max(1, round((box[3] - box[1]) / 16))
        if look == "panel":
            panel = (box[0] - 4 * rim, box[1] - 2 * rim, box[2] + 4 * rim, box[3] + 2 * rim)
            self.draw.rectangle(panel, (0, 0, 0, int(self.random.integers(130, 256))))
        elif look == "shadow":
            self.draw.text((origin[0] + rim, origin[1] + rim), text, (0, 0, 0), font)
        on_light = look == "plain" and ImageStat.Stat(self.image.crop(box).convert("L")).mean[0] > 135
        colour = self._one_of(DARK if on_light else LIGHT)
        self.draw.text(origin, text, colour, font, stroke_width=rim * (look == "outline"), stroke_fill=(0, 0, 0))

    def _fill(self, shares: Box, colour: Colour, alpha: int = 255) -> None:
        self.draw.rectangle(
            [share * side for share, side in zip(shares, 2 * self.image.size, strict=True)], (*colour, alpha)
        )

    def _sizes(self, low: float, high: float) -> Range:
        """The narrow range of heights that one block's lines have."""
        height = float(np.exp(self.random.uniform(np.log(low), np.log(high))))
        return height, 1.12 * height

    def subtitles(self) -> None:
        y, sizes = self.random.uniform(0.7, 0.8), self._sizes(SMALLEST, 0.07)
        look = self._one_of(("outline", "outline", "panel", "shadow", "plain"))
        for _ in range(2):
            y = self._write(0.5, y, sizes, 0.9, centred=True, look=look) + 0.3 * sizes[0]

    def lower_third(self) -> None:
        self._fill((0.04, 0.72, 0.9, 0.89), self._one_of(LIGHT + DARK), int(self.random.integers(190, 256)))
        self._write(0.06, self._write(0.06, 0.735, (0.045, 0.075), 0.8) + 0.015, (SMALLEST, 0.045), 0.8)
        self._fill((0, 0.92, 1, 0.98), self._one_of(LIGHT + DARK))
        self._write(0.01, 0.93, (SMALLEST, 0.04), 0.98)

    def title(self) -> None:
        look = self._one_of(("outline", "shadow", "plain"))
        y = self._write(0.5, self.random.uniform(0.05, 0.45), (0.08, 0.35), 0.92, centred=True, look=look)
        self._write(0.5, y + 0.04, (0.035, 0.08), 0.8, centred=True, look=look)

    def slide(self) -> None:
        colours = self._one_of((LIGHT, DARK))
        shades = Image.linear_gradient("L").resize(self.image.size)
        inset = self.image.resize((self.width // 3, self.height // 3))
        self.image.paste(ImageOps.colorize(shades, colours[0], self._one_of(colours)))
        top, sizes = self._write(0.06, 0.06, (0.05, 0.1), 0.88) + 0.06, self._sizes(SMALLEST, 0.05)
        columns = self._one_of(((0.08,), (0.08, 0.56)))
        if len(columns) == 1:
            self.image.paste(inset, (round(0.63 * self.width), round(0.4 * self.height)))
        for x in columns:
            y, gap = top, self.random.uniform(0.2, 0.9) * sizes[0]
            for _ in range(self.random.integers(3, 7)):
                if self.random.random() < 0.5:
                    bullet = (x * self.width - 0.8 * sizes[0] * self.height, (y + sizes[0] / 2) * self.height)
                    self.draw.circle(bullet, sizes[0] * self.height / 7, (128, 128, 128))
                y = self._write(x, y, sizes, 0.38 if len(columns) == 2 else 0.52) + gap

    def labels(self) -> None:
        """As in a game, or on a map."""
        for row in self.random.choice(8, 3, replace=False):
            look = self._one_of(("outline", "panel", "shadow", "plain"))
            self._write(self.random.uniform(0.01, 0.7), 0.02 + row / 8, (SMALLEST, 0.06), 0.28, look=look)


LAYOUTS = (Page.subtitles, Page.lower_third, Page.title, Page.slide, Page.labels)
