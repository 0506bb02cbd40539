"""Trains each design briefly, scores it on held-out pictures, and writes it for `bench-networks` to time."""

import sys

import torch

from training import places
from training.faces import designs, finish, relabel, student
from training.faces.__main__ import first_detector
from training.faces.crops import Cropper
from training.network import Network

STEPS = 1_500


def main() -> None:
    labelled = relabel.relabel(first_detector().folded())
    for name in sys.argv[1:] or designs.DESIGNS:
        torch.manual_seed(1)
        network, cropper = Network(designs.DESIGNS[name]), Cropper(student.for_training(labelled), side=128, seed=1)
        student.start(network, cropper)
        student.train(f"faces/design-{name}", network, cropper, STEPS)
        finish.write(network, labelled, cropper, places.work(f"faces/design-{name}.nn"))


if __name__ == "__main__":
    main()
