"""Writes models/learned-text-1.nn. Stages that are done are not repeated."""

import numpy as np
import torch
from torch.nn import functional

from training import descent, export, places
from training.muon import Muon
from training.network import Network
from training.text import bank, design, grounds, loss
from training.text.scenes import Composer

# Their steps and rates. Each network tells the next which photographs can be shown upright.
STAGES = {"first": (2_000, 5e-3), "second": (3_000, 3e-3), "third": (8_000, 3e-3)}
BATCH = 8


def train(name: str, network: Network, composer: Composer, steps: int, rate: float) -> None:
    counts = torch.zeros(3)  # Of cells since the last report: in lines, found there, and found far from any.

    def batch_loss() -> torch.Tensor:
        scenes = [composer.scene() for _ in range(BATCH)]
        target = torch.from_numpy(np.stack([loss.targets(scene) for scene in scenes]))
        cells = design.cells(network, [scene.gray for scene in scenes])
        false, true = loss.false_logits(cells.detach(), target), target[:, 0] > 0
        counts.add_(torch.stack([true.sum(), (true & (cells[:, 0] > 0)).sum(), (false > 0).sum()]))
        # One false cell makes no line, so it takes three in a row.
        for scene, logits in zip(scenes, functional.avg_pool2d(false, (1, 3), 1, (0, 1)), strict=True):
            if scene.view_at and logits.max() > 0:
                row, column = divmod(int(logits.argmax()), logits.shape[1])
                composer.hard.append(scene.view_at(column * design.CELL_WIDTH, row * design.CELL_HEIGHT))
        return loss.loss(cells, target)

    def report() -> str:
        found, false = (counts[1:] / counts[0]).tolist()
        counts.zero_()
        return f"cells found {found:.3f}, false {false:.4f}"

    descent.descend(name, network, descent.decayed(network, rate, 0.05), steps, batch_loss, report, method=Muon)


def main() -> None:
    torch.manual_seed(1)
    lines, photographs, network = bank.load(), grounds.load(), design.untrained()
    for seed, (name, (steps, rate)) in enumerate(STAGES.items()):
        if seed > 0:
            grounds.mark_own_text(photographs, network.folded())
        composer = Composer(lines, photographs, seed)
        train(f"text/{name}", network, composer, steps, rate)
    batches = [design.to_batch([composer.scene().gray for _ in range(16)]) for _ in range(8)]
    export.export(network, batches, places.MODELS / "learned-text-1.nn")


if __name__ == "__main__":
    main()
