"""Muon (Jordan et al., 2024), which trains a small convolutional network further than AdamW in the same steps."""

from collections.abc import Iterable
from typing import Any

import torch

MOMENTUM = 0.95


def _orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """Brings all singular values near to 1, by the paper's Newton-Schulz steps."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    result = (matrix / (matrix.norm() + 1e-7)).bfloat16()
    for _ in range(5):
        gram = result @ result.T
        result = torch.addmm(result, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), result, beta=3.4445)
    return result


class Muon(torch.optim.AdamW):
    """Steps the first group's filters along their orthogonalised momentum, and leaves the other groups to AdamW."""

    def __init__(self, groups: Iterable[dict[str, Any]]) -> None:
        super().__init__(groups, betas=(0.9, 0.98), fused=True)
        self.param_groups[0]["momenta"] = [torch.zeros_like(each) for each in self.param_groups[0]["params"]]

    @torch.no_grad()
    def step(self) -> None:
        group = self.param_groups[0]
        for weights, momentum in zip(group["params"], group["momenta"], strict=True):
            momentum.lerp_(weights.grad, 1 - MOMENTUM)
            direction = weights.grad.lerp(momentum, MOMENTUM).permute(0, 2, 3, 1)  # As it lies in memory.
            update = _orthogonalised(direction.flatten(1)).view(direction.shape).permute(0, 3, 1, 2)
            weights.mul_(1 - group["lr"] * group["weight_decay"])
            # As long as a typical step of AdamW, so that both take one rate.
            weights.sub_(update, alpha=0.2 * group["lr"] * max(len(weights), weights[0].numel()) ** 0.5)
            weights.grad = None
        super().step()
