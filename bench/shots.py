"""Shot changes in films that ffmpeg joins from footage/web, by `fovea predict` and by PySceneDetect's detectors.

A change is found by the first mark between its first frame and 0.1 s after its last. Every other mark is false.
"""

import argparse
import itertools
import random
import re
import statistics
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import scenedetect
from common import Rows, children_cpu_seconds, data_folder, fovea, rows_of, run

RATE, SIZE = 25, "352:198"
LATE_FRAMES = int(0.1 * RATE)
LONGEST_CLIP, LEAST_UNMIXED = 6 * RATE, 15
# These have cuts, jump cuts, dissolves or fades of their own, as model-labelled on contact sheets. They are left out.
EDITED = "388c98 71b3e4 884eee 8f2e83 a4e619 a7c643 b8cd78 c9001f ce7b40 e6f197 eb24e3 fe6e6d"
FLASHES = ("eq=brightness=0.6", "lutyuv=y='min(235,val*2.5)'", "drawbox=c=white@0.8:t=fill", "drawbox=c=white:t=fill")
PEERS = ("Adaptive", "Content", "Hash", "Histogram", "Threshold")


@dataclass
class Change:
    name: str
    first: int
    last: int


def transitions(choices: random.Random) -> Iterator[str]:
    """All that this ffmpeg has, in turn, and one hard cut for every five."""
    names = re.findall(r"^ {5}(\w+) +\d+ ", run("ffmpeg", "-h", "filter=xfade"), re.MULTILINE)
    names += ["cut"] * (len(names) // 5)
    while True:
        yield from choices.sample(names, len(names))


def frames_of(clip: Path) -> int:
    video = cv2.VideoCapture(str(clip))
    return int(video.get(cv2.CAP_PROP_FRAME_COUNT) / video.get(cv2.CAP_PROP_FPS) * RATE) - 1


def make_film(film: Path, clips: list[Path], names: Iterator[str], choices: random.Random) -> list[Change]:
    """Transitions take 0.2 to 2 s where the clips are long enough. Every second clip gets a flash of 1 to 3 frames."""
    whole = [frames_of(clip) for clip in clips]
    lengths = [min(length, LONGEST_CLIP) for length in whole]
    kinds, mixed = [next(names) for _ in clips[1:]], [0]
    for kind, (before, after) in zip(kinds, itertools.pairwise(lengths), strict=True):
        room = min(before - mixed[-1], after - RATE // 5) - LEAST_UNMIXED
        mixed.append(1 if kind == "cut" else min(choices.randint(RATE // 5, 2 * RATE), room))
    graph, changes, end = [], [], 0
    for i, (length, head, tail) in enumerate(zip(lengths, mixed, [*mixed[1:], 0], strict=True)):
        start, lit = choices.randint(0, whole[i] - length), choices.randint(head + 5, length - tail - 8)
        flash = f"{choices.choice(FLASHES)}:enable='between(n,{lit},{lit + choices.randrange(3)})'" if i % 2 else "null"
        cut_out = f"fps={RATE},trim=start_frame={start}:end_frame={start + length},setpts=PTS-STARTPTS"
        graph.append(f"[{i}:v]{cut_out},scale={SIZE},setsar=1,{flash},format=yuv444p[{'clip' if i else 'film'}{i}]")
        if i > 0:
            # The frame at the offset is not mixed yet, so an overlap of one frame is a hard cut.
            kind = kinds[i - 1]
            fade = f"xfade={'fade' if kind == 'cut' else kind}:duration={head / RATE}:offset={(end - head) / RATE}"
            graph.append(f"[film{i - 1}][clip{i}]{fade}[film{i}]")
            changes.append(Change(kind, end - head + 1, end if kind == "cut" else end - 1))
        end += length - head
    if not film.exists():
        inputs = [word for clip in clips for word in ("-threads", "1", "-i", str(clip))]
        joining = (
            "-filter_complex_threads",
            "1",
            "-filter_complex",
            ";".join(graph),
            "-map",
            f"[film{len(clips) - 1}]",
        )
        run("ffmpeg", *inputs, *joining, "-pix_fmt", "yuv420p", "-preset", "veryfast", "-threads", "1", film)
    if (made := cv2.VideoCapture(str(film)).get(cv2.CAP_PROP_FRAME_COUNT)) != end:
        raise SystemExit(f"{film} has {made:.0f} frames, not {end}")
    return changes


def shot_tables(videos: list[Path], work: Path) -> list[Rows]:
    out = Path(tempfile.mkdtemp(dir=work))
    fovea(
        "predict", *videos, "--model", "center", "--analyses", "map", "--write", "shots", "--threads", "1", "--out", out
    )
    return [rows_of((out / f"{video.stem}.shots.csv").read_text()) for video in videos]


def peer_marks(name: str, video: Path) -> list[int]:
    scenes = scenedetect.detect(str(video), getattr(scenedetect, f"{name}Detector")())
    return [start.frame_num for start, _ in scenes[1:]]


def mark_of(change: Change, marks: list[int]) -> int | None:
    return next((i for i, mark in enumerate(marks) if change.first <= mark <= change.last + LATE_FRAMES), None)


def report(name: str, truths: list[list[Change]], marks: list[list[int]], milliseconds: float) -> float:
    found = sum(mark_of(c, film) is not None for changes, film in zip(truths, marks, strict=True) for c in changes)
    changes, marked = sum(map(len, truths)), sum(map(len, marks))
    f1 = 2 * found / (changes + marked)
    print(f"{name}: F1 {f1:.3f}, {found} of {changes} found, {marked - found} false, {milliseconds:.2f} ms a frame")
    return f1


def report_extents(truths: list[list[Change]], tables: list[Rows]) -> None:
    firsts, lasts, missed, exact_cuts = [], [], [], []
    for changes, rows in zip(truths, tables, strict=True):
        for change in changes:
            if (i := mark_of(change, [int(row["reset_frame"]) for row in rows])) is None:
                missed.append(f"{change.name} of {change.last - change.first + 1} frames")
                continue
            first, last = abs(int(rows[i]["first_frame"]) - change.first), abs(int(rows[i]["last_frame"]) - change.last)
            if change.name == "cut":
                exact_cuts.append(first == last == 0)
            else:
                firsts.append(first)
                lasts.append(last)
    print(f"  missed: {', '.join(missed)}\n  {sum(exact_cuts)} of the {len(exact_cuts)} hard cuts found are exact")
    for name, errors in (("first", firsts), ("last", lasts)):
        tenths = statistics.quantiles(errors, n=10)
        print(f"  a gradual change's {name} frame is off by {tenths[4]:.0f} (median), {tenths[8]:.0f} (90%)")


def measure(work: Path, films: int, peers: list[str]) -> None:
    clips = [clip for clip in sorted(data_folder().glob("footage/web/*.mp4")) if clip.stem not in EDITED.split()]
    choices, paths = random.Random(1), [work / f"film{i}.mp4" for i in range(films)]
    names = transitions(choices)
    truths = [make_film(path, choices.sample(clips, len(clips)), names, choices) for path in paths]
    frames = sum(map(frames_of, paths))

    start = children_cpu_seconds()
    tables = shot_tables(paths, work)
    marks = [[int(row["reset_frame"]) for row in rows] for rows in tables]
    report("fovea", truths, marks, 1000 * (children_cpu_seconds() - start) / frames)
    report_extents(truths, tables)
    scores = {}
    for name in peers:
        start = time.process_time()
        marks = [peer_marks(name, path) for path in paths]
        scores[name] = report(f"PySceneDetect, {name}", truths, marks, 1000 * (time.process_time() - start) / frames)

    for title, videos in (("footage/web", clips), ("video/val", sorted(data_folder().glob("video/val/*/*.mp4")))):
        tables = shot_tables(videos, work)
        marked = [f"{v.stem}:{row['reset_frame']}" for v, rows in zip(videos, tables, strict=True) for row in rows]
        print(f"{title}, unjoined, {sum(map(frames_of, videos)) / RATE:.0f} s: fovea marks {len(marked)}", *marked)
        if scores:
            best = max(scores, key=scores.__getitem__)
            print(f"  PySceneDetect, {best}, marks {sum(len(peer_marks(best, video)) for video in videos)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--films", type=int, default=3, help="each has all clips, in another order")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the films for the next run")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as scratch:
        measure(arguments.keep or Path(scratch), arguments.films, arguments.peers)


if __name__ == "__main__":
    main()
