"""How much of people's gaze a 9:16 video shows, and whether it shows who talks.

FOVEA_DATA=... python bench/reframe_video.py [--split val] [--peer FOLDER]
"""

import argparse
import json
import tempfile
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from common import data_folder, fovea, rows_of
from panes import Floats, Panes, plan, read_panes, windows, within

LEAST_ZOOM = 0.8
WHOLE = 0.98


def crop(clip: Path, *flags: str) -> Panes:
    rows = rows_of(fovea("crop", clip, "--aspect", "9:16", *flags))
    return windows(np.array([[float(row[name]) for name in "xywh"] for row in rows]))


def full_windows(lefts: Floats, picture: tuple[int, int]) -> Panes:
    return windows(np.array([[left, 0, picture[1] * 9 / 16, picture[1]] for left in lefts]))


def placed_by_others(gaze: Floats, frames: int, picture: tuple[int, int]) -> float:
    """Half of the viewers place a window on each frame and the others judge it, and then they change roles."""
    width, shown = round(picture[1] * 9 / 16), []
    for half in (0, 1):
        placing, judging = gaze[gaze[:, 1] % 2 == half], gaze[gaze[:, 1] % 2 != half]
        counts = np.histogram2d(placing[:, 0], placing[:, 2], (np.arange(frames + 1), np.arange(picture[0] + 1)))[0]
        running = np.pad(cv2.GaussianBlur(counts, (0, 1), picture[0] / 64).cumsum(1), ((0, 0), (1, 0)))
        held = running[:, width:] - running[:, :-width]
        lefts = (held - 1e-5 * np.abs(np.arange(held.shape[1]) - held.shape[1] / 2)).argmax(1)
        shown.append(full_windows(lefts, picture).gaze_shown(judging[:, 0].astype(int), judging[:, 2:]))
    return float(np.mean(shown))


def methods(clip: Path, scratch: Path) -> tuple[dict[str, Panes], dict[str, float], tuple[int, int]]:
    """Each method's panes, its cuts and changes of layout in 3 seconds, and the picture's size."""
    panes, cuts = {}, {}
    for name, layouts in (("reframe", "window,stack,fit"), ("reframe --layouts window", "window")):
        plan(scratch / name, clip, "--layouts", layouts)
        made = json.loads((scratch / name / f"{clip.stem}.9x16.plan.json").read_text())
        picture = made["source"]["size"]["width"], made["source"]["size"]["height"]
        panes[name] = read_panes(scratch / name / f"{clip.stem}.9x16.panes.csv", picture)
        cuts[name] = 3 * (len(made["segments"]) - 1 - made["segments"][-1]["shot"]) / made["source"]["seconds"]
    panes |= {"crop": crop(clip), "crop --live": crop(clip, "--live")}
    middle = (picture[0] - picture[1] * 9 / 16) / 2
    panes["fixed at the centre"] = full_windows(np.full(made["source"]["frames"], middle), picture)
    return panes, cuts, picture


def print_table(columns: list[str], figures: dict[str, list[list[float]]]) -> None:
    print("| |", " | ".join(columns), "|\n|" + "---|" * (len(columns) + 1))
    for name, rows in figures.items():
        print(f"| {name} |", " | ".join(f"{value:.3g}" for value in np.mean(rows, 0)), "|")


def gaze_table(split: str, peer: Path | None, scratch: Path) -> None:
    figures = defaultdict(list)
    for clip in sorted((data_folder() / "video" / split).glob("*/*.mp4")):
        panes, cuts, picture = methods(clip, scratch / clip.stem)
        if peer:
            panes[peer.name] = read_panes(peer / f"{clip.stem}.9x16.panes.csv", picture)
        frames = min(len(one.sources) for one in panes.values())
        gaze = np.loadtxt(clip.with_suffix(".gaze.csv"), delimiter=",", skiprows=1)
        gaze = gaze[gaze[:, 0] < frames]
        for name, shown in panes.items():
            figures[name].append([100 * shown.gaze_shown(gaze[:, 0].astype(int), gaze[:, 2:]), cuts.get(name, np.nan)])
        figures["other viewers' best window"].append([100 * placed_by_others(gaze, frames, picture), np.nan])
        print(clip.stem, *(f"{rows[-1][0]:.0f}" for rows in figures.values()), flush=True)
    print_table(["gaze shown, %", "cuts in 3 s"], figures)


def talk_table(split: str, scratch: Path) -> None:
    figures = defaultdict(list)
    for clip in sorted((data_folder() / "talk" / split / "find").glob("*.mp4")):
        panes, cuts, picture = methods(clip, scratch / clip.stem)
        faces = np.loadtxt(clip.with_suffix(".talk.csv"), delimiter=",", skiprows=1)
        faces = faces[faces[:, 0] < len(panes["crop"].sources)]
        frames, talks = faces[:, 0].astype(int), faces[:, 6] > 0
        for name, shown in panes.items():
            shares = shown.shares(frames, within(faces[:, 2:6], picture))
            seen = ((shares >= WHOLE) & (shown.zooms[frames] >= LEAST_ZOOM)).any(1)
            sliced = ((shares > 0.1) & (shares < 0.9)).any(1)
            figures[name].append([
                100 * len(set(frames[seen & talks])) / len(set(frames[talks])),
                100 * len(set(frames[sliced])) / len(shown.sources),
                cuts.get(name, np.nan),
            ])  # fmt: skip
        print(clip.stem, *(f"{rows[-1][0]:.0f}/{rows[-1][1]:.1f}" for rows in figures.values()), flush=True)
    print_table(["talker shown, %", "frames with a sliced face, %", "cuts in 3 s"], figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", default="val")
    parser.add_argument("--peer", type=Path, help="a folder of panes files, as bench/autoflip_peer.py writes")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        gaze_table(arguments.split, arguments.peer, Path(scratch) / "gaze")
        talk_table(arguments.split, Path(scratch) / "talk")


if __name__ == "__main__":
    main()
