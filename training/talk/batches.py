"""Random windows of tracks, with augmented cues and sound."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from training.talk.network import BANDS, running_mean
from training.talk.tracks import Track

SIDEWAYS = 1 + 7  # The cue that changes its sign in a mirror.
VARIANT_SHARES = (3, 2, 2, 2, 1, 1, 0.7, 0.4)  # As cues.cc lists them.


@dataclass
class Batch:
    """By window and tick. Past a track's end, the labels are NaN."""

    cues: Tensor
    sound: Tensor
    talks: Tensor
    speech: Tensor


def window(track: Track, start: int, ticks: int, lag: int = 0) -> list[np.ndarray]:
    """The fields of a Batch, with the sound `lag` half ticks earlier."""
    rows = np.arange(start, start + ticks)
    last, past = len(track.cues) - 1, np.where(rows < len(track.cues), 0, np.nan).astype(np.float32)
    seen, heard = rows.clip(0, last), (2 * rows[:, None] + [lag, lag + 1]).clip(0, 2 * last + 1)
    sound = track.sound.reshape(-1, BANDS)[heard]
    return [track.cues[seen], sound, track.talks[seen] + past, track.speech[heard[:, 0] // 2] + past]


def stacked(windows: list[list[np.ndarray]]) -> Batch:
    return Batch(*(torch.from_numpy(np.stack(field)) for field in zip(*windows, strict=True)))


class Sampler:
    """Draws each set by its share, and within it each person about as often as another."""

    def __init__(self, tracks: list[Track], shares: dict[str, float]) -> None:
        self.tracks = [track for track in tracks if track.set in shares]
        weights = np.array([len(track.cues) * VARIANT_SHARES[track.variant] for track in self.tracks], float)
        people: Counter[str] = Counter()
        for track, weight in zip(self.tracks, weights, strict=True):
            people[track.person] += weight
        weights /= [people[track.person] ** 0.6 for track in self.tracks]
        # Where no mouth is seen to agree with the sound, the lips are mostly hidden, and the labels count laughing.
        clear = {track.clip for track in self.tracks if track.lag is not None}
        weights *= [1 if track.clip in clear else 0.4 for track in self.tracks]
        for name, share in shares.items():
            members = np.array([track.set == name for track in self.tracks])
            weights[members] *= share / max(weights[members].sum(), 1e-9)
        self.chances = weights / weights.sum()
        self.random = np.random.default_rng(1)

    def draw(self, count: int, ticks: int, aligned: bool = False) -> Batch:
        windows = []
        for index in self.random.choice(len(self.tracks), count, p=self.chances):
            track = self.tracks[index]
            start = self.random.integers(max(len(track.cues) - ticks, len(track.cues) // 3) + 1)
            windows.append(window(track, int(start), ticks, (track.lag or 0) if aligned else 0))
        return stacked(windows)


def vary_cues(batch: Batch) -> Batch:
    """Another face's contrast and liveliness, and a mirror."""
    count, _, channels = batch.cues.shape
    gains = (0.25 * torch.randn(count, 1, 1) + 0.2 * torch.randn(count, 1, channels)).exp()
    gains[..., 0] = 1
    gains[..., SIDEWAYS] *= torch.randn(count, 1).sign()
    return replace(batch, cues=batch.cues * gains)


def vary_sound(batch: Batch, background: Tensor) -> Batch:
    """Another voice, room and microphone, a shift of half a tick, and `background` at a random level below."""
    count, ticks = batch.talks.shape
    halves = batch.sound.reshape(count, 2 * ticks, BANDS)
    halves = torch.where(torch.rand(count, 1, 1) < 0.5, halves, halves.roll(int(torch.randint(-1, 2, ())), 1))
    higher = torch.rand(count, 1, 1) - 0.5
    shifted = torch.where(higher > 0, halves[..., [0, *range(BANDS - 1)]], halves[..., [*range(1, BANDS), -1]])
    halves = halves ** (1 - higher.abs()) * shifted ** higher.abs()
    halves = halves + running_mean(halves, 0.8) * 0.3 * torch.rand(count, 1, 1) ** 3
    other = background.reshape(halves.shape)
    level = halves.mean((1, 2), keepdim=True) / (other.mean((1, 2), keepdim=True) + 1e-12)
    halves = halves + other * level * 10 ** (-0.3 - 3.5 * torch.rand(count, 1, 1))
    tone = 0.5 * torch.randn(count, 1, BANDS) + torch.randn(count, 1, 1) * torch.linspace(-1, 1, BANDS)
    return replace(batch, sound=(halves * tone.exp()).view(batch.sound.shape))
