"""How well a head that Predict steers keeps people's gaze and balls in view, beside one that stands still.

FOVEA_DATA=... python3 bench/watching.py [train|val] [flags of `fovea saccade watch`]
"""

import csv
import io
import math
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

FOVEA = Path(__file__).resolve().parent.parent / "build/release/bin/fovea"
VIEW = (256, 192)
SPAN = 2
Figures = dict[str, float]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def watch(clip: Path, labels: Path, flags: list[str], scratch: str) -> Figures:
    size = output_of("ffprobe", "-select_streams", "v", "-show_entries", "stream=width,height", "-of", "csv=p=0", clip)
    width, height = (int(side) for side in size.split(",")[:2])
    to_view = SPAN * min(VIEW[0] / width, VIEW[1] / height)
    table = output_of(FOVEA, "saccade", "watch", clip, "--out", scratch, "--state", scratch, "--threads", "1", *flags)
    rows = list(csv.DictReader(io.StringIO(table)))
    places = defaultdict(list)
    for label in csv.DictReader(io.StringIO(labels.read_text())):
        places[int(label["frame"])].append((float(label["x"]), float(label["y"])))

    figures = {}
    for head, aims in ("steered", rows), ("still", rows[:1] * len(rows)):
        offsets = [
            ((x - float(aim["x"])) * to_view, (y - float(aim["y"])) * to_view)
            for frame, aim in enumerate(aims)
            for x, y in places[frame]
        ]
        figures[f"{head}: median px from centre"] = statistics.median(math.hypot(*offset) for offset in offsets)
        figures[f"{head}: % in view"] = 100 * statistics.fmean(
            abs(x) < VIEW[0] / 2 and abs(y) < VIEW[1] / 2 for x, y in offsets
        )
    seconds = float(rows[-1]["t"])
    figures["moves a second"] = sum(row["move_pan"] != "" for row in rows) / seconds
    figures["changes of reason a second"] = sum(a["reason"] != b["reason"] for a, b in pairwise(rows)) / seconds
    figures["% of frames on a ball"] = 100 * statistics.fmean(row["reason"] == "ball" for row in rows)
    figures["cuts"] = sum(row["cut"] == "1" for row in rows)
    return figures


def main(split: str = "val", *flags: str) -> None:
    data = Path(os.environ["FOVEA_DATA"])
    sets = {folder.name: (folder, ".gaze.csv") for folder in sorted((data / "video" / split).iterdir())}
    sets["balls"] = (data / "balls" / split / "clips", ".ball.csv")
    with tempfile.TemporaryDirectory() as scratch:
        for name, (folder, suffix) in sets.items():
            clips = [watch(clip, clip.with_suffix(suffix), list(flags), scratch) for clip in sorted(folder.glob("*.mp4"))]
            print(f"{name}, the mean of {len(clips)} clips")
            for figure in clips[0]:
                print(f"  {figure}: {statistics.fmean(clip[figure] for clip in clips):.2f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
