"""Trains the detector."""

import numpy as np
import torch

from training import descent, pictures
from training.faces import detect, loss, pruning
from training.faces.crops import CUT_OUT_SETS, Cropper
from training.faces.designs import TURNED
from training.faces.labels import Labelled, read_all
from training.muon import Muon
from training.network import Network

BATCH_PIXELS = 32 * 128 * 128


def held_out_scenes(labelled: list[Labelled]) -> list[Labelled]:
    return [item for item in labelled if pictures.is_held_out(item.path) and item.set not in CUT_OUT_SETS]


def for_training(labelled: list[Labelled]) -> list[Labelled]:
    return [item for item in labelled if not pictures.is_held_out(item.path)]


def start(network: Network, cropper: Cropper) -> None:
    pruning.start_from_resnet(network, pictures.to_batch([cropper.crop()[0] for _ in range(160)]))
    with torch.no_grad():
        network.convolutions[-1].weight *= 0.1
        network.convolutions[-1].bias.zero_()[[0, TURNED]] = -4


def train(
    name: str, network: Network, cropper: Cropper, steps: int, muon_rate: float = 0, landmark_weight: float = 0.6
) -> None:
    """With AdamW, unless there is a rate for Muon."""

    def batch_loss() -> torch.Tensor:
        crops, faces = zip(*(cropper.crop() for _ in range(BATCH_PIXELS // cropper.side**2)), strict=True)
        wanted = np.stack([loss.targets(each, cropper.side, cropper.knows_turns) for each in faces])
        batch = torch.from_numpy(np.stack(crops)).bfloat16().div_(255).permute(0, 3, 1, 2)
        with torch.autocast("cpu", torch.bfloat16):
            return loss.loss(network(batch), torch.from_numpy(wanted), landmark_weight)

    held_out = held_out_scenes(read_all())

    def report() -> str:
        plain = network.folded()
        crowd = [item for item in held_out if item.set == "crowd"]
        others = [item for item in held_out if item.set != "crowd"]
        return "average precision on held-out crowd {:.3f}, others {:.3f}".format(
            *(detect.average_precision(plain, part) for part in (crowd, others))
        )

    groups, method = descent.decayed(network, muon_rate or 3e-3, 0.08), Muon if muon_rate else descent.ADAM
    if muon_rate:  # The outputs have no common scale, so their layer gets a group of its own.
        groups.insert(1, {**groups[0], "params": [groups[0]["params"].pop()]})
    descent.descend(name, network, groups, steps, batch_loss, report, 1 + steps // 5000, method)
