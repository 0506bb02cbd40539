"""Whether slides, titles and captions stay whole at 9:16. They are drawn at random over the clips of a split.

FOVEA_DATA=... python bench/reframe_text.py [train|val] [FOLDER_TO_KEEP]
"""

import random
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from common import data_folder, run
from panes import plan, read_panes
from PIL import Image, ImageDraw, ImageFont

SIZE = WIDTH, HEIGHT = 960, 540
RATE, FRAMES = 15, 75
CLIPS_OF_A_KIND = 8
FONTS = sorted(Path("/usr/share/fonts/truetype/dejavu").glob("DejaVuS*.ttf"))
SENTENCE = "we never thought that the long way home would take all of summer but results in every region grew"
WORDS = SENTENCE.split()


@dataclass
class Overlay:
    """Text that is shown from frame `first` until before frame `end`."""

    first: int
    end: int
    ground: str | None = None
    boxes: list[list[float]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.image = Image.new("RGBA", SIZE, self.ground or (0, 0, 0, 0))

    def write(
        self, place: tuple[float, float], anchor: str, width: float, font: ImageFont.FreeTypeFont, look: str
    ) -> None:
        """A line of about this width. `place` and `width` are shares of the picture."""
        text = random.choice(WORDS).capitalize()
        while font.getlength(longer := f"{text} {random.choice(WORDS)}") < width * WIDTH:
            text = longer
        draw, at = ImageDraw.Draw(self.image), (place[0] * WIDTH, place[1] * HEIGHT)
        left, top, right, bottom = draw.textbbox(at, text, font, anchor)
        if look == "boxed":
            draw.rectangle((left - 8, top - 5, right + 8, bottom + 5), (0, 0, 0, 200))
        ink = {"dark": "black", "yellow": "yellow"}.get(look, "white")
        draw.text(at, text, ink, font, anchor, stroke_width=2 * (look in ("outlined", "yellow")), stroke_fill="black")
        self.boxes.append([left, top, right - left, bottom - top])


def font_of(least: int, most: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(random.choice(FONTS), random.randint(least, most))


def slide() -> list[Overlay]:
    ground, look = random.choice([("white", "dark"), ("#102040", "plain"), ("#f4ecd8", "dark"), ("black", "plain")])
    page, body = Overlay(0, FRAMES, ground), font_of(20, 32)
    page.write(*random.choice([((0.5, 0.12), "mm"), ((0.07, 0.12), "lm")]), 0.7, font_of(36, 52), look)
    for row in range(random.randint(0, 6)):
        page.write((0.1, 0.3 + 0.11 * row), "lm", random.uniform(0.35, 0.85), body, look)
    return [page]


def title() -> list[Overlay]:
    words, font = Overlay(random.choice([0, 25]), random.choice([50, FRAMES])), font_of(36, 72)
    x, anchor = random.choice([(0.5, "mm"), (0.5, "mm"), (0.06, "lm"), (0.94, "rm")])
    y, look = random.uniform(0.15, 0.6), random.choice(["outlined", "boxed", "yellow", "plain"])
    for row in range(random.randint(1, 2)):
        words.write((x, y + row * 1.4 * font.size / HEIGHT), anchor, random.uniform(0.45, 0.88), font, look)
    return [words]


def captions() -> list[Overlay]:
    font, look = font_of(20, 34), random.choice(["outlined", "boxed", "yellow"])
    x, y, anchor = random.choice([(0.5, 0.92, "mm"), (0.5, 0.86, "mm"), (0.5, 0.13, "mm"), (0.06, 0.85, "lm")])
    cues = [Overlay(first, first + random.choice([19, 23])) for first in (5, 28, 51)]
    for cue in cues:
        for row in range(random.randint(1, 2)):
            cue.write((x, y - row * 1.3 * font.size / HEIGHT), anchor, random.uniform(0.3, 0.85), font, look)
    return cues


def make_clip(ground: Path, overlays: list[Overlay], clip: Path) -> None:
    inputs: list[str | Path] = ["-stream_loop", "-1", "-i", ground]
    graph = f"fps={RATE},scale={WIDTH}:{HEIGHT},setsar=1"
    for number, overlay in enumerate(overlays, 1):
        overlay.image.save(picture := clip.with_suffix(f".{number}.png"))
        inputs += ["-i", picture]
        graph += f"[v{number}];[v{number}][{number}]overlay=enable='between(n,{overlay.first},{overlay.end - 1})'"
    run("ffmpeg", "-y", *inputs, "-filter_complex", graph, "-frames:v", str(FRAMES), "-preset", "ultrafast", clip)


def measure(split: str, folder: Path) -> None:
    random.seed(split)
    grounds = sorted((data_folder() / "video" / split).glob("*/*.mp4"))
    verdicts = defaultdict(list)
    for kind in (slide, title, captions):
        for number in range(CLIPS_OF_A_KIND):
            overlays, clip = kind(), folder / f"{kind.__name__}{number}.mp4"
            make_clip(random.choice(grounds), overlays, clip)
            plan(folder, clip)
            panes = read_panes(clip.with_suffix(".9x16.panes.csv"), SIZE)
            for overlay in overlays:
                for frame in range(overlay.first, overlay.end):
                    shares = panes.shares(np.full(len(overlay.boxes), frame), np.array(overlay.boxes))
                    unsliced = ((shares < 0.01) | (shares > 0.99)).all()
                    verdicts[f"{kind.__name__}: unsliced"].append(unsliced)
                    verdicts[f"{kind.__name__}: whole"].append(unsliced and (shares.max(1) > 0.99).all())
    for name, frames in verdicts.items():
        print(f"{name} in {np.mean(frames):.1%} of {len(frames)} frames")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(sys.argv[1] if len(sys.argv) > 1 else "val", Path(sys.argv[2] if len(sys.argv) > 2 else scratch))
