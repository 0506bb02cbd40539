"""Starts the detector as a pruned ResNet-18.

Each layer takes over the most independent channels of one of ResNet's, and its weights are solved by least squares to
give them from what the layers before it now offer.
"""

import scipy.linalg
import timm
import torch
from torch.nn import functional

from training.network import Network
from training.pictures import to_imagenet

RESNET = "resnet18.a1_in1k"
# What each of the first layers stands for, before its ReLU.
ORIGINALS = ["bn1", "layer2.0.bn1", "layer2.1", "layer3.0.bn1", "layer3.0", "layer3.1", "layer4.0.bn1", "layer4.0"]


def _original_values(batch: torch.Tensor) -> dict[str, torch.Tensor]:
    resnet = timm.create_model(RESNET, pretrained=True).eval()
    values: dict[str, torch.Tensor] = {}
    for name in ORIGINALS:
        relu = resnet.get_submodule(name.replace("bn1", "act1") if name.endswith("bn1") else f"{name}.act2")
        relu.register_forward_pre_hook(lambda _, inputs, name=name: values.update({name: inputs[0].clone()}))
    resnet(to_imagenet(batch))
    values["bn1"] = values["bn1"][:, :, 1::2, 1::2]
    return values


def _rows(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.flatten(2).transpose(1, 2).flatten(0, 1)


@torch.no_grad()
def start_from_resnet(network: Network, batch: torch.Tensor) -> None:
    originals = _original_values(batch)
    for norm in network.norms:
        norm.momentum = 1.0
    for index, name in enumerate(ORIGINALS):
        layer = network.layers[index]
        wanted = _rows(originals[name])
        active = wanted.relu() - wanted.relu().mean(0)
        order = scipy.linalg.qr((active.T @ active).numpy(), pivoting=True)[2]
        wanted = wanted[:, order[: layer.channels].tolist()]
        source = network.tensors(batch)[layer.source]
        patches = _rows(functional.unfold(source, layer.kernel, padding=layer.padding, stride=layer.stride))
        patches -= patches.mean(0)
        products = patches.T @ patches
        ridge = 0.02 * products.diagonal().mean() * torch.eye(len(products))
        weights = torch.linalg.solve(products + ridge, patches.T @ wanted).T
        weights /= weights.norm(dim=1, keepdim=True) * 3**0.5  # The usual start; normalisation undoes the scale.
        network.convolutions[index].weight.copy_(weights.view(network.convolutions[index].weight.shape))
        network.norms[index].bias.copy_((wanted.mean(0) / wanted.std(0)).clamp(-0.7, 0.7))
    for norm in network.norms:
        norm.momentum = 0.1
