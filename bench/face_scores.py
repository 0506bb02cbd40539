"""Compares detected faces with labelled ones."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from face_sets import Floats, Sample

HIT_OVERLAP = 0.4
FALSE = -1


@dataclass
class Found:
    """The faces of one picture."""

    boxes: Floats
    scores: Floats
    landmarks: Floats


@dataclass
class Style:
    """Each set draws its boxes in its own way. The shift is in box sizes."""

    shift: Floats
    scale: Floats


def _overlaps(box: Floats, others: Floats) -> Floats:
    sides = np.minimum(box[:2] + box[2:], others[:, :2] + others[:, 2:]) - np.maximum(box[:2], others[:, :2])
    shared = sides.clip(0).prod(1)
    ratios: Floats = shared / (box[2:].prod() + others[:, 2:].prod(1) - shared)
    return ratios


def fit_style(samples: list[Sample], found: list[Found]) -> Style:
    """The medians over the detections that touch a label."""
    rows = []
    for sample, faces in zip(samples, found, strict=True):
        for box in faces.boxes:
            overlaps = _overlaps(box, sample.boxes)
            if overlaps.max(initial=0) >= 0.2 and not sample.ignored[overlaps.argmax()]:
                label = sample.boxes[overlaps.argmax()]
                rows.append([(label[:2] + label[2:] / 2 - box[:2]) / box[2:] - 0.5, label[2:] / box[2:]])
    return Style(*np.median(rows, axis=0))


def _matches(sample: Sample, found: Found, style: Style) -> Iterator[tuple[int, int]]:
    """Each detection that counts, with its label or FALSE. A second box on a face is false."""
    unclaimed, turn = ~sample.ignored, sample.to_labels[:, :2]
    for index in np.argsort(-found.scores, kind="stable"):
        box = found.boxes[index]
        size = np.sqrt(turn**2 @ box[2:] ** 2)  # Around the ellipse in the box, once that is turned back.
        centre = sample.to_labels @ [*(box[:2] + box[2:] / 2), 1] + style.shift * size
        overlaps = _overlaps(np.concatenate([centre - style.scale * size / 2, style.scale * size]), sample.boxes)
        if (overlaps * unclaimed).max(initial=0) >= HIT_OVERLAP:
            label = int((overlaps * unclaimed).argmax())
            unclaimed[label] = False
            yield index, label
        elif (overlaps * sample.ignored).max(initial=0) < HIT_OVERLAP:
            yield index, FALSE


def _hits(samples: list[Sample], found: list[Found], style: Style) -> Floats:
    """For the detections of all pictures, best first, 1 if it is right."""
    rows = [
        (faces.scores[index], label != FALSE)
        for sample, faces in zip(samples, found, strict=True)
        for index, label in _matches(sample, faces, style)
    ]
    return np.array([hit for _, hit in sorted(rows, key=lambda row: -row[0])], float)


def _count(samples: list[Sample]) -> int:
    return sum(int((~sample.ignored).sum()) for sample in samples)


def average_precision(samples: list[Sample], found: list[Found], style: Style) -> float:
    """The area under the envelope of the precision-recall curve."""
    hits = _hits(samples, found, style)
    envelope = np.maximum.accumulate((hits.cumsum() / np.arange(1, len(hits) + 1))[::-1])[::-1]
    return float(envelope @ hits) / _count(samples)


def share_found(samples: list[Sample], found: list[Found], style: Style) -> float:
    return float(_hits(samples, found, style).sum()) / _count(samples)


def share_right(samples: list[Sample], found: list[Found], style: Style) -> float:
    return float(_hits(samples, found, style).mean())


def landmark_errors(samples: list[Sample], found: list[Found], style: Style) -> tuple[float, float]:
    """The median error of the eyes and of the mouth on the faces found, in distances between the eyes."""
    errors = []
    for sample, faces in zip(samples, found, strict=True):
        for index, label in _matches(sample, faces, style):
            if label != FALSE:
                marks = sample.landmarks[label]
                errors.append(np.hypot(*(faces.landmarks[index] - marks).T) / np.hypot(*(marks[0] - marks[1])))
    return float(np.median(np.array(errors)[:, :2])), float(np.median(np.array(errors)[:, 2]))
