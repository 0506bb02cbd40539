"""The jobs of bench-library, through the Python client. Usage: python_jobs.py JOB ARGUMENTS --server ADDRESS."""

import csv
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import av  # noqa: F401  # It is loaded when first needed, but belongs to the start.
import numpy as np

import fovea

*words, _, address = sys.argv[1:]
client = fovea.Client(address)


def frames(path: str, analyses: str, _state: str) -> object:
    source: Any = sorted(Path(path).iterdir()) if Path(path).is_dir() else path
    streams: dict[str, Callable[[], Any]] = {
        "gaze": lambda: client.predict(source),
        "gaze,faces": lambda: client.predict(source, faces=fovea.FaceOptions(), stills=source != path),
        "gaze,faces,balls,points": lambda: client.predict(
            source, analyses=["map", "fixations", "faces", "balls"], remembered="points"
        ),
        "classic": lambda: client.compute_maps(source, models=["classic"]),
        "faces": lambda: client.detect_faces(source, stills=source != path),
        "balls": lambda: client.anticipate(source),
        "points": lambda: client.locate("points", source),
    }
    return sum(1 for _ in streams[analyses]())


def samples(table: str) -> fovea.Samples:
    rows = np.loadtxt(table, delimiter=",", skiprows=1)
    return fovea.Samples(rows[:, 1], rows[:, 2:], rows[:, 0].astype(int))


def watched(folder: str) -> list[fovea.Watched]:
    def item(clip: Path) -> fovea.Watched:
        rows = np.loadtxt(clip.with_suffix(".gaze.csv"), delimiter=",", skiprows=1)
        count = sum(1 for _ in fovea.read_packets(clip))
        return fovea.Watched(clip, np.split(rows[:, [2, 3, 1]], np.searchsorted(rows[:, 0], np.arange(1, count))))

    return [item(clip) for clip in sorted(Path(folder).glob("*.mp4"))]


def train_faces(table: str) -> object:
    def face(cells: list[str]) -> fovea.Face:
        x, y, w, h, *marks = map(int, cells)
        return fovea.Face(x=x, y=y, w=w, h=h, landmarks=fovea.FaceLandmarks(*marks))

    _, *rows = csv.reader(Path(table).read_text().splitlines())
    return client.train_faces([(Path(table).with_name(name), [face(cells)]) for name, *cells in rows], name="mine")


def small_calls(clip: str) -> object:
    pictures = [fovea.Frame(frame.image, time_seconds=frame.time_seconds) for frame in fovea.read_video(clip)]
    gaze, maps, faces = client.predict(), client.compute_maps(models=["classic"]), client.detect_faces()
    points, balls, head = client.locate("points"), client.anticipate_samples(), client.command("head")
    calls: dict[str, Callable[[int], object]] = {
        "PredictImage": lambda i: client.predict_image(pictures[i]),
        "Predict": lambda i: gaze.ask(pictures[i]),
        "Compute": lambda i: maps.ask(pictures[i]),
        "Detect": lambda i: faces.ask(pictures[i]),
        "Locate": lambda i: points.ask(pictures[i]),
        "Anticipate": lambda i: balls.ask(fovea.Samples(i / 60, (5 * i, 0.02 * i * i))),
        "Command": lambda i: head.decide((40, 30), fovea.HeadState(fovea.Motion(), i, i + 0.1), i + 1),
        "Upload": lambda i: client.upload(pictures[i]),
        "GetModel": lambda i: client.get_model("head"),
    }
    for name, call in calls.items():
        seconds = []
        for number in range(200):
            start = time.perf_counter()
            call(number)
            seconds.append(time.perf_counter() - start)
        print(f"{name},{1000 * statistics.median(seconds):.4f}")
    return calls


JOBS: dict[str, Callable[..., object]] = {
    "nothing": lambda: client.get_model("center"),
    "frames": frames,
    "crop": lambda clip: sum(1 for _ in client.plan_crop(clip, "9:16")),
    "anticipate": lambda table: client.anticipate_table(samples(table)),
    "score": lambda folder: client.score(watched(folder), models=["learned"]),
    "train-fusion": lambda folder: client.fit_fusion(watched(folder), name="fusion"),
    "train-trajectory": lambda table, effort: client.train_trajectory(
        [samples(table)], name="lob", effort=float(effort)
    ),
    "train-faces": train_faces,
    "versions": lambda _state, name: client.list_versions(name),
    "small-calls": small_calls,
}

with client:
    if not JOBS[words[0]](*words[1:]):
        raise SystemExit("no answers")
