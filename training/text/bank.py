"""Lines that are shaped and rendered once, since that takes far longer than scaling and pasting them."""

import pickle

import numpy as np
from PIL import Image, ImageDraw, ImageFont, features

from training import places
from training.pictures import Picture
from training.text import fonts

GROUPS = 2600
LINES_IN_GROUP = 4
# Small sizes are hinted, as on a screen.
SIZES = (13, 18, 40, 40, 40, 56)

Group = list[Picture]  # The coverage of lines in one font and size, each cut to its ink.


def _render(text: str, font: ImageFont.FreeTypeFont) -> Picture:
    left, top, right, bottom = map(int, font.getbbox(text))
    image = Image.new("L", (right - left + 2, bottom - top + 2))
    ImageDraw.Draw(image).text((1 - left, 1 - top), text, 255, font)
    return np.array(image.crop(image.getbbox()))


def _group(random: np.random.Generator) -> Group:
    script = str(random.choice(list(fonts.SCRIPTS), p=[script.share for script in fonts.SCRIPTS.values()]))
    font = fonts.choose_font(script, fonts.TRAINING, random)
    sized, style = font.at(int(random.choice(SIZES))), random.random()
    group = []
    for _ in range(LINES_IN_GROUP):
        text = fonts.phrase(script, font, int(np.exp(random.uniform(0.7, 3.5))), random)
        cased = text.upper() if style < 0.33 else text.title() if style < 0.5 else text
        if style < 0.04 and script in ("Latin", "Cyrillic", "Chinese"):
            cased = " ".join(cased.split()[0])  # A title with spaced letters.
        group.append(_render(cased if font.characters.issuperset(cased) else text, sized))
    return group


def load() -> list[Group]:
    path = places.work("text/bank.pickle")
    if not path.exists():
        if not features.check("raqm"):
            raise SystemExit("Pillow cannot shape text. Install libfribidi0.")
        random = np.random.default_rng(1)
        path.write_bytes(pickle.dumps([_group(random) for _ in range(GROUPS)]))
    groups: list[Group] = pickle.loads(path.read_bytes())
    return groups
