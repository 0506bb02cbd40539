"""The detector's layers, and what its outputs mean. src/text/learned_text.cc reads them."""

import numpy as np
import torch
from torch.nn import functional

from training.network import Activation, Layer, Network
from training.pictures import Picture

BLOCK = 4  # The input holds each square of so many grey pixels a side as the channels of one.
CELL_WIDTH, CELL_HEIGHT = 8, 4  # Each output holds two cells, one above the other.
# At each cell: the logit that the middle of a line runs through it; and in UNITs, how far that lies below the cell's
# centre, the logarithm of its height, and the distances to its left and right ends, up to MAX_REACH.
FIELDS = 5
UNIT = 16
MAX_REACH = 1.5

LAYERS = [
    Layer(0, 32),
    Layer(1, 48, stride=2),
    Layer(2, 48),
    Layer(3, 64, stride=2),
    Layer(4, 64, shortcut=4),
    Layer(5, 64, stride=2),
    Layer(6, 64, shortcut=6),
    Layer(7, 48, 1),
    Layer(5, 48, 1, shortcut=8),
    Layer(9, 48),
    Layer(3, 48, 1, shortcut=10),
    Layer(11, 32),
    Layer(12, 2 * FIELDS, 1, activation=Activation.OUTPUT),
]


def untrained() -> Network:
    network = Network(LAYERS, input_channels=BLOCK**2)
    with torch.no_grad():
        # Filters that sum to zero see strokes from the first step on, and not the brightness.
        stem = network.convolutions[0].weight
        stem -= stem.mean((1, 2, 3), keepdim=True)
        network.convolutions[-1].weight *= 0.1
        network.convolutions[-1].bias.zero_()[::FIELDS] = -3
    return network


def to_batch(pictures: list[Picture]) -> torch.Tensor:
    blocks = functional.pixel_unshuffle(torch.from_numpy(np.stack(pictures))[:, None], BLOCK)
    return blocks.contiguous(memory_format=torch.channels_last).float() / 255


def cells(network: Network, pictures: list[Picture]) -> torch.Tensor:
    """By picture, field, row and column."""
    with torch.autocast("cpu", torch.bfloat16):
        outputs: torch.Tensor = network(to_batch(pictures))
    return outputs.float().unflatten(1, (2, FIELDS)).permute(0, 2, 3, 1, 4).flatten(2, 3)
