"""The training loop of every network."""

import functools
import time
from collections.abc import Callable, Iterable
from typing import Any

import torch

from training import places

ADAM = functools.partial(torch.optim.AdamW, betas=(0.9, 0.98), fused=True)


def descend(
    name: str,
    model: torch.nn.Module,
    groups: Iterable[dict[str, Any]],
    steps: int,
    loss: Callable[[], torch.Tensor],
    report: Callable[[], str],
    reports: int = 4,
    method: Callable[[Iterable[dict[str, Any]]], torch.optim.Optimizer] = ADAM,
) -> None:
    """With a short warm-up and a linear decay. A run that was stopped goes on from its last checkpoint."""
    optimiser = method(groups)
    warm_up = min(200, steps // 10)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / warm_up, 1, 1.3 * (steps - step) / steps)
    )
    parts, checkpoint = (model, optimiser, schedule), places.work(f"{name}.pt")
    if checkpoint.exists():
        for part, state in zip(parts, torch.load(checkpoint), strict=True):
            part.load_state_dict(state)
    losses, start = [], time.process_time()
    for step in range(schedule.last_epoch + 1, steps + 1):
        model.train()
        value = loss()
        value.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 5)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        losses.append(float(value.detach()))
        is_report = step * reports % steps < reports
        if is_report or step % 500 == 0:
            torch.save([part.state_dict() for part in parts], checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
        if is_report:
            model.eval()
            with torch.no_grad():
                seconds = time.process_time() - start
                print(f"{name}: step {step}, {seconds:.0f} s, loss {sum(losses) / len(losses):.3f}, {report()}")
            losses.clear()
    model.eval()


def restore(name: str, model: torch.nn.Module) -> None:
    model.load_state_dict(torch.load(places.work(f"{name}.pt"))[0])
    model.eval()


def decayed(model: torch.nn.Module, rate: float, decay: float) -> list[dict[str, Any]]:
    """Groups for `descend`, in which only the filters decay."""
    return [
        {"params": [p for p in model.parameters() if p.dim() > 1], "lr": rate, "weight_decay": decay},
        {"params": [p for p in model.parameters() if p.dim() <= 1], "lr": rate, "weight_decay": 0},
    ]
