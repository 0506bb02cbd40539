"""Writes models/learned-appearance-2.nn and learned-video-2.nn. Stages that are done are not repeated."""

from pathlib import Path

import numpy as np
import torch

from training import export, pictures, places
from training.faces import labels, relabel
from training.faces.__main__ import first_detector
from training.gaze import clips, designs, features, fixations, student, teacher, video
from training.pictures import Floats

APPEARANCE_STEPS = 8_000
VIDEO_STEPS = 1_500


def _faces() -> dict[Path, Floats]:
    found = {(item.set, item.path.name): item for item in relabel.relabel(first_detector().folded())}
    result = {}
    for path in pictures.photographs():
        item = found[path.parent.parent.name, path.name]
        result[path] = item.having(labels.FACE)[:, :4] / np.tile(pictures.read(item.path).shape[1::-1], 2)
    return result


def train_appearance(path: Path) -> None:
    features.cache_all()
    stills = fixations.of_stills()
    held_out = [each for each in stills if pictures.is_held_out(each)]
    watched = {each: points for each, points in stills.items() if not pictures.is_held_out(each)}
    examples = student.TrainingSet(watched, teacher.maps(), _faces())
    torch.manual_seed(1)
    model = student.Student(designs.DESIGNS["v4"])
    student.train("gaze/appearance", model, examples, held_out, APPEARANCE_STEPS, reports=4)
    typical = [pictures.resize(student.read(each), 304, 240) for each in pictures.photographs()[::80]]
    export.export(model.network, [pictures.to_batch(typical)], path)


def train_video(appearance: Path, path: Path) -> None:
    watched = clips.read_all(appearance)
    torch.manual_seed(1)
    model = video.VideoModel()
    video.train("gaze/video", model, watched, VIDEO_STEPS)
    shape = watched[0].cues[0].shape
    steps = [(clip, i) for clip in watched for i in range(1, len(clip.cues), 20) if clip.cues[i].shape == shape]
    export.export(model.network, [video.batch_of([step])[0] for step in steps], path)


def main() -> None:
    appearance = places.MODELS / "learned-appearance-2.nn"
    train_appearance(appearance)
    train_video(appearance, places.MODELS / "learned-video-2.nn")


if __name__ == "__main__":
    main()
