"""Debian's fonts, and words in each script from GTK's translations. The packages are unpacked, not installed."""

import functools
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from fontTools.ttLib import TTFont
from PIL import ImageFont

from training import places

# fmt: off
TRAINING = (
    "fonts-noto-core", "fonts-noto-cjk", "fonts-dejavu-core", "fonts-liberation2", "fonts-roboto-unhinted",
    "fonts-lato", "fonts-open-sans", "fonts-comic-neue", "fonts-league-spartan", "fonts-ebgaramond",
    "fonts-dancingscript", "fonts-lobster", "fonts-quicksand", "fonts-firacode", "fonts-bebas-neue", "fonts-play",
    "fonts-jura", "fonts-humor-sans", "fonts-lemonada", "fonts-tlwg-garuda-ttf", "fonts-tlwg-purisa-ttf",
    "fonts-tlwg-kinnari-ttf", "fonts-arphic-ukai", "fonts-motoya-l-maruberi", "fonts-sil-ezra",
)
# Families that only the benchmark uses.
HELD_OUT = (
    "fonts-inter", "fonts-paratype", "fonts-cabin", "fonts-vollkorn", "fonts-comfortaa", "fonts-kaushanscript",
    "fonts-hosny-amiri", "fonts-sil-scheherazade", "fonts-lohit-deva", "fonts-lohit-beng-bengali", "fonts-lohit-taml",
    "fonts-tlwg-loma-ttf", "culmus", "fonts-wqy-microhei", "fonts-ipaexfont-gothic", "fonts-nanum",
    "fonts-smc-manjari", "fonts-sil-abyssinica",
)
# fmt: on
ICONS = ("fonts-material-design-icons-iconfont", "fonts-font-awesome")
TRANSLATIONS = "libgtk-3-common"
HAIRLINES = re.compile("thin|hair|extralight|initials|math|symbols", re.IGNORECASE)


@dataclass(frozen=True)
class Script:
    languages: tuple[str, ...]
    letters: str  # As in a regular expression's brackets.
    share: float  # Of the training lines.
    spaced: bool = True  # Whether spaces part its words.


SCRIPTS = {
    "Latin": Script(("en_GB", "de", "es", "fr", "id", "pl", "tr"), "A-Za-z\u00c0-\u017e", 0.44),
    "Cyrillic": Script(("ru", "uk"), "\u0410-\u0457", 0.07),
    "Greek": Script(("el",), "\u0386-\u03ce", 0.02),
    "Arabic": Script(("ar", "fa"), "\u0621-\u064a\u067e-\u06cc", 0.1),
    "Hebrew": Script(("he",), "\u05d0-\u05ea", 0.04),
    "Devanagari": Script(("hi", "mr"), "\u0901-\u094d", 0.05),
    "Bengali": Script(("bn",), "\u0981-\u09cd", 0.02),
    "Tamil": Script(("ta",), "\u0b82-\u0bcd", 0.02),
    "Telugu": Script(("te",), "\u0c01-\u0c4d", 0.02),
    "Thai": Script(("th",), "\u0e01-\u0e4c", 0.05, spaced=False),
    "Chinese": Script(("zh_CN", "zh_TW"), "\u4e00-\u9fff", 0.07, spaced=False),
    "Japanese": Script(("ja",), "\u3041-\u30fc\u4e00-\u9fff", 0.05, spaced=False),
    "Korean": Script(("ko",), "\uac00-\ud7a3", 0.05),
    "Malayalam": Script(("ml",), "\u0d02-\u0d4d", 0),
    "Ethiopic": Script(("am",), "\u1200-\u135a", 0),
}


def unpacked(*packages: str) -> list[Path]:
    """The folder of each."""
    folders = [places.work(f"text/packages/{package}") for package in packages]
    if missing := [folder for folder in folders if not folder.exists()]:
        with tempfile.TemporaryDirectory(dir=missing[0].parent) as scratch:
            subprocess.run(["apt-get", "-qq", "download", *(each.name for each in missing)], cwd=scratch, check=True)
            for folder in missing:
                archive = next(Path(scratch).glob(f"{folder.name}_*.deb"))
                subprocess.run(["dpkg", "-x", archive, "files"], cwd=scratch, check=True)
                Path(scratch, "files").rename(folder)
    return folders


@functools.cache
def words(script: str) -> list[str]:
    """In the order of their sentences."""
    found = []
    for language in SCRIPTS[script].languages:
        for catalogue in sorted(unpacked(TRANSLATIONS)[0].glob(f"usr/share/locale/{language}/*/*.mo")):
            found += re.findall(f"[{SCRIPTS[script].letters}]{{2,14}}", catalogue.read_text("utf-8", "ignore"))
    return found


@dataclass(frozen=True)
class Font:
    path: Path
    characters: frozenset[str]

    def at(self, size: float) -> ImageFont.FreeTypeFont:
        return ImageFont.truetype(self.path, size, layout_engine=ImageFont.Layout.RAQM)


@functools.cache
def _fonts_in(folder: Path) -> list[Font]:
    paths = sorted(folder.glob("usr/share/fonts/**/*.[ot]t[fc]"))
    return [
        Font(path, frozenset(map(chr, TTFont(path, fontNumber=0, lazy=True).getBestCmap() or ())))
        for path in paths
        if not path.is_symlink() and not HAIRLINES.search(path.name)
    ]


def icon_fonts() -> list[Font]:
    return [_fonts_in(folder)[0] for folder in unpacked(*ICONS)]


@functools.cache
def families(script: str, packages: tuple[str, ...]) -> list[list[Font]]:
    """Of each package, the fonts that can write nearly all of the script's words."""
    sample = words(script)[:: len(words(script)) // 300 + 1]
    able = (
        [font for font in _fonts_in(folder) if np.mean([font.characters.issuperset(word) for word in sample]) > 0.9]
        for folder in unpacked(*packages)
    )
    return [fonts for fonts in able if fonts]


def choose_font(script: str, packages: tuple[str, ...], random: np.random.Generator) -> Font:
    choices = families(script, packages)
    family = choices[random.integers(len(choices))]
    return family[random.integers(len(family))]


def phrase(script: str, font: Font, letters: int, random: np.random.Generator) -> str:
    """Whole words that the font can write, of about so many letters, now and then with numbers and punctuation."""
    known, chosen = words(script), list[str]()
    at = int(random.integers(len(known)))
    while sum(map(len, chosen)) < letters:
        at = (at + 1) % len(known)
        word, kind = known[at] if SCRIPTS[script].spaced else known[at][: max(2, letters)], random.random()
        if kind < 0.06:
            a, b = random.integers(100, size=2)
            word = str(random.choice([f"{a}:{b:02}", f"{a}{b}", f"{a}.{b}%", f"{a} - {b}", f"${a},{b}0", f"({a})"]))
        elif kind < 0.14:
            word += random.choice(list(",,..!?:"))
        if font.characters.issuperset(word):
            chosen.append(word)
    return (" " if SCRIPTS[script].spaced else "").join(chosen)
