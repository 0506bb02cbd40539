"""Muon (Jordan et al., 2024), which trains a small network in fewer steps than Adam does."""

from collections.abc import Iterable
from typing import Any

import torch


def _orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """With all singular values near 1, by Newton-Schulz steps. The matrix is no taller than it is wide."""
    result = (matrix / (matrix.norm() + 1e-12)).bfloat16()
    for _ in range(5):
        gram = result @ result.T
        result = torch.addmm(result, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), result, beta=3.4445)
    return result.float()


class Muon(torch.optim.Optimizer):
    """Biases and gains take Adam's steps. A rate means about the same as it does there."""

    def __init__(self, groups: Iterable[dict[str, Any]]) -> None:
        super().__init__(groups, {})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:
        for group in self.param_groups:
            for weights in group["params"]:
                state, gradient = self.state[weights], weights.grad
                mean = state.setdefault("mean", torch.zeros_like(weights)).lerp_(gradient, 0.07)
                if weights.dim() > 1:
                    matrix = gradient.lerp(mean, 0.93).flatten(1)
                    change = 0.2 * max(matrix.shape) ** 0.5 * _orthogonalised(matrix).view(weights.shape)
                else:
                    change = mean / (state.setdefault("square", gradient**2).lerp_(gradient**2, 0.02).sqrt() + 1e-8)
                weights.mul_(1 - group["lr"] * group["weight_decay"]).sub_(change, alpha=group["lr"])
