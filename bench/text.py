"""Measures `fovea predict --analyses text` on rendered lines, in fonts and on photographs that training never saw."""

import argparse
import json
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from common import data_folder, fovea
from text_pages import LAYOUTS, SMALLEST, Box, Line, Page

from training.text import fonts

PAGES = 500
MIN_OVERLAP = 0.5
# Some families for other scripts have borrowed their Latin letters from one that is trained on.
EUROPEAN = ("fonts-inter", "fonts-paratype", "fonts-cabin", "fonts-vollkorn", "fonts-comfortaa", "fonts-kaushanscript")


@dataclass
class Known:
    file: Path
    layout: str
    height: int
    lines: list[Line]


def render(split: str, folder: Path) -> list[Known]:
    random = np.random.default_rng(1)
    photographs = sorted(data_folder().glob(f"images/{split}/*/images/*.jpg"))
    if split == "train":
        from training.pictures import is_held_out  # It needs PyTorch.

        photographs = [path for path in photographs if is_held_out(path)]
    packages = fonts.HELD_OUT if split == "val" else fonts.TRAINING
    scripts = ["Latin"] * 3 + [script for script in fonts.SCRIPTS if fonts.families(script, packages)]
    pages = []
    for index in range(PAGES):
        script, layout = scripts[index // len(LAYOUTS) % len(scripts)], LAYOUTS[index % len(LAYOUTS)]
        own = EUROPEAN if split == "val" and script in ("Latin", "Cyrillic", "Greek") else packages
        page = Page(photographs[index * len(photographs) // PAGES], script, own, random)
        layout(page)
        pages.append(Known(folder / f"{index:03}.jpg", layout.__name__, page.height, page.lines))
        page.image.save(pages[-1].file, quality=int(random.integers(35, 90)))
    return pages


def area(box: Box) -> float:
    return max(0, box[2] - box[0]) * max(0, box[3] - box[1])


def overlap(a: Box, b: Box) -> float:
    """The intersection over the union."""
    shared = area((max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])))
    return shared / (area(a) + area(b) - shared)


def report(pages: list[Known], results: Path) -> None:
    found, right = defaultdict[str, list[bool]](list), defaultdict[str, list[bool]](list)
    for page in pages:
        answer = json.loads((results / f"{page.file.stem}.jsonl").read_text())["text"]
        boxes = [(line["x"], line["y"], line["x"] + line["w"], line["y"] + line["h"]) for line in answer]
        groups = ("all", f"layout {page.layout}", f"script {page.lines[0].script}")
        # Lines do not overlap, so at this threshold a box can match only one.
        matched = [any(overlap(line.box, box) > MIN_OVERLAP for box in boxes) for line in page.lines]
        for group in groups:
            right[group] += [index < sum(matched) for index in range(len(boxes))]
        for line, is_found in zip(page.lines, matched, strict=True):
            share = (line.box[3] - line.box[1]) / page.height
            if share > SMALLEST:
                size = "1/40 to 1/30" if share < 1 / 30 else "1/30 to 1/10" if share < 1 / 10 else "over 1/10"
                for group in (*groups, f"height {size}"):
                    found[group].append(is_found)
    print("group,lines,recall,precision")
    for group, lines in sorted(found.items()):
        print(f"{group},{len(lines)},{np.mean(lines):.3f},{f'{np.mean(right[group]):.3f}' if right[group] else ''}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--split",
        choices=("val", "train"),
        default="val",
        help="train is for choosing settings: training's fonts, on the photographs that it holds out",
    )
    split = parser.parse_args().split
    with tempfile.TemporaryDirectory() as pictures, tempfile.TemporaryDirectory() as results:
        pages = render(split, Path(pictures))
        fovea("predict", pictures, "--analyses", "text", "--write", "jsonl", "--out", results)
        report(pages, Path(results))


if __name__ == "__main__":
    main()
