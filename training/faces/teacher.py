"""The teacher looks closely at one proposed box: is it a face, where is its head, and where are the eyes and mouth?

It is a small head on frozen DINOv2 features, which carry over from frontal landmarks to other poses.
"""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from training import augment, descent, dino, pictures
from training.faces import crops, labels
from training.faces.labels import CENTRE, FACE, LANDMARKS, SIZE, Labelled
from training.pictures import Floats, Picture

GRID = 8
SIDE = GRID * dino.PATCH
HEAD_SHARE = 0.55  # Of the close-up's side.


def framing(box: Floats) -> Floats:
    return crops.placement(box[CENTRE], np.full(2, SIDE / 2), HEAD_SHARE * SIDE / np.sqrt(box[SIZE].prod()))


def features_of(model: dino.Dino, close_ups: list[Picture]) -> torch.Tensor:
    return torch.cat([model.features(close_ups[i : i + 16]) for i in range(0, len(close_ups), 16)])


class Teacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.narrow = nn.Sequential(nn.Dropout2d(0.1), nn.Conv2d(dino.CHANNELS, 96, 1), nn.GELU())
        self.places = nn.Sequential(nn.Conv2d(96, 48, 3, padding=1), nn.GELU(), nn.Conv2d(48, 4 * 3, 1))
        self.whole = nn.Sequential(nn.Conv2d(96, 32, 3, 2, 1), nn.GELU(), nn.Flatten(), nn.Linear(32 * 16, 3))

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        """Rows as in `Labelled.faces`, in shares of the close-up's side, with a logit for the class."""
        hidden = self.narrow(features.float())
        # Every patch votes for the centre and for each landmark, and says how much its vote counts.
        votes = self.places(hidden).flatten(2).unflatten(1, (4, 3))
        patches = (torch.cartesian_prod(torch.arange(GRID), torch.arange(GRID)).flip(1).T + 0.5) / GRID
        points = ((patches + votes[:, :, 1:] / GRID) * votes[:, :, :1].softmax(3)).sum(3).flatten(1)
        whole = self.whole(hidden)
        return torch.cat([points[:, :2], HEAD_SHARE * (whole[:, :2] / 4).exp(), points[:, 2:], whole[:, 2:]], 1)


@dataclass
class TrainingSet:
    close_ups: list[Picture]
    answers: list[Floats]  # NaN where unknown.
    held_out: list[bool]


def _add(examples: TrainingSet, item: Labelled, box: Floats, is_face: bool, background: Picture) -> None:
    random = np.random.default_rng(len(examples.answers))
    scale = HEAD_SHARE * SIDE / np.sqrt(box[SIZE].prod()) * np.exp(random.normal(0, 0.15))
    target = (SIDE * random.normal(0.5, 0.045, 2)).astype(np.float32)
    matrix = crops.placement(box[CENTRE], target, scale, random.normal(0, 12), random.choice([-1, 1]))
    if item.set in crops.CUT_OUT_SETS:
        close_up = crops.paste(background, item, box, matrix)
    else:
        close_up = crops.cut(item.path, matrix, SIDE)
    if random.random() < 0.3:  # Most faces that it will be asked about are small.
        side = int(random.integers(24, 48))
        close_up = cv2.resize(pictures.resize(close_up, side, side), (SIDE, SIDE))
    answer = crops.move(box[None], matrix)[0] / SIDE if is_face else np.full(11, np.nan, np.float32)
    if item.set != "crowd":
        answer[:4] = np.nan
    answer[10] = is_face
    examples.close_ups.append(augment.recolour(close_up, random, 0.5))
    examples.answers.append(answer)
    examples.held_out.append(pictures.is_held_out(item.path))


def training_set_of(labelled: list[Labelled], not_faces: list[tuple[Labelled, Floats]]) -> TrainingSet:
    examples = TrainingSet([], [], [])
    for item, box in not_faces:
        _add(examples, item, box, False, np.zeros(0, np.uint8))
    backgrounds = list(examples.close_ups)
    for item in labelled:
        faces = item.having(FACE)[:: 5 if item.set == "caltech_crops" else 1]
        for face in np.repeat(faces, 4 if item.set == "cmu_mit" else 1, 0):
            _add(examples, item, face, True, backgrounds[len(examples.answers) % len(backgrounds)])
    return examples


def train(teacher: Teacher, model: dino.Dino, examples: TrainingSet) -> None:
    features, answers = features_of(model, examples.close_ups), torch.from_numpy(np.stack(examples.answers))
    held_out = torch.tensor(examples.held_out)
    pool = (~held_out).nonzero()[:, 0]

    def loss() -> torch.Tensor:
        chosen = pool[torch.randint(len(pool), (48,))]
        predicted, wanted = teacher(features[chosen]), answers[chosen]
        errors = (predicted - wanted.nan_to_num())[:, :10].abs() * ~wanted[:, :10].isnan()
        return functional.binary_cross_entropy_with_logits(predicted[:, 10], wanted[:, 10]) + 3 * errors.sum(1).mean()

    def report() -> str:
        predicted, wanted = teacher(features[held_out]), answers[held_out]
        right = ((predicted[:, 10] > 0) == (wanted[:, 10] > 0)).float().mean()
        errors = (predicted - wanted).abs() / HEAD_SHARE
        box, landmarks = errors[:, :4].nanmean(), errors[:, LANDMARKS].nanmean()
        return f"held out: {right:.1%} right, box within {box:.3f} and landmarks within {landmarks:.3f} of a head"

    descent.descend("faces/teacher", teacher, descent.decayed(teacher, 1.5e-3, 0.1), 2000, loss, report)


def predict(teacher: Teacher, model: dino.Dino, item: Labelled, boxes: Floats) -> Floats:
    """The teacher's row for each box, in the picture's pixels."""
    if len(boxes) == 0:
        return boxes
    matrices = [framing(box) for box in boxes]
    with torch.no_grad():
        predicted = teacher(features_of(model, [crops.cut(item.path, matrix, SIDE) for matrix in matrices])).numpy()
    predicted[:, : labels.CLASS] *= SIDE
    return np.concatenate(
        [
            crops.move(row[None], cv2.invertAffineTransform(matrix))
            for row, matrix in zip(predicted, matrices, strict=True)
        ]
    )
