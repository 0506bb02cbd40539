"""Synthetic films, with their shot changes."""

from dataclasses import dataclass

import cv2
import numpy as np

from training.shots import disturbances, transitions
from training.shots.camera import WIDTH, Frames, Times, blend, film_shot
from training.shots.material import RANDOM, Material, Scene, below, between, chance, scale_between

RATES = (5, 8, 10, 12, 15, 20, 24, 24, 25, 25, 25, 25, 25, 30, 30, 30, 30, 30, 50, 60)
HEIGHTS = (50, 50, 50, 50, 50, 38, 66, 72)


@dataclass
class Change:
    """Frames from `first` up to `end` are mixed. A hard cut has none."""

    first: int
    end: int
    name: str


@dataclass
class Film:
    frames: Frames
    times: Times
    progress: Times  # Of the change that each frame is part of.
    changes: list[Change]


def _alike(a: Frames, b: Frames) -> bool:
    """Whether a cut between them could as well be a jerk of the camera."""
    grays = [cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame in (a, b)]
    return bool(cv2.matchTemplate(grays[0], grays[1][8:-8, 14:-14], cv2.TM_CCOEFF_NORMED).max() > 0.8)


def _shot(scene: Scene, count: int, rate: float, height: int, material: Material, restless: bool) -> Frames:
    own_rate = scale_between(10, 25) if chance(0.12) else rate  # Its frames repeat, and a transition's do not.
    picks = (np.arange(count) * min(own_rate / rate, 1)).astype(int)
    frames = film_shot(scene, np.arange(picks[-1] + 1) / min(own_rate, rate), height, material, restless)
    if restless and chance(0.4):
        disturbances.loom(frames, min(own_rate, rate), material)
    return frames.take(picks, axis=0)


def _edit(length: int, rate: float, material: Material, restless: bool) -> Film:
    height = HEIGHTS[below(len(HEIGHTS))]
    parts: list[Frames] = []
    progress, changes = np.zeros(length + round(20 * rate)), []
    scene, tail, done, blank = material.scene(), np.zeros((0, height, WIDTH, 3), np.uint8), 0, False
    while done < length:
        seconds = scale_between(0.15, 1) if chance(0.08) else between(0.7, 7 if chance(0.2) else 3)
        alone = max(round(rate * seconds), 2)
        next_is_blank = not blank and chance(0.025)
        gradual = not next_is_blank and seconds > 0.5 and chance(0.25 if restless else 0.72)
        seconds_mixed = between(0.2, 2.1) if chance(0.6) else scale_between(0.12, 3)
        mixed = round(rate * seconds_mixed) if gradual else 0
        count = len(tail) + alone + mixed
        frames = _shot(scene, count, rate, height, material, restless)
        while parts and not len(tail) and parts[-1][-1].std() > 2 and _alike(parts[-1][-1], frames[0]):
            frames = _shot(material.scene(), count, rate, height, material, restless)
        if blank:
            frames[:] = below(20)
        else:
            disturbances.disturb(frames, slice(len(tail), count - mixed), rate, material)
        if len(tail):
            joined, progress[done : done + len(tail)], name = transitions.join(tail, frames[: len(tail)])
            parts.append(joined)
            changes.append(Change(done, done + len(tail), name))
        elif parts:
            changes.append(Change(done, done, "cut"))
        parts.append(frames[len(tail) : count - mixed])
        done, tail, blank = done + count - mixed, frames[count - mixed :], next_is_blank
        scene = scene if chance(0.12) and not gradual else material.scene()  # Another camera at the same scene.
    return Film(np.concatenate(parts)[:length], np.arange(length) / rate, progress[:length], changes)


def _open_with_a_fade(film: Film, rate: float) -> None:
    count = min(round(rate * between(0.3, 2)), film.changes[0].first if film.changes else 2)
    shares = np.linspace(between(-0.5, 0), 1, count, dtype=np.float32).clip(0, 1)[:, None, None]
    film.frames[:count] = blend(np.zeros_like(film.frames[:count]), film.frames[:count], shares)


def make_film(length: int, material: Material, restless: bool) -> Film:
    """A restless film is full of what looks like a gradual change, and has few real ones."""
    rate = RATES[below(len(RATES))]
    picks, times = np.arange(length), np.arange(length) / rate
    if chance(0.08) and rate >= 24:  # Converted to a higher rate, by repeating frames.
        share = between(0.45, 0.85)
        picks, rate = (picks * share).astype(int), round(rate * share)
    elif chance(0.06) and rate >= 20:  # Frames are skipped under load.
        picks = np.cumsum(RANDOM.geometric(0.75, length)) - 1
        times = picks / rate
    film = _edit(picks[-1] + 1, rate, material, restless)
    if chance(0.12):
        _open_with_a_fade(film, rate)
    if chance(0.4 if restless else 0.15):
        disturbances.add_bars(film.frames)
    if chance(0.2):
        disturbances.caption(film.frames, rate, material, lasting=True)
    if chance(0.6):
        disturbances.add_noise(film.frames, scale_between(0.3, 3))
    changes = [Change(int(picks.searchsorted(c.first)), int(picks.searchsorted(c.end)), c.name) for c in film.changes]
    return Film(film.frames[picks], times, film.progress[picks], [c for c in changes if 0 < c.first < length])
