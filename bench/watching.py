"""How well a steered head keeps faces, people's gaze and balls near its view's centre, beside one that stands still.

FOVEA_DATA=... python3 bench/watching.py [train|val] [SPAN]
"""

import math
import statistics
import sys
import tempfile
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

from common import data_folder, fovea, rows_of, run

VIEW = (256, 192)
Places = dict[int, list[tuple[float, float]]]


def places_in(table: str) -> Places:
    places: Places = defaultdict(list)
    for row in rows_of(table):
        x, y, w, h = (float(row.get(column, 0)) for column in "xywh")
        places[int(row["frame"])].append((x + w / 2, y + h / 2))
    return places


def watch(clip: Path, labels: Path, span: float, scratch: str) -> dict[str, float]:
    """Distances are medians, in pixels of the view."""
    size = run("ffprobe", "-select_streams", "v", "-show_entries", "stream=width,height", "-of", "csv=p=0", clip)
    width, height = (int(side) for side in size.split(",")[:2])
    to_view = span * min(VIEW[0] / width, VIEW[1] / height)
    flags = ["--state", scratch, "--threads", "1"]
    table = fovea("saccade", "watch", clip, "--span", str(span), "--out", scratch, *flags)
    rows = rows_of(table)
    labelled = places_in(labels.read_text())
    faces = places_in(fovea("faces", clip, *flags))

    figures = {}
    for head, aims in ("steered", rows), ("still", rows[:1] * len(rows)):
        centres = [(float(aim["x"]), float(aim["y"])) for aim in aims]
        figures[f"to the labels, {head}"] = to_view * statistics.median(
            math.dist(centres[frame], place) for frame, places in labelled.items() for place in places
        )
        if len(faces) > len(rows) / 2:
            figures[f"to the nearest face, {head}"] = to_view * statistics.median(
                min(math.dist(centres[frame], place) for place in places) for frame, places in faces.items()
            )
    seconds = float(rows[-1]["t"])
    figures["moves a second"] = sum(row["move_pan"] != "" for row in rows) / seconds
    figures["changes of reason a second"] = sum(a["reason"] != b["reason"] for a, b in pairwise(rows)) / seconds
    figures["cuts"] = sum(row["cut"] == "1" for row in rows)
    return figures


def main(split: str = "val", span: str = "1.5") -> None:
    data = data_folder()
    sets = {folder.name: (folder, ".gaze.csv") for folder in sorted((data / "video" / split).iterdir())}
    sets["balls"] = (data / "balls" / split / "clips", ".ball.csv")
    with tempfile.TemporaryDirectory() as scratch:
        for name, (folder, suffix) in sets.items():
            figures = defaultdict(list)
            for clip in sorted(folder.glob("*.mp4")):
                for figure, value in watch(clip, clip.with_suffix(suffix), float(span), scratch).items():
                    figures[figure].append(value)
            for figure, values in sorted(figures.items()):
                print(f"{name}: {figure}: {statistics.fmean(values):.2f}, the mean of {len(values)} clips", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
