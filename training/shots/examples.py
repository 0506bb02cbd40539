"""Films as the network sees them, with what it should say on each frame."""

import subprocess
from dataclasses import dataclass

import numpy as np
import torch

from training import places
from training.pictures import Floats
from training.shots.films import Film, make_film
from training.shots.material import Material
from training.shots.model import CUE_BYTES

FILM_FRAMES = 512
CUT, DUE, ROOT_AGE, SINCE_END = range(4)  # As shots::Verdict.


def targets_of(film: Film) -> Floats:
    """By frame and output: the right value, and its weight."""
    values, weights = np.zeros((2, len(film.times), 4), np.float32)
    weights[:, CUT] = weights[:, DUE] = 1
    for change in film.changes:
        first, end = change.first, min(change.end, len(film.times))
        values[first:, DUE] = weights[first:, ROOT_AGE:] = 0
        if first == end:
            values[first, CUT] = 1
            continue
        age, since_end = film.times[first:] - film.times[first], film.times[first:] - film.times[end - 1]
        progress = np.where(since_end > 0, 1, film.progress[first:])
        due = (progress >= 0.55) & (since_end < 0.09)
        values[first:, DUE], values[first:, ROOT_AGE] = due, np.sqrt(age)
        values[first:, SINCE_END] = since_end.clip(-0.5)
        # A short change counts nearly as much as a long one. Around its middle, either answer is right.
        weights[first:, DUE] = np.where(due, np.clip(8 / max(due.sum(), 1), 0.5, 2), abs(progress - 0.45) >= 0.1)
        weights[first:, ROOT_AGE:] = ((progress > 0.35) & (since_end < 0.45) & (change.end == end))[:, None]
        # What is over at once, or black at once, may as well be taken for a cut.
        weights[first : end + 1, CUT] = age[end - 1 - first] > 0.09
        weights[first:end, CUT] *= film.frames[first:end, ::4, ::4].mean((1, 2, 3)) > 12
    return np.stack([values, weights], -1)


@dataclass
class Examples:
    cues: torch.Tensor  # By film, frame and cue.
    targets: torch.Tensor


def examples(films: int, held_out: bool = False, restless: bool = False) -> Examples:
    """They are made on first use."""
    name = "held-out" if held_out else "restless" if restless else "train"
    cues, targets = places.work(f"shots/{name}.cues"), places.work(f"shots/{name}.npy")
    if not targets.exists():
        material, answers = Material(held_out), []
        program = places.ROOT / "build/release/bin/shot-cues"
        with cues.open("wb") as file, subprocess.Popen(program, stdin=subprocess.PIPE, stdout=file) as meter:
            assert meter.stdin
            for _ in range(films):
                film = make_film(FILM_FRAMES, material, restless)
                for part in (np.array(film.frames.shape[:3], np.int32), film.times, film.frames):
                    meter.stdin.write(part.data)
                answers.append(targets_of(film))
        if meter.returncode != 0:
            raise SystemExit(f"{program} failed")
        np.save(targets, np.stack(answers))
    mapped = np.memmap(cues, np.uint8, "c").reshape(-1, FILM_FRAMES, CUE_BYTES)
    return Examples(torch.from_numpy(mapped), torch.from_numpy(np.load(targets)))
