"""Trains the appearance network, on fixations and on the teachers' maps and labels."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from training import augment, descent, pictures
from training.gaze import designs, fixations, viewing
from training.muon import Muon
from training.network import Network
from training.pictures import Floats, Picture

BATCH = 8
CELL = 4  # Pixels of the input to a cell of the map.
FROZEN_LAYERS = 5  # Edges and textures need no more training, and cost the most.
PART_WEIGHTS = torch.tensor([6, 12, 1.5, 1.5, 1.5])  # In the loss. Faces and mouths cover few cells.

Image = TypeVar("Image", Floats, Picture)
read = cache(pictures.read)


def input_size(width: float, height: float, pixels: int) -> tuple[int, int]:
    """As in `src/saliency/`: about that many pixels, in multiples of 16."""
    aspect = min(max(width / height, 1 / 4), 4)
    short = round((pixels / max(aspect, 1 / aspect)) ** 0.5 / 16) * 16
    long = round(pixels / short / 16) * 16
    return (long, short) if aspect >= 1 else (short, long)


class Student(nn.Module):
    def __init__(self, design: designs.Design) -> None:
        super().__init__()
        self.pixels = design.pixels
        self.network: Network = designs.build(design)
        self.viewing = viewing.Viewing(len(fixations.SETS), fixations.TYPICAL_SETS)

    def forward(self, batch: list[Picture]) -> tuple[torch.Tensor, torch.Tensor]:
        """The logits of gaze, and at half their resolution those of faces, mouths and each kind of subject."""
        with torch.autocast("cpu", torch.bfloat16):
            outputs = self.network(pictures.to_batch(batch)).float()
        return functional.pixel_shuffle(outputs[:, :4], 2)[:, 0], outputs[:, 4:]

    def whole(self, picture: Picture) -> Picture:
        return pictures.resize(picture, *input_size(picture.shape[1], picture.shape[0], self.pixels))


@dataclass
class TrainingSet:
    fixations: dict[Path, Floats]
    maps: dict[Path, Floats] = field(default_factory=dict)
    faces: dict[Path, Floats] = field(default_factory=dict)  # Centre, size and mouth, in shares of the picture's sides.
    subjects: dict[Path, Floats] = field(default_factory=dict)


class Crop:
    """A random window on a picture, in shares of its sides. It is mirrored if its width is negative."""

    def __init__(self, path: Path, size: tuple[int, int], random: np.random.Generator, smallest: float) -> None:
        self.path, self.size = path, size
        height, width = read(path).shape[:2]
        aspect = size[0] / size[1] / (width / height) * np.exp(random.normal(0, 0.08))
        extent = np.minimum([aspect, 1 / aspect], 1) * min(1, random.uniform(smallest, 1.1))
        self.corner, self.extent = random.uniform(0, 1 - extent), extent
        if random.random() < 0.5:
            self.corner, self.extent = self.corner + [extent[0], 0], extent * [-1, 1]

    def of(self, whole: Image, cell: int) -> Image:
        columns, rows = self.size[0] // cell, self.size[1] // cell
        sides = np.array(whole.shape[1::-1])
        scale = self.extent * sides / (columns, rows)
        matrix = np.column_stack([np.diag(scale), self.corner * sides + scale / 2 - 0.5])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        part: Image = cv2.warpAffine(whole, matrix, (columns, rows), flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return part

    def counts(self, points: Floats) -> Floats:
        return fixations.histogram((points - self.corner) / self.extent, self.size[0] // CELL, self.size[1] // CELL)

    def places(self, cell: int) -> Floats:
        """Two planes: where each cell lies in the whole picture."""
        columns, rows = self.size[0] // cell, self.size[1] // cell
        shares = (np.mgrid[:rows, :columns][::-1] + 0.5) / np.array([columns, rows])[:, None, None]
        planes: Floats = (self.corner[:, None, None] + shares * self.extent[:, None, None]).astype(np.float32)
        return planes

    def heat(self, centres: Floats, radii: Floats) -> Floats:
        """A plateau around each centre, at least a cell wide."""
        offsets = self.places(2 * CELL) - centres[:, :, None, None]
        radii = np.maximum(radii, np.abs(self.extent) * 5 / self.size)[:, :, None, None]
        heat: Floats = np.exp(-0.5 * np.square(offsets / radii).sum(1) ** 2).max(0, initial=0).astype(np.float32)
        return heat

    def parts(self, faces: Floats, subjects: Floats) -> Floats:
        """The planes that the network gives beside gaze."""
        heats = [self.heat(faces[:, :2], 0.37 * faces[:, 2:4]), self.heat(faces[:, 4:], faces[:, 2:4] * (0.21, 0.13))]
        planes: Floats = np.concatenate([heats, self.of(subjects, 2 * CELL).transpose(2, 0, 1)])
        return planes


def _stack(planes: list[Floats]) -> torch.Tensor:
    return torch.from_numpy(np.stack(planes))


def _as_filmed(picture: Picture, random: np.random.Generator) -> Picture:
    picture = augment.recolour(picture, random, 0.45)
    if random.random() < 0.06:  # The smear of a pan.
        return np.asarray(cv2.blur(picture, (int(random.choice([3, 5, 7])), 1)))
    return augment.degrade(picture, random) if random.random() < 0.5 else picture


def _loss(student: Student, crops: list[Crop], examples: TrainingSet, random: np.random.Generator) -> torch.Tensor:
    logits, part_logits = student([_as_filmed(crop.of(read(crop.path), 1), random) for crop in crops])
    radii = (2 * _stack([crop.places(CELL) for crop in crops]) - 1).square()
    total = torch.zeros(())
    watched = [index for index, crop in enumerate(crops) if crop.path in examples.fixations]
    if watched:
        datasets = torch.tensor([fixations.SETS.index(fixations.set_of(crops[i].path)) for i in watched])
        counts = _stack([crops[i].counts(examples.fixations[crops[i].path]) for i in watched])
        log_densities = student.viewing(logits[watched], datasets, radii[watched])
        total += (viewing.cross_entropy(log_densities, counts) - 0.25 * viewing.nss(log_densities.exp(), counts)).sum()
    if examples.maps:
        center_bias = viewing.CENTER_BIAS * radii.sum(1)
        soft_targets = viewing.normalised(
            _stack([crop.of(examples.maps[crop.path], CELL) for crop in crops]) - center_bias
        ).exp()
        log_densities = viewing.normalised(logits - center_bias)
        total += (
            viewing.cross_entropy(log_densities, soft_targets) - 0.25 * viewing.nss(log_densities.exp(), soft_targets)
        ).sum()
    if examples.faces:
        parts = _stack([crop.parts(examples.faces[crop.path], examples.subjects[crop.path]) for crop in crops])
        errors = functional.binary_cross_entropy_with_logits(part_logits, parts, reduction="none")
        total += (errors.mean((2, 3)) * PART_WEIGHTS).sum()
    return total / len(crops)


def scores(student: Student, paths: list[Path]) -> dict[str, float]:
    """The mean NSS of each dataset, with the neutral centre bias."""
    values = defaultdict(list)
    for path in paths:
        densities = viewing.neutral(student([student.whole(read(path))])[0])
        counts = fixations.histogram(fixations.of_stills()[path], densities.shape[2], densities.shape[1])
        values[fixations.set_of(path)].append(float(viewing.nss(densities, torch.from_numpy(counts)[None])))
    return {name: float(np.mean(each)) for name, each in values.items()}


def _groups(student: Student) -> list[dict[str, Any]]:
    """The first is for Muon. At six times its rate, the backbone forgets more than it learns."""
    network = student.network
    filters: list[nn.Parameter] = []
    rest: list[nn.Parameter] = []
    layers = [nn.ModuleList(pair) for pair in zip(network.convolutions, network.norms, strict=True)]
    for index, layer in enumerate(network.layers[: network.pretrained_layers]):
        # On a CPU the gradients of wide depthwise filters take longer than everything else.
        if index < FROZEN_LAYERS or layer.kernel > 3:
            layers[index].requires_grad_(False)
            continue
        weights, *others = layers[index].parameters()
        (rest if layer.depthwise else filters).append(weights)
        rest += others
    return [
        {"params": filters, "lr": 3.5e-4, "weight_decay": 0.03},
        {"params": rest, "lr": 2e-4, "weight_decay": 0},
        *descent.decayed(nn.ModuleList(layers[network.pretrained_layers :]), 2.5e-3, 0.05),
        *descent.decayed(student.viewing, 3e-3, 0),
    ]


def train(
    name: str, student: Student, examples: TrainingSet, checked: list[Path], steps: int, reports: int = 4
) -> None:
    random = np.random.default_rng(steps)
    by_size = defaultdict(list)
    for path in [*examples.fixations, *(path for path in examples.maps if path not in checked)]:
        height, width = read(path).shape[:2]
        by_size[input_size(width, height, student.pixels)].append(path)
    sizes = [size for size, paths in by_size.items() for _ in paths]
    everything = [path for paths in by_size.values() for path in paths]

    def loss() -> torch.Tensor:
        # A quarter of the batches take their shape from no picture, so that landscapes teach portrait and video too.
        size = sizes[random.integers(len(sizes))]
        paths = by_size[size]
        if len(paths) < 50 or random.random() < 0.25:
            size, paths = input_size(np.exp(random.uniform(-0.6, 0.8)), 1, student.pixels), everything
        crops = [Crop(paths[i], size, random, 0.62) for i in random.integers(len(paths), size=BATCH)]
        return _loss(student, crops, examples, random)

    def report() -> str:
        return "NSS " + ", ".join(f"{name} {value:.3f}" for name, value in scores(student, checked).items())

    descent.descend(name, student, _groups(student), steps, loss, report, reports, Muon)
