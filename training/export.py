"""Quantises a network and writes the file that `nn/` reads. docs/training.md gives the format."""

import struct
import zlib
from pathlib import Path

import torch
from torch.nn import functional

from training.network import Activation, Network

MAX_WEIGHT = 63
LEVELS = {Activation.RELU: (0, 255), Activation.LINEAR: (-128, 127)}


def _balance(network: Network, batches: list[torch.Tensor]) -> None:
    """Gives all channels of a tensor one range, since they share a step. The function stays the same."""
    tied = list(range(len(network.channels)))  # Tensors that are added must be scaled alike.
    for tensor, layer in enumerate(network.layers, 1):
        if layer.shortcut >= 0:
            tied[tensor] = tied[layer.shortcut]
    peaks = {group: torch.zeros(network.channels[group]) for group in tied}
    for batch in batches:
        for group, values in zip(tied, network.tensors(batch), strict=True):
            peaks[group] = torch.maximum(peaks[group], values.abs().amax((0, 2, 3)))
    # Half of the way, since what the values gain in precision, the next layer's weights lose.
    gains = {group: (peak.max() / peak.clamp(min=peak.max() / 64)).sqrt() for group, peak in peaks.items()}
    for tensor, (layer, convolution) in enumerate(zip(network.layers, network.convolutions, strict=True), 1):
        if layer.activation != Activation.OUTPUT:
            convolution.weight *= gains[tied[tensor]].view(-1, 1, 1, 1)
            convolution.bias *= gains[tied[tensor]]
        if layer.source > 0:
            convolution.weight /= gains[tied[layer.source]].view((-1, 1, 1, 1) if layer.depthwise else (1, -1, 1, 1))


def _best_step(values: torch.Tensor, low: int, high: int) -> float:
    """The step with the least squared error, of rounding and clipping together."""
    sample = values.flatten()[:: max(1, values.numel() // 200_003) | 1]
    steps = float(values.abs().max().clamp(min=1e-6)) / high * torch.linspace(0.3, 1, 15)
    errors = [((sample / step).round().clamp(low, high) * step - sample).square().sum() for step in steps]
    return float(steps[torch.stack(errors).argmin()])


def export(trained: Network, batches: list[torch.Tensor], path: Path) -> None:
    """`batches` are typical inputs of one size, which set the ranges."""
    network = trained.folded()
    body = struct.pack("<2i", network.channels[0], len(network.layers))
    with torch.no_grad():
        _balance(network, batches)
        exact = network.tensors(torch.cat(batches))
        rounded = [exact[0]]
        for index, (layer, convolution) in enumerate(zip(network.layers, network.convolutions, strict=True)):
            weight_steps = (convolution.weight.abs().amax((1, 2, 3), keepdim=True) / MAX_WEIGHT).clamp(min=1e-9)
            weights = (convolution.weight / weight_steps).round()
            geometry = (layer.stride, layer.padding, 1, convolution.groups)
            products = functional.conv2d(rounded[layer.source], weights * weight_steps, None, *geometry)
            # Bias correction: the bias cancels the mean error of all rounding so far.
            biases = (convolution(exact[layer.source]) - products).mean((0, 2, 3))
            result = network.finish(index, products + biases.view(1, -1, 1, 1), rounded)
            step = 1.0
            if layer.activation != Activation.OUTPUT:
                step = _best_step(result, *LEVELS[layer.activation])
                result = (result / step).round().clamp(*LEVELS[layer.activation]) * step
            rounded.append(result)
            shape = (layer.channels, layer.kernel, layer.stride, layer.padding, layer.depthwise)
            body += struct.pack("<8if", layer.source, layer.shortcut, *shape, layer.activation, step)
            body += b"".join(part.numpy().tobytes() for part in (weight_steps, biases, weights.to(torch.int8)))
    path.write_bytes(b"fovea-nn" + struct.pack("<2I", 1, zlib.crc32(body)) + body)
