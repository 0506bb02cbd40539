"""Model-labelled people, animals and vehicles, which is what a camera follows.

DETR finds their boxes in a part of the pictures. A small head on the frozen DINOv2 features learns from those boxes,
and gives every picture a map that keeps to the outlines.
"""

import pickle
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from transformers import DetrForObjectDetection

from training import descent, dino, pictures, places
from training.gaze import features
from training.pictures import Floats

KINDS = (
    ("person",),
    ("bird", "cat", "dog", "horse", "sheep", "cow", "elephant", "bear", "zebra", "giraffe"),
    ("bicycle", "car", "motorcycle", "airplane", "bus", "train", "truck", "boat"),
)
PERSON, ANIMAL, VEHICLE = range(len(KINDS))
BOXED_SHARE = 4  # DETR is slow, so it sees one picture in this many.
DETR_PIXELS = 110_000
MIN_SCORE = 0.7


def _detect(model: DetrForObjectDetection, path: Path) -> Floats:
    picture = pictures.read(path)
    scale = (DETR_PIXELS / picture[..., 0].size) ** 0.5
    width, height = (32 * round(side * scale / 32) for side in picture.shape[1::-1])
    batch = pictures.to_imagenet(pictures.to_batch([pictures.resize(picture, width, height)]))
    with torch.no_grad():
        found = model(batch.bfloat16())
    chances, numbers = found.logits[0].float().softmax(1), model.config.label2id
    scores, kinds = torch.stack([chances[:, [numbers[name] for name in kind]].sum(1) for kind in KINDS]).max(0)
    rows: Floats = torch.column_stack([found.pred_boxes[0].float(), kinds])[scores > MIN_SCORE].numpy()
    return rows


def boxes() -> dict[Path, Floats]:
    """A row for each subject: its centre and size in shares of the picture's sides, and its kind."""
    cache, paths = places.work("gaze/subject-boxes.pickle"), pictures.photographs()[::BOXED_SHARE]
    if not cache.exists():
        model = DetrForObjectDetection.from_pretrained("facebook/detr-resnet-50").eval().bfloat16()
        model.to(memory_format=torch.channels_last)
        cache.write_bytes(pickle.dumps([_detect(model, path) for path in paths]))
    return dict(zip(paths, pickle.loads(cache.read_bytes()), strict=True))


def _coverage(found: Floats, rows: int, columns: int) -> tuple[torch.Tensor, torch.Tensor]:
    """For each patch and kind: whether it lies in a box, and its weight. A box's corners are mostly background."""
    centres = (np.mgrid[:rows, :columns][::-1].reshape(2, -1).T + 0.5) / (columns, rows)
    offsets = np.abs(centres[:, None] - found[:, :2]) / (found[:, 2:4] / 2 + (0.25 / columns, 0.25 / rows))
    weights = (offsets.max(2) < 1) * np.exp(-1.5 * np.square(offsets).sum(2))
    inside = np.stack([weights[:, found[:, 4] == kind].max(1, initial=0) for kind in range(len(KINDS))], 1)
    return torch.from_numpy(inside > 0).float(), torch.from_numpy(np.where(inside > 0, inside, 1)).float()


def _train() -> nn.Module:
    torch.manual_seed(1)
    head = nn.Sequential(nn.Dropout(0.1), nn.Linear(dino.CHANNELS, 48), nn.GELU(), nn.Linear(48, len(KINDS)))
    parts = []
    for path, found in boxes().items():
        frozen = features.load(path)
        parts.append((frozen.flatten(1).T, *_coverage(found, *frozen.shape[1:])))
    patches, inside, weights = (torch.cat(part) for part in zip(*parts, strict=True))

    def loss() -> torch.Tensor:
        chosen = torch.randint(len(patches), (768,))
        return functional.binary_cross_entropy_with_logits(
            head(patches[chosen].float()), inside[chosen], weights[chosen]
        )

    descent.descend("gaze/subjects", head, descent.decayed(head, 2e-3, 0.1), 1500, loss, lambda: "", reports=1)
    return head


def maps() -> dict[Path, Floats]:
    """For every training picture: rows, columns, and the chance of each kind."""
    cache, paths = places.work("gaze/subject-maps.pickle"), pictures.photographs()
    if not cache.exists():
        head = _train()
        with torch.no_grad():
            chances = [head(features.load(path).permute(1, 2, 0).float()).sigmoid().numpy() for path in paths]
        cache.write_bytes(pickle.dumps(chances))
    return dict(zip(paths, pickle.loads(cache.read_bytes()), strict=True))
