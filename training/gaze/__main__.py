"""Writes models/learned-appearance-2.nn and learned-video-2.nn. Stages that are done are not repeated."""

from pathlib import Path

import torch

from training import export, pictures, places
from training.gaze import (
    clips,
    designs,
    faces,
    features,
    fixations,
    refilming,
    staging,
    student,
    subjects,
    teacher,
    video,
)

APPEARANCE = places.MODELS / "learned-appearance-2.nn"
APPEARANCE_STEPS = 5_000


def train_appearance(path: Path) -> None:
    face_boxes = faces.boxes()
    features.cache_all()
    stills = fixations.of_stills()
    held_out = [each for each in stills if pictures.is_held_out(each)]
    watched = {each: points for each, points in stills.items() if not pictures.is_held_out(each)}
    examples = student.TrainingSet(watched, teacher.maps(), subjects=subjects.maps(), faces=face_boxes)
    torch.manual_seed(1)
    model = student.Student(designs.DESIGNS["v4"])
    student.train("gaze/appearance", model, examples, held_out, APPEARANCE_STEPS, reports=2)
    typical = [pictures.resize(student.read(each), 304, 240) for each in pictures.photographs()[::80]]
    export.export(model.network, [pictures.to_batch(typical)], path)


def training_clips(appearance: Path) -> list[clips.Clip]:
    return [clips.read(path, appearance) for path in [*pictures.video_clips(), *refilming.takes(), *staging.clips()]]


def train_video(appearance: Path, path: Path) -> None:
    watched = training_clips(appearance)
    model = video.train("gaze/video", watched)
    shape = watched[0].cues[0].shape
    steps = [(clip, i) for clip in watched for i in range(1, len(clip.cues), 24) if clip.cues[i].shape == shape]
    export.export(model.served(), [video.batch_of([step])[0] for step in steps], path)


def main() -> None:
    train_appearance(APPEARANCE)
    train_video(APPEARANCE, places.MODELS / "learned-video-2.nn")


if __name__ == "__main__":
    main()
