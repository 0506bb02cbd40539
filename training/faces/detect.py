"""The float detector, as `src/face/` runs the int8 one, and its average precision."""

import cv2
import numpy as np
import torch

from training import pictures
from training.faces import labels
from training.faces.designs import STRIDE, UNIT
from training.faces.labels import CENTRE, FACE, LANDMARKS, SIZE, UNSURE, Labelled
from training.network import Network
from training.pictures import Floats, Picture


def _candidates(network: Network, picture: Picture, min_logit: float) -> Floats:
    padded = cv2.copyMakeBorder(picture, 0, -picture.shape[0] % 32, 0, -picture.shape[1] % 32, cv2.BORDER_CONSTANT)
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
        outputs = network(pictures.to_batch([padded]))[0].float().permute(1, 2, 0).numpy()
    rows, columns = np.nonzero(outputs[..., 0] > min_logit)
    cells, centres = outputs[rows, columns], (np.column_stack([columns, rows]) + 0.5) * STRIDE
    sizes = UNIT * np.exp(cells[:, 3:5])
    landmarks = np.tile(centres, 3) + cells[:, 5:11] * sizes[:, :1]
    return np.column_stack([centres + cells[:, 1:3] * sizes[:, :1], sizes, landmarks, cells[:, 0]]).astype(np.float32)


def detect(network: Network, picture: Picture, min_logit: float = -3, enlarge: float = 1) -> Floats:
    """Faces, best first, with the score's logit in the last column."""
    found: list[Floats] = []
    scale = enlarge
    while not found or min(picture.shape[:2]) * scale >= 16:
        level = pictures.resize(picture, round(picture.shape[1] * scale), round(picture.shape[0] * scale))
        faces = _candidates(network, level, min_logit)
        faces = faces[faces[:, labels.WIDTH] >= (20 if found else 0)]
        faces[:, :10] /= scale
        found.append(faces)
        scale /= 4
    faces = np.concatenate(found)
    faces = faces[np.argsort(-faces[:, 10])]
    kept = []
    while len(faces) > 0:
        overlap = labels.overlaps(faces[:1], faces)[0]
        votes = (overlap > 0.5) / (1 + np.exp(-faces[:, 10]))
        best = faces[0].copy()
        for part in (CENTRE, SIZE, LANDMARKS):
            best[part] = votes @ faces[:, part] / votes.sum()
        kept.append(best)
        faces = faces[overlap < 0.3]
    return np.array(kept, np.float32).reshape(-1, 11)


def match_detections(network: Network, held_out: list[Labelled]) -> Floats:
    """A row for each detection that counts: its logit, and 1 if it is right."""
    rows = []
    for item in held_out:
        found, wanted = detect(network, pictures.read(item.path)), item.having(FACE)
        missing = np.ones(len(wanted), bool)
        ignored = labels.overlaps(found, item.having(UNSURE)).max(1, initial=0) > 0.3
        for face, overlap, is_ignored in zip(found, labels.overlaps(found, wanted), ignored, strict=True):
            hit = (overlap * missing).max(initial=0) >= 0.4
            if hit:
                missing[(overlap * missing).argmax()] = False
            if hit or not is_ignored:
                rows.append((face[10], hit))
    return np.array(rows, np.float32).reshape(-1, 2)


def average_precision(network: Network, held_out: list[Labelled]) -> float:
    rows = match_detections(network, held_out)
    hits = rows[np.argsort(-rows[:, 0]), 1]
    precision = np.maximum.accumulate((hits.cumsum() / np.arange(1, len(hits) + 1))[::-1])[::-1]
    return float(precision @ hits) / sum(len(item.having(FACE)) for item in held_out)
