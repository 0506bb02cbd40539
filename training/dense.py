"""Writes the weights of the small networks that src/dense runs."""

from collections.abc import Iterable
from pathlib import Path

import torch
from torch import Tensor, nn


def write(path: Path, parts: Iterable[Tensor | nn.Linear]) -> None:
    """As 16-bit floats, end to end. A layer gives its weights by input and output, and then its biases."""
    tensors = [each for part in parts for each in ((part,) if isinstance(part, Tensor) else (part.weight.T, part.bias))]
    path.write_bytes(torch.cat([each.detach().flatten() for each in tensors]).half().numpy().tobytes())
