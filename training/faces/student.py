"""Trains the detector."""

import numpy as np
import torch

from training import descent, pictures
from training.faces import detect, loss, pruning
from training.faces.crops import CUT_OUT_SETS, Cropper
from training.faces.labels import Labelled, read_all
from training.network import Network

BATCH_PIXELS = 32 * 128 * 128


def held_out_scenes() -> list[Labelled]:
    """With the labels that people gave them."""
    return [item for item in read_all() if pictures.is_held_out(item.path) and item.set not in CUT_OUT_SETS]


def cropper_of(labelled: list[Labelled], side: int, seed: int) -> Cropper:
    return Cropper([item for item in labelled if not pictures.is_held_out(item.path)], side, seed)


def start(network: Network, cropper: Cropper) -> None:
    pruning.start_from_resnet(network, pictures.to_batch([cropper.crop()[0] for _ in range(160)]))
    with torch.no_grad():
        network.convolutions[-1].weight *= 0.1
        network.convolutions[-1].bias.zero_()[[0, 11]] = -4


def train(name: str, network: Network, cropper: Cropper, steps: int, reports: int = 4, rate: float = 3e-3) -> None:
    def batch_loss() -> torch.Tensor:
        crops, faces = zip(*(cropper.crop() for _ in range(BATCH_PIXELS // cropper.side**2)), strict=True)
        with torch.autocast("cpu", torch.bfloat16):
            outputs = network(pictures.to_batch(list(crops)))
        return loss.loss(outputs, torch.from_numpy(np.stack([loss.targets(each, cropper.side) for each in faces])))

    held_out = held_out_scenes()

    def report() -> str:
        plain = network.folded()
        crowd = [item for item in held_out if item.set == "crowd"]
        others = [item for item in held_out if item.set != "crowd"]
        return "average precision on held-out crowd {:.3f}, others {:.3f}".format(
            *(detect.average_precision(plain, part) for part in (crowd, others))
        )

    descent.descend(name, network, descent.decayed(network, rate, 0.08), steps, batch_loss, report, reports)
