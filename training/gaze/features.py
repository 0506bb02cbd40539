"""Caches the frozen features of every training picture, for the teacher."""

from collections import defaultdict
from pathlib import Path

import torch

from training import dino, pictures, places

PATCHES = 430
STEP = 1 / 6  # They are stored as bytes. A normalised feature is always below 20.


def file_of(path: Path) -> Path:
    return places.work(f"features/{pictures.key_of(path)}.pt")


def load(path: Path) -> torch.Tensor:
    return torch.load(file_of(path)).bfloat16().mul_(STEP)


def cache_all() -> None:
    by_grid: dict[tuple[int, int], list[Path]] = defaultdict(list)
    for path in pictures.photographs():
        height, width = pictures.read(path).shape[:2]
        # More patches would only enlarge the smallest pictures.
        patches = PATCHES if max(width, height) > 224 else 324
        columns = round((patches * width / height) ** 0.5)
        if not file_of(path).exists():
            by_grid[columns, round(patches / columns)].append(path)
    if not by_grid:
        return
    model = dino.Dino()
    for (columns, rows), paths in by_grid.items():
        for start in range(0, len(paths), 4):
            batch = paths[start : start + 4]
            resized = [pictures.resize(pictures.read(path), columns * dino.PATCH, rows * dino.PATCH) for path in batch]
            for path, features in zip(batch, model.features(resized), strict=True):
                torch.save((features / STEP).round().to(torch.int8), file_of(path))
