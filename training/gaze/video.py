"""Trains the video network, which weighs appearance against motion and time."""

from collections import Counter, defaultdict

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from training import descent
from training.gaze import viewing
from training.gaze.clips import Clip
from training.network import Activation, Layer, Network

# As in `src/saliency/learned/shot_memory.cc`.
CUES = 24
LOWEST_LOGIT, LEVELS_IN_LOGIT = -7, 20
MOTION_CUES = [3, 4, 5, 6, 7, 8, 13, 14, 18, 21]
FACE_CUE, MOUTH_CUE = 2, 16
SIGNED_CUES = [0, 1, 11, 12, 20, 22]  # These lie around the middle of their range, and the others near 0.

# As in `src/saliency/learned/learned.cc`. They are chosen on left-out training clips.
EXTRA_CENTER_BIAS, RESTING_SHARE, RESTING_SIGMA, SCATTER = 0.7, 0.25, 0.16, 0.7

# HEVC has so few scenes of each kind that more weight on it costs accuracy on its own left-out scenes.
SET_WEIGHTS = {"hevc": 0.12, "find": 0.6, "staged": 0.28}
STEPS, BATCH = 500, 12
INPUT_GAIN = 2
PART_GAIN = 2  # As in `src/saliency/learned/learned.cc`.


def layers(width: int) -> list[Layer]:
    return [
        Layer(0, width, 2, 2),
        Layer(1, width, stride=2),
        Layer(2, width, stride=2),
        Layer(3, width),
        Layer(2, width, shortcut=4),
        Layer(1, width, 1, shortcut=5),
        Layer(6, 4, activation=Activation.OUTPUT),
    ]


class VideoModel(nn.Module):
    def __init__(self, width: int = 16) -> None:
        super().__init__()
        self.network = Network(layers(width), CUES, normalised=False)
        self.middles = torch.zeros(CUES, 1, 1)
        self.middles[SIGNED_CUES] = 0.45
        nn.init.zeros_(self.network.convolutions[-1].weight)
        nn.init.zeros_(self.network.convolutions[-1].bias)

    def forward(self, cues: torch.Tensor, rows: int, columns: int) -> torch.Tensor:
        """Logits of the cells inside the bars. `cues` run from 0 to 1."""
        outputs = self.network(INPUT_GAIN * (cues - self.middles)).contiguous()
        gain, offset, face, mouth = functional.interpolate(outputs, scale_factor=2, mode="bilinear").unbind(1)
        parts = PART_GAIN * (face * cues[:, FACE_CUE] + mouth * cues[:, MOUTH_CUE])
        return ((1 + gain) * still_logits(cues) + offset + parts)[:, :rows, :columns]

    def served(self) -> Network:
        """The network for cues that are not centred first."""
        network = self.network.folded()
        first = network.convolutions[0]
        with torch.no_grad():
            first.weight *= INPUT_GAIN
            first.bias -= (first.weight * self.middles).sum((1, 2, 3))
        return network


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
    for index in range(len(cues)):
        axes = [axis for axis in (-2, -1) if random.random() < 0.5]
        cues[index, :, :rows, :columns] = cues[index, :, :rows, :columns].flip(axes)
        counts[index] = counts[index].flip(axes)
    factors = torch.ones(len(cues), CUES, 1, 1)
    factors[:, MOTION_CUES] = (0.2 * torch.randn(len(cues), 1, 1, 1)).exp()
    return cues.mul_(factors), counts


def _densities(logits: torch.Tensor, center_bias: float, resting_share: float) -> torch.Tensor:
    radii = viewing.radii(*logits.shape[1:]).sum(0, keepdim=True)
    resting = viewing.normalised(-radii / (8 * RESTING_SIGMA**2)).exp()
    return (1 - resting_share) * viewing.neutral(logits - center_bias * radii, SCATTER) + resting_share * resting


def score(model: VideoModel | None, clip: Clip) -> float:
    """The clip's NSS. Without a model, that of the carried appearance alone."""
    cues, counts = batch_of([(clip, i) for i, each in enumerate(clip.counts) if each.shape == clip.counts[-1].shape])
    rows, columns = counts.shape[1:]
    with torch.no_grad():
        logits = model(cues, rows, columns) if model else still_logits(cues)[:, :rows, :columns]
    return float(viewing.nss(_densities(logits, EXTRA_CENTER_BIAS, RESTING_SHARE), counts).mean())


def train(name: str, clips: list[Clip]) -> VideoModel:
    torch.manual_seed(1)
    model, random = VideoModel(), np.random.default_rng(1)
    steps = [(clip, index) for clip in clips for index in range(len(clip.cues))]
    # Within its set each clip has one vote, however long it is.
    sizes = Counter(clip.set for clip in clips)
    odds = np.array([SET_WEIGHTS[clip.set] / sizes[clip.set] / len(clip.cues) for clip, _ in steps])

    def summed_loss(alike: list[tuple[Clip, int]]) -> torch.Tensor:
        cues, counts = _vary(*batch_of(alike), random)
        # Less than is served: with all of it, the network grows too sure of itself on unseen scenes.
        densities = _densities(model(cues, *counts.shape[1:]), center_bias=0.3, resting_share=0.05)
        return (viewing.cross_entropy((densities + 1e-9).log(), counts) - 0.6 * viewing.nss(densities, counts)).sum()

    def loss() -> torch.Tensor:
        by_shape = defaultdict(list)
        for chosen in random.choice(len(steps), BATCH, p=odds / odds.sum()):
            clip, index = steps[chosen]
            by_shape[clip.counts[index].shape].append((clip, index))
        return torch.stack([summed_loss(alike) for alike in by_shape.values()]).sum() / BATCH

    descent.descend(name, model, descent.decayed(model.network, 4e-3, 0.1), STEPS, loss, lambda: "", reports=1)
    return model
