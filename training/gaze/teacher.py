"""A small head on frozen DINOv2 features, fitted to the fixations. Its maps teach the student on every picture."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from training import descent, dino, pictures, places
from training.gaze import features, fixations, viewing
from training.pictures import Floats


class Teacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        width = 64
        self.narrow = nn.Sequential(nn.Dropout2d(0.2), nn.Conv2d(dino.CHANNELS, width, 1), nn.GELU())
        self.near = nn.Sequential(nn.Conv2d(width, width, 3, padding=1), nn.GELU())
        self.far = nn.Sequential(nn.Conv2d(width, width, 3, padding=3, dilation=3), nn.GELU())
        self.scene = nn.Linear(2 * width, width)
        self.finer = nn.Sequential(
            nn.Conv2d(width, 4 * 16, 3, padding=1), nn.PixelShuffle(2), nn.GELU(), nn.Conv2d(16, 1, 3, padding=1)
        )
        self.viewing = viewing.Viewing(len(fixations.SETS), fixations.TYPICAL_SETS)

    def forward(self, frozen: torch.Tensor) -> torch.Tensor:
        """Logits, two to a patch's side, without the centre bias."""
        with torch.autocast("cpu", torch.bfloat16):
            hidden = self.narrow(frozen)
            hidden = hidden + self.near(hidden)
            summary = torch.cat([hidden.mean((2, 3)), hidden.amax((2, 3)) / 4], 1)
            hidden = hidden + self.far(hidden + self.scene(summary)[:, :, None, None])
            return self.finer(hidden)[:, 0].float()


def _counts(paths: list[Path], logits: torch.Tensor) -> torch.Tensor:
    rows, columns = logits.shape[1:]
    return torch.from_numpy(np.stack([fixations.histogram(fixations.of_stills()[p], columns, rows) for p in paths]))


def _datasets(paths: list[Path]) -> torch.Tensor:
    return torch.tensor([fixations.SETS.index(fixations.set_of(path)) for path in paths])


def train(name: str, steps: int) -> Teacher:
    teacher, shapes = Teacher(), {path: features.load(path).shape for path in fixations.of_stills()}
    pool = [path for path in shapes if not pictures.is_held_out(path)]
    by_shape = defaultdict(list)
    for path in pool:
        by_shape[shapes[path]].append(path)
    random = np.random.default_rng(torch.initial_seed())

    def loss() -> torch.Tensor:
        alike = by_shape[shapes[pool[random.integers(len(pool))]]]
        paths = [alike[i] for i in random.choice(len(alike), min(8, len(alike)), replace=False)]
        batch = torch.stack([features.load(path) for path in paths]).contiguous(memory_format=torch.channels_last)
        logits = teacher(batch.flip(3)).flip(2) if random.random() < 0.5 else teacher(batch)
        log_densities = teacher.viewing(logits, _datasets(paths), viewing.radii(*logits.shape[1:]))
        counts = _counts(paths, logits)
        return (viewing.cross_entropy(log_densities, counts) - 0.2 * viewing.nss(log_densities.exp(), counts)).sum() / 8

    def report() -> str:
        scores = defaultdict(list)
        for path in filter(pictures.is_held_out, shapes):
            logits = teacher(features.load(path)[None])
            densities = viewing.neutral(logits)
            scores[fixations.set_of(path)].append(float(viewing.nss(densities, _counts([path], logits))))
        return "held-out NSS " + ", ".join(f"{name} {np.mean(values):.3f}" for name, values in scores.items())

    groups = descent.decayed(teacher, 1.5e-3, 0.2)
    descent.descend(name, teacher, groups, steps, loss, report, reports=1)
    return teacher


def maps() -> dict[Path, Floats]:
    """The mean logits of two teachers, for every training picture."""
    cache = places.work("gaze/maps.pt")
    if not cache.exists():
        teachers = []
        for seed in range(2):
            torch.manual_seed(seed)
            teachers.append(train(f"gaze/teacher-{seed}", 1400))
        result = {}
        with torch.no_grad():
            for path in pictures.photographs():
                frozen = features.load(path)[None]
                result[pictures.key_of(path)] = sum(teacher(frozen)[0] for teacher in teachers) / len(teachers)
        torch.save(result, cache)
    stored = torch.load(cache)
    # The features know where their patch lies, so some centre bias is in the maps, and a crop would misplace it.
    mean = torch.cat([functional.interpolate(each[None, None], (32, 32)) for each in stored.values()]).mean(0).flatten()
    trend = torch.cat([viewing.radii(32, 32).flatten(1), torch.ones(1, 32 * 32)]).T
    slopes = torch.linalg.lstsq(trend, mean[:, None]).solution[:2, :, None]
    flat = {key: each - (slopes * viewing.radii(*each.shape)).sum(0) for key, each in stored.items()}
    return {path: flat[pictures.key_of(path)].numpy() for path in pictures.photographs()}
