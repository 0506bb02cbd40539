"""Writes models/talk-1.bin, and prints the scores of left-out clips."""

import torch

from training import places
from training.talk import held_out, stages, tracks


def main() -> None:
    everything = tracks.read_all()
    folds = [held_out.split(everything, fold) for fold in range(held_out.FOLDS)]
    trials = [(stages.train_parts(f"fold-{i}", seen), unseen) for i, (seen, unseen) in enumerate(folds)]
    model = stages.train_parts("all", everything)
    torch.manual_seed(1)
    scenes = [(*stages.scenes(trial, unseen), stages.duels(trial, unseen)) for trial, unseen in trials]
    stages.train_mix(model, *(torch.cat(parts, 1) for parts in zip(*scenes, strict=True)))
    model.save(places.MODELS / "talk-1.bin")

    for trial, _ in trials:
        trial.mix = model.mix
    for name in ("find", "grid", "puppets"):
        plain = [(trial, [t for t in unseen if t.set == name and t.variant == 0]) for trial, unseen in trials]
        lips, talking, labels = torch.cat([held_out.by_tick(*each) for each in plain], 1)
        print(f"{name}: AUC {held_out.auc(lips, labels):.3f} by the lips")
        if name != "puppets":
            shares = ", ".join(f"{held_out.pairs(*each):.2f}" for each in plain)
            print(f"{name}: AUC {held_out.auc(talking, labels):.3f} with sound; pairs, by fold: {shares}")


if __name__ == "__main__":
    main()
