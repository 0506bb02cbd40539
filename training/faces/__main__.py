"""Writes models/learned-faces-2.nn. Stages that are done are not repeated."""

import torch

from training import places
from training.faces import designs, finish, labels, relabel, student
from training.network import Network

FIRST_STEPS = 5_000
SECOND_STEPS = 33_000
THIRD_STEPS = 10_000


def first_detector() -> Network:
    """From people's labels alone."""
    torch.manual_seed(1)
    network, cropper = Network(designs.DESIGNS["middle"]), student.cropper_of(labels.read_all(), side=128, seed=1)
    student.start(network, cropper)
    student.train("faces/first", network, cropper, FIRST_STEPS)
    return network


def main() -> None:
    network = first_detector()
    cropper = student.cropper_of(relabel.relabel(network.folded()), side=160, seed=2)
    student.train("faces/second", network, cropper, SECOND_STEPS, reports=6)
    cropper = student.cropper_of(relabel.relabel(network.folded(), second_round=True), side=192, seed=3)
    student.train("faces/third", network, cropper, THIRD_STEPS, rate=1e-3)
    finish.write(network, cropper, places.MODELS / "learned-faces-2.nn")


if __name__ == "__main__":
    main()
