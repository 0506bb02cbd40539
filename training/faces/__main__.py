"""Writes models/learned-faces-2.nn. Stages that are done are not repeated."""

import torch

from training import places
from training.faces import designs, finish, labels, relabel, student
from training.faces.crops import Cropper
from training.faces.hard_crops import HardCropper
from training.network import Network

FIRST_STEPS = 5_000
SECOND_STEPS = 22_000
THIRD_STEPS = 7_000


def first_detector() -> Network:
    """From people's labels alone."""
    torch.manual_seed(1)
    network = Network(designs.DESIGNS["middle"])
    cropper = Cropper(student.for_training(labels.read_all()), side=128, seed=1)
    student.start(network, cropper)
    student.train("faces/first", network, cropper, FIRST_STEPS)
    return network


def main() -> None:
    network = first_detector()
    cropper = HardCropper(student.for_training(relabel.relabel(network.folded())), side=160, seed=2)
    student.train("faces/second", network, cropper, SECOND_STEPS, muon_rate=3e-3, landmark_weight=1.2)
    labelled = relabel.relabel(network.folded(), second_round=True)
    cropper = HardCropper(student.for_training(labelled), side=192, seed=3)
    student.train("faces/third", network, cropper, THIRD_STEPS, muon_rate=1e-3, landmark_weight=1.2)
    finish.write(network, labelled, cropper, places.MODELS / "learned-faces-2.nn")


if __name__ == "__main__":
    main()
