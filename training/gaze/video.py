"""Trains the video network, which weighs appearance against motion and time."""

from collections import defaultdict

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from training import descent
from training.gaze import viewing
from training.gaze.clips import SETS, Clip
from training.network import Activation, Layer, Network

# As in `src/saliency/learned/shot_memory.cc`.
CUES = 16
LOWEST_LOGIT, LEVELS_IN_LOGIT = -7, 20
LOCAL_MOTION = slice(3, 9)

BATCH = 12
SHRINKAGE = 1.0


def layers(width: int) -> list[Layer]:
    return [
        Layer(0, width, 2, 2),
        Layer(1, width, stride=2),
        Layer(2, width, stride=2),
        Layer(3, width),
        Layer(2, width, shortcut=4),
        Layer(1, width, 1, shortcut=5),
        Layer(6, 2, activation=Activation.OUTPUT),
    ]


class VideoModel(nn.Module):
    def __init__(self, width: int = 16) -> None:
        super().__init__()
        self.network = Network(layers(width), CUES, normalised=False)
        self.viewing = viewing.Viewing(len(SETS), 1)
        nn.init.zeros_(self.network.convolutions[-1].weight)
        nn.init.zeros_(self.network.convolutions[-1].bias)

    def forward(self, cues: torch.Tensor, rows: int, columns: int) -> torch.Tensor:
        """Logits of the cells inside the bars. `cues` run from 0 to 1."""
        gain, offset = functional.interpolate(self.network(cues), scale_factor=2, mode="bilinear").unbind(1)
        return ((1 + gain) * still_logits(cues) + offset)[:, :rows, :columns]


def still_logits(cues: torch.Tensor) -> torch.Tensor:
    return cues[:, 0] * (255 / LEVELS_IN_LOGIT) + LOWEST_LOGIT


def batch_of(steps: list[tuple[Clip, int]]) -> tuple[torch.Tensor, torch.Tensor]:
    cues = torch.from_numpy(np.stack([clip.cues[index] for clip, index in steps])).permute(0, 3, 1, 2).float() / 255
    return cues, torch.from_numpy(np.stack([clip.counts[index] for clip, index in steps]))


def _vary(cues: torch.Tensor, counts: torch.Tensor, random: np.random.Generator) -> tuple[torch.Tensor, torch.Tensor]:
    """Mirrors some, and scales the motion as other contrast, noise or codecs would.

    Mirroring top and bottom too keeps the network from learning where these few clips happen to place their subjects.
    """
    rows, columns = counts.shape[1:]
    for axis in (1, 2):
        for index in np.nonzero(random.random(len(cues)) < 0.5)[0]:
            cues[index, :, :rows, :columns] = cues[index, :, :rows, :columns].flip(axis)
            counts[index] = counts[index].flip(axis - 1)
    factors = (0.3 * torch.randn(len(cues), 1, 1, 1)).exp()
    for planes in (LOCAL_MOTION, slice(13, 15)):
        cues[:, planes] *= factors / (1 + (factors - 1) * cues[:, planes])
    return cues, counts


def scores(model: VideoModel | None, clips: list[Clip]) -> dict[str, list[float]]:
    """Each clip's NSS, by set. Without a model, that of the carried appearance alone."""
    values = defaultdict(list)
    for clip in clips:
        alike = [index for index in range(0, len(clip.cues), 4) if clip.counts[index].shape == clip.counts[-1].shape]
        cues, counts = batch_of([(clip, index) for index in alike])
        rows, columns = counts.shape[1:]
        logits = model(cues, rows, columns) if model else still_logits(cues)[:, :rows, :columns]
        values[clip.set].append(float(viewing.nss(viewing.neutral(logits), counts).mean()))
    return values


def train(name: str, model: VideoModel, clips: list[Clip], steps: int, shrinkage: float = SHRINKAGE) -> None:
    random = np.random.default_rng(steps)
    by_shape = defaultdict(list)
    for clip in clips:
        for index, counts in enumerate(clip.counts):
            by_shape[counts.shape].append((clip, index))
    groups = list(by_shape.values())
    # Each clip has one vote, however long it is; `lund`, with its few observers, a third of one.
    odds = [np.array([(0.3 if clip.set == "lund" else 1) / len(clip.cues) for clip, _ in group]) for group in groups]
    totals = np.array([each.sum() for each in odds])

    def loss() -> torch.Tensor:
        group = random.choice(len(groups), p=totals / totals.sum())
        chosen = [groups[group][i] for i in random.choice(len(groups[group]), BATCH, p=odds[group] / totals[group])]
        cues, counts = _vary(*batch_of(chosen), random)
        rows, columns = counts.shape[1:]
        logits = model(cues, rows, columns)
        datasets = torch.tensor([SETS.index(clip.set) for clip, _ in chosen])
        log_densities = model.viewing(logits, datasets, viewing.radii(rows, columns))
        return (viewing.cross_entropy(log_densities, counts) - 0.25 * viewing.nss(log_densities.exp(), counts)).mean()

    groups_of_weights = [*descent.decayed(model.network, 4e-3, shrinkage), *descent.decayed(model.viewing, 3e-3, 0)]
    descent.descend(name, model, groups_of_weights, steps, loss, lambda: "", reports=1)
