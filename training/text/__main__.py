"""Writes models/learned-text-1.nn. Stages that are done are not repeated."""

import numpy as np
import torch

from training import descent, export, places
from training.network import Network
from training.text import bank, design, grounds, loss
from training.text.muon import Muon
from training.text.scenes import Composer

FIRST_STEPS = 2_400
SECOND_STEPS = 4_800
BATCH = 8


def train(name: str, network: Network, composer: Composer, steps: int, rate: float) -> None:
    counts = torch.zeros(3)  # Of cells since the last report: in lines, found there, and found far from any.

    def batch_loss() -> torch.Tensor:
        scenes = [composer.scene() for _ in range(BATCH)]
        target = torch.from_numpy(np.stack([loss.targets(scene) for scene in scenes]))
        cells = design.cells(network, [scene.gray for scene in scenes])
        false, true = loss.false_logits(cells.detach(), target), target[:, 0] > 0
        counts.add_(torch.stack([true.sum(), (true & (cells[:, 0] > 0)).sum(), (false > 0).sum()]))
        for scene, logits in zip(scenes, false, strict=True):
            if scene.view_at and logits.max() > 0:
                row, column = divmod(int(logits.argmax()), logits.shape[1])
                composer.hard.append(scene.view_at(column * design.CELL_WIDTH, row * design.CELL_HEIGHT))
        return loss.loss(cells, target)

    def report() -> str:
        found, false = (counts[1:] / counts[0]).tolist()
        counts.zero_()
        return f"cells found {found:.3f}, false {false:.4f}"

    descent.descend(name, network, descent.decayed(network, rate, 0.05), steps, batch_loss, report, 8, Muon)


def main() -> None:
    torch.manual_seed(1)
    lines, photographs, network = bank.load(), grounds.load(), design.untrained()
    train("text/first", network, Composer(lines, photographs, upright_share=0, seed=1), FIRST_STEPS, 5e-3)
    grounds.mark_own_text(photographs, network.folded())
    composer = Composer(lines, photographs, upright_share=0.7, seed=2)
    train("text/second", network, composer, SECOND_STEPS, 3e-3)
    batches = [design.to_batch([composer.scene().gray for _ in range(16)]) for _ in range(8)]
    export.export(network, batches, places.MODELS / "learned-text-1.nn")


if __name__ == "__main__":
    main()
