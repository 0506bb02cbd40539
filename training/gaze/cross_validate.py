"""Scores the video network on clips that it was not trained on: each dataset in turn, then each third of the scenes.

The appearance network has seen some of their frames, but none of their gaze.
"""

import re

import numpy as np

from training import pictures, places
from training.gaze import video
from training.gaze.__main__ import APPEARANCE, training_clips
from training.gaze.clips import Clip

FOLDS = 3
FOLLOWED = ("RaceHorsesC", "BasketballDrive", "Kimono")  # In these the camera follows a subject.


def _scene(clip: Clip) -> str:
    """Clips of one scene must stay in the same fold."""
    return re.sub(r"(Text|[CD])$", "", clip.path.stem)


def _report(title: str, scores: list[tuple[Clip, float]]) -> None:
    means = [(name, np.mean([value for clip, value in scores if clip.set == name])) for name in pictures.VIDEO_SETS]
    singles = [(clip.path.stem, value) for clip, value in scores if clip.path.stem in FOLLOWED]
    print(f"{title}:", ", ".join(f"{name} {value:.2f}" for name, value in [*means, *singles]))


def main() -> None:
    everything = training_clips(APPEARANCE)
    originals = [clip for clip in everything if clip.path in pictures.video_clips()]
    scenes = list(dict.fromkeys(map(_scene, originals)))
    _report("appearance alone", [(clip, video.score(None, clip)) for clip in originals])
    datasets = [{_scene(clip) for clip in originals if clip.set == name} for name in pictures.VIDEO_SETS]
    for kind, folds in (("datasets", datasets), ("scenes", [set(scenes[fold::FOLDS]) for fold in range(FOLDS)])):
        scores = []
        for fold in folds:
            places.work("gaze/fold.pt").unlink(missing_ok=True)
            rest = [clip for clip in everything if clip.set == "staged" or _scene(clip) not in fold]
            model = video.train("gaze/fold", rest)
            scores += [(clip, video.score(model, clip)) for clip in originals if _scene(clip) in fold]
        _report(f"trained on other {kind}", scores)


if __name__ == "__main__":
    main()
