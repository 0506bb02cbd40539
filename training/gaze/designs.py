"""The appearance network: pretrained backbones under one small head."""

from dataclasses import dataclass

import timm
import torch
from torch import nn

from training.network import Activation, Layer, Network
from training.pictures import IMAGENET_DEVIATION, IMAGENET_MEAN

# Each cell of 8 pixels gives the log density of its four quarters, and then the logits of holding a face, a mouth, a
# person, an animal and a vehicle.
OUTPUTS = 9
HEAD = 48


@dataclass(frozen=True)
class Design:
    backbone: str
    blocks: int  # How many of its blocks are kept.
    pixels: int  # Of the input, whatever its shape.


V4 = "mobilenetv4_conv_small.e2400_r224_in1k"
DESIGNS = {
    "v4": Design(V4, 16, 73_728),
    "v4-small-input": Design(V4, 16, 40_960),
    "v4-large-input": Design(V4, 16, 110_592),
    "v4-to-stride-16": Design(V4, 10, 73_728),
    "v2": Design("mobilenetv2_100.ra_in1k", 16, 73_728),
}


def _backbone(design: Design) -> tuple[list[Layer], list[tuple[nn.Conv2d, nn.BatchNorm2d]]]:
    model = timm.create_model(design.backbone, pretrained=True).eval()
    blocks = [nn.Sequential(model.conv_stem, model.bn1)] + [block for stage in model.blocks for block in stage]
    layers: list[Layer] = []
    parts = []
    for block in blocks[: design.blocks + 1]:
        convolutions = [module for module in block.modules() if isinstance(module, nn.Conv2d)]
        norms = [module for module in block.modules() if isinstance(module, nn.BatchNorm2d)]
        start = len(layers)
        for convolution, norm in zip(convolutions, norms, strict=True):
            activation = Activation.LINEAR if isinstance(norm.act, nn.Identity) else Activation.RELU
            shortcut = start if getattr(block, "has_skip", False) and convolution is convolutions[-1] else -1
            shape = (convolution.out_channels, convolution.kernel_size[0], convolution.stride[0])
            layers.append(Layer(len(layers), *shape, convolution.groups > 1, activation, shortcut))
            parts.append((convolution, norm))
    return layers, parts


def _head(backbone: list[Layer]) -> list[Layer]:
    """Joins the last tensor of each stride, from the coarsest down to 8."""
    last_of_stride, stride = {}, 1
    for tensor, layer in enumerate(backbone, 1):
        stride *= layer.stride
        if stride >= 8 and (layer.activation == Activation.LINEAR or stride == 8) and not layer.depthwise:
            # The widening layer of a block that halves the size belongs to the next stride.
            is_widening = layer.activation == Activation.RELU and backbone[tensor - 2].activation == Activation.LINEAR
            if not is_widening:
                last_of_stride[stride] = tensor
    layers = list(backbone)
    top = max(last_of_stride)
    layers.append(Layer(last_of_stride.pop(top), 4 * HEAD, 1))
    layers.append(Layer(len(layers), HEAD, 1))
    layers.append(Layer(len(layers), HEAD))
    for stride in sorted(last_of_stride, reverse=True):
        layers.append(Layer(last_of_stride[stride], HEAD, 1, shortcut=len(layers)))
        layers.append(Layer(len(layers), HEAD if stride > 8 else 24))
    layers.append(Layer(len(layers), OUTPUTS, activation=Activation.OUTPUT))
    return layers


def build(design: Design) -> Network:
    """The network, whose pretrained layers are the backbone's."""
    layers, parts = _backbone(design)
    network = Network(_head(layers))
    with torch.no_grad():
        # The stem takes BGR from 0 to 1 instead of normalised RGB.
        stem, stem_norm = parts[0]
        stem.weight /= torch.tensor(IMAGENET_DEVIATION).view(1, 3, 1, 1)
        stem_norm.running_mean += (stem.weight * torch.tensor(IMAGENET_MEAN).view(1, 3, 1, 1)).sum((1, 2, 3))
        stem.weight.copy_(stem.weight.flip(1))
    for index, (convolution, norm) in enumerate(parts):
        network.convolutions[index].load_state_dict(convolution.state_dict())
        network.norms[index].load_state_dict(norm.state_dict())
    network.pretrained_layers = len(parts)
    nn.init.constant_(network.convolutions[-1].bias, -3)  # Most cells hold nothing.
    return network
