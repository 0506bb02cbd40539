"""Scores the same maps with fovea and with pysaliency, and prints the largest difference of each metric and both times.

Usage: scoring.py CLIP.mp4 CLIP.mp4...   Each clip has its CLIP.gaze.csv beside it.
It needs build/release/bin/fovea and `pip install -r bench/requirements.txt`.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import pysaliency
from common import Rows, children_cpu_seconds, fovea, rows_of
from scipy.ndimage import zoom

SIGMA = 11
EPSILON = 2.2204e-16


class StimulusAsMap(pysaliency.SaliencyMapModel):
    def _saliency_map(self, stimulus: Any) -> Any:
        return stimulus.astype(float)


class StimulusAsDensity(pysaliency.Model):
    def _log_density(self, stimulus: Any) -> Any:
        return np.log(stimulus.astype(float) / stimulus.sum(dtype=float))


def write_full_size_maps(clip: Path, folder: Path) -> None:
    fovea("predict", clip, "--write", "jsonl,maps", "--out", folder / "coarse")
    with (folder / "coarse" / f"{clip.stem}.jsonl").open() as lines:
        frame = json.loads(next(lines))["frame"]
    maps = np.load(folder / "coarse" / f"{clip.stem}.maps.npy")
    factors = (frame["height"] / maps.shape[1], frame["width"] / maps.shape[2])
    np.save(folder / f"{clip.stem}.npy", [zoom(one, factors, order=1) for one in maps])


def read_gaze(clip: Path) -> Any:
    return np.genfromtxt(clip.with_suffix(".gaze.csv"), delimiter=",", names=True)


def peer_metrics(maps: Any, gaze: Any, negatives: Any) -> tuple[Any, dict[str, Callable[[], Any]]]:
    """The frames that have gaze, and for each metric a call that scores them. `negatives` are (x, y) as fractions."""
    frames, numbers = np.unique(gaze["frame"].astype(int), return_inverse=True)
    stimuli = pysaliency.Stimuli(list(maps[frames]))
    list(stimuli.stimulus_ids)  # It hashes each map once, which is no part of scoring.
    fixations = pysaliency.Fixations.create_without_history(gaze["x"], gaze["y"], numbers)
    model = StimulusAsMap()
    blurred = pysaliency.FixationMap(stimuli, fixations, kernel_size=SIGMA)
    shuffled = ((negatives[0] * maps.shape[2] + 1e-9).astype(int), (negatives[1] * maps.shape[1] + 1e-9).astype(int))

    def by_frame(values: Any) -> Any:
        return np.bincount(numbers, values) / np.bincount(numbers)

    return frames, {
        "auc": lambda: by_frame(model.AUCs(stimuli, fixations)),
        "auc_judd": lambda: model.AUC_per_image(stimuli, fixations, nonfixations="unfixated", thresholds="fixations"),
        "sauc": lambda: model.AUC_per_image(stimuli, fixations, nonfixations=lambda *_: shuffled),
        "nss": lambda: by_frame(model.NSSs(stimuli, fixations)),
        "cc": lambda: model.CCs(stimuli, blurred),
        "sim": lambda: model.SIMs(stimuli, blurred),
        "kl": lambda: model.image_based_kl_divergences(
            stimuli, blurred, minimum_value=0, log_regularization=EPSILON, quotient_regularization=EPSILON
        ),
        "ig": lambda: by_frame(StimulusAsDensity().information_gains(stimuli, fixations)),
    }


def score_with_fovea(clips: list[Path], folder: Path) -> tuple[Rows, float]:
    """Each frame's scores, and the CPU time of the whole command: it also decodes the clips and reads the maps."""
    (folder / "data").mkdir()
    for clip in clips:
        for file in (clip, clip.with_suffix(".gaze.csv")):
            (folder / "data" / file.name).symlink_to(file.resolve())
    before = children_cpu_seconds()
    maps = ["--maps", f"maps={folder}", "--maps-kind", "saliency"]
    fovea("score", folder / "data", *maps, f"--sigma={SIGMA}", "--threads=1", "--frames", folder / "frames.csv")
    return rows_of((folder / "frames.csv").read_text()), children_cpu_seconds() - before


def compare(clips: list[Path], folder: Path) -> None:
    fractions = {}
    for clip in clips:
        write_full_size_maps(clip, folder)
        _, height, width = np.load(folder / f"{clip.stem}.npy", mmap_mode="r").shape
        fractions[clip] = np.array([read_gaze(clip)["x"] / width, read_gaze(clip)["y"] / height])
    rows, own_seconds = score_with_fovea(clips, folder)

    worst: dict[str, float] = {}
    peer_seconds = 0.0
    for clip in clips:
        maps, gaze = np.load(folder / f"{clip.stem}.npy"), read_gaze(clip)
        negatives = np.hstack([points for other, points in fractions.items() if other != clip])
        for warm_up in peer_metrics(maps, gaze[gaze["frame"] == gaze["frame"][0]], negatives)[1].values():
            warm_up()  # Compiles what numba compiles.
        frames, metrics = peer_metrics(maps, gaze, negatives)
        own = {int(row["frame"]): row for row in rows if row["item"] == clip.stem}
        for name, score in metrics.items():
            start = time.process_time()
            expected = score()
            peer_seconds += time.process_time() - start
            errors = np.abs([float(own[frame][name]) for frame in frames] - np.asarray(expected))
            worst[name] = float(np.max([worst.get(name, 0), *errors]))

    for name, error in worst.items():
        print(f"{name:9} differs by at most {error:.1e}")
    peer_ms, own_ms = 1000 * peer_seconds / len(rows), 1000 * own_seconds / len(rows)
    print(f"{len(rows)} frames: pysaliency {peer_ms:.2f} ms a frame, fovea {own_ms:.2f} ms")
    print(f"fovea is {peer_seconds / own_seconds:.1f}x as fast")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        compare([Path(argument) for argument in sys.argv[1:]], Path(scratch))
