"""Networks of the one kind of layer that `nn/` runs."""

from dataclasses import dataclass
from enum import IntEnum

import torch
from torch import nn
from torch.nn import functional


class Activation(IntEnum):
    RELU = 0
    LINEAR = 1
    OUTPUT = 2


@dataclass(frozen=True)
class Layer:
    """As `nn::Convolution`: tensor 0 is the input, and layer i makes tensor i + 1."""

    source: int
    channels: int
    kernel: int = 3
    stride: int = 1
    depthwise: bool = False
    activation: Activation = Activation.RELU
    shortcut: int = -1

    @property
    def padding(self) -> int:
        return (self.kernel - 1) // 2 if self.kernel % 2 else (self.kernel - self.stride) // 2


class Network(nn.Module):
    def __init__(self, layers: list[Layer], input_channels: int = 3, normalised: bool = True) -> None:
        super().__init__()
        self.layers = layers
        self.pretrained_layers = 0  # The first layers keep the statistics that they were pretrained with.
        self.channels = [input_channels] + [layer.channels for layer in layers]
        self.convolutions = nn.ModuleList()
        self.norms = nn.ModuleList()
        for layer in layers:
            has_norm = normalised and layer.activation != Activation.OUTPUT
            groups = layer.channels if layer.depthwise else 1
            shape = (self.channels[layer.source], layer.channels, layer.kernel, layer.stride, layer.padding)
            self.convolutions.append(nn.Conv2d(*shape, groups=groups, bias=not has_norm))
            self.norms.append(nn.BatchNorm2d(layer.channels) if has_norm else nn.Identity())
        self.to(memory_format=torch.channels_last)

    def _convolve(self, index: int, source: torch.Tensor) -> torch.Tensor:
        convolution, norm = self.convolutions[index], self.norms[index]
        if index >= self.pretrained_layers:
            return norm(convolution(source))
        # Fixed statistics can be folded into the weights, which saves a third of the time.
        gains = norm.weight * (norm.running_var + norm.eps).rsqrt()
        weights, biases = convolution.weight * gains.view(-1, 1, 1, 1), norm.bias - gains * norm.running_mean
        layer = self.layers[index]
        if layer.depthwise and layer.stride > 1:
            # With a stride, the gradient in bfloat16 takes a hundred times as long as the convolution.
            dense = functional.conv2d(source, weights, biases, 1, layer.padding, 1, convolution.groups)
            return functional.max_pool2d(dense, 1, layer.stride)
        return functional.conv2d(source, weights, biases, layer.stride, layer.padding, 1, convolution.groups)

    def finish(self, index: int, convolved: torch.Tensor, tensors: list[torch.Tensor]) -> torch.Tensor:
        """What follows the convolution of layer `index`."""
        layer = self.layers[index]
        if layer.shortcut >= 0:
            shortcut = tensors[layer.shortcut]
            if shortcut.shape != convolved.shape:
                rows, columns = convolved.shape[2:]
                shortcut = functional.interpolate(shortcut, scale_factor=2)[:, :, :rows, :columns]
            convolved = convolved + shortcut
        return convolved.relu() if layer.activation == Activation.RELU else convolved

    def tensors(self, batch: torch.Tensor) -> list[torch.Tensor]:
        """The input, and every layer's result."""
        tensors = [batch.contiguous(memory_format=torch.channels_last)]
        for index, layer in enumerate(self.layers):
            tensors.append(self.finish(index, self._convolve(index, tensors[layer.source]), tensors))
        return tensors

    def forward(self, batch: torch.Tensor) -> torch.Tensor:
        return self.tensors(batch)[-1]

    def folded(self) -> "Network":
        """The same function without batch normalisation."""
        plain = Network(self.layers, self.channels[0], normalised=False)
        for source, norm, target in zip(self.convolutions, self.norms, plain.convolutions, strict=True):
            has_norm = isinstance(norm, nn.BatchNorm2d)
            fused = nn.utils.fuse_conv_bn_eval(source.eval(), norm.eval()) if has_norm else source
            target.load_state_dict(fused.state_dict())
        plain.eval()
        return plain
