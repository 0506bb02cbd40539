"""The network that src/motion/shot_network.cc runs."""

from pathlib import Path

import torch
from torch import nn
from torch.nn import functional

from training import dense

ROWS, COLUMNS, BLOCK_CUES, PICTURE_CUES = 5, 8, 48, 56
CUE_BYTES = ROWS * COLUMNS * BLOCK_CUES + PICTURE_CUES
BLOCK_FEATURES, FEATURES = 32, 96


class ShotNetwork(nn.Module):
    """Two layers describe each block. Their mean and maximum join the picture's cues, and go through an LSTM."""

    def __init__(self) -> None:
        super().__init__()
        self.places = nn.Parameter(torch.zeros(ROWS, COLUMNS, BLOCK_FEATURES))
        self.block_in = nn.Linear(BLOCK_CUES, BLOCK_FEATURES)
        self.block_out = nn.Linear(BLOCK_FEATURES, BLOCK_FEATURES)
        self.frame = nn.Linear(2 * BLOCK_FEATURES + PICTURE_CUES, FEATURES)
        self.memory = nn.LSTM(FEATURES, FEATURES, batch_first=True)
        self.hidden = nn.Linear(2 * FEATURES, 64)
        self.verdict = nn.Linear(64, 4)
        with torch.no_grad():
            self.memory.bias_hh_l0[FEATURES : 2 * FEATURES] = torch.linspace(0, 3, FEATURES)  # Slow to forget.
            self.verdict.bias[:2] = torch.tensor([-5, -2])

    def forward(self, cues: torch.Tensor) -> torch.Tensor:
        """By film, frame and output."""
        films, frames = cues.shape[:2]
        places = self.places
        if self.training:  # As if the films were mirrored.
            places = places.flip([axis for axis in range(2) if torch.rand(()) < 0.5])
        with torch.autocast("cpu", torch.bfloat16):
            # A film at a time, which fits in the cache.
            pooled = torch.stack([self._pooled(film[:, :-PICTURE_CUES], places) for film in cues])
            features = self.frame(torch.cat([pooled, _centred(cues[..., -PICTURE_CUES:])], -1)).relu()
            features = functional.dropout(features, 0.2, self.training)
            remembered = functional.dropout(self.memory(features)[0], 0.1, self.training)
            hidden = self.hidden(torch.cat([features, remembered], -1)).relu()
        return self.verdict(hidden.float()).view(films, frames, -1)

    def _pooled(self, cues: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
        blocks = self.block_in(_centred(cues).view(-1, ROWS, COLUMNS, BLOCK_CUES)) + places.bfloat16()
        planes = self.block_out(blocks.relu_()).relu_().permute(0, 3, 1, 2)
        pools = (pool(planes, (ROWS, COLUMNS)) for pool in (functional.avg_pool2d, functional.max_pool2d))
        return torch.cat([pool.flatten(1) for pool in pools], 1)

    def write(self, path: Path) -> None:
        """As `Parameters` in the C++."""
        memory = self.memory
        gates = (torch.cat([memory.weight_ih_l0, memory.weight_hh_l0], 1).T, memory.bias_ih_l0 + memory.bias_hh_l0)
        dense.write(path, [self.places, *gates, self.block_in, self.block_out, self.frame, self.hidden, self.verdict])


def _centred(cues: torch.Tensor) -> torch.Tensor:
    return cues.bfloat16().sub_(128).mul_(1 / 64)
