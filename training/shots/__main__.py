"""python -m training.shots writes models/shots-1.bin."""

import torch
from torch.nn import functional

from training import descent, places
from training.shots.examples import CUT, DUE, ROOT_AGE, SINCE_END, Examples, examples
from training.shots.model import ShotNetwork

FILMS, RESTLESS_FILMS, HELD_OUT_FILMS = 850, 220, 40
STEPS = 1900
FILMS_IN_STEP = (6, 2)  # Ordinary and restless ones.
SHARES = torch.tensor([6, 1, 0.35, 0.5])  # Of each output in the loss.


def losses(model: ShotNetwork, data: Examples) -> torch.Tensor:
    outputs = model(data.cues)
    values, weights = data.targets.unbind(-1)
    odds = functional.binary_cross_entropy_with_logits(
        outputs[..., :ROOT_AGE], values[..., :ROOT_AGE], reduction="none"
    )
    return (torch.cat([odds, (outputs - values)[..., ROOT_AGE:].abs()], -1) * weights).mean((0, 1))


def main() -> None:
    torch.manual_seed(0)
    held_out = examples(HELD_OUT_FILMS, held_out=True)
    sets = (examples(FILMS), examples(RESTLESS_FILMS, restless=True))
    model = ShotNetwork()

    def loss() -> torch.Tensor:
        films = [
            (data, i)
            for data, count in zip(sets, FILMS_IN_STEP, strict=True)
            for i in torch.randint(len(data.cues), (count,)).tolist()
        ]
        cues, targets = zip(*((data.cues[i], data.targets[i]) for data, i in films), strict=True)
        return losses(model, Examples(torch.stack(cues), torch.stack(targets))) @ SHARES

    def report() -> str:
        held = losses(model, held_out)
        parts = f"cut {held[CUT]:.4f}, due {held[DUE]:.4f}, first {held[ROOT_AGE]:.4f}, last {held[SINCE_END]:.4f}"
        return f"held out {held @ SHARES:.3f} ({parts})"

    descent.descend("shots/network", model, descent.decayed(model, 6e-3, 0.15), STEPS, loss, report, reports=6)
    model.write(places.MODELS / "shots-1.bin")


if __name__ == "__main__":
    main()
