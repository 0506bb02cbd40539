"""Scores designs of the video network on clips that they were not trained on: WIDTH[,SHRINKAGE]...

The folds are each third of the scenes in turn, and then each dataset in turn.
"""

import re
import sys
from collections import defaultdict

import numpy as np
import torch

from training import places
from training.gaze import clips, video
from training.gaze.clips import Clip

STEPS = 600
FOLDS = 3


def _scene(clip: Clip) -> str:
    """Clips of one scene must stay in the same fold."""
    return re.sub(r"(Text|[CD])$", "", clip.path.stem)


def _means(scores: dict[str, list[float]]) -> str:
    return ", ".join(f"{name} {np.mean(values):.3f}" for name, values in scores.items())


def _held_out_scores(watched: list[Clip], folds: list[list[Clip]], width: int, shrinkage: float) -> str:
    scores: dict[str, list[float]] = defaultdict(list)
    for fold in folds:
        torch.manual_seed(1)
        model = video.VideoModel(width)
        places.work("gaze/fold.pt").unlink(missing_ok=True)
        video.train(
            "gaze/fold", model, [clip for clip in watched if all(clip is not each for each in fold)], STEPS, shrinkage
        )
        with torch.no_grad():
            for name, values in video.scores(model, fold).items():
                scores[name] += values
    return _means(scores)


def main() -> None:
    watched = clips.read_all(places.MODELS / "learned-appearance-2.nn")
    scenes = list(dict.fromkeys(map(_scene, watched)))
    thirds = [[clip for clip in watched if scenes.index(_scene(clip)) % FOLDS == fold] for fold in range(FOLDS)]
    datasets = [[clip for clip in watched if clip.set == name] for name in ("hevc", "find")]
    print("appearance alone:", _means(video.scores(None, watched)))
    for design in sys.argv[1:]:
        width, _, shrinkage = design.partition(",")
        for kind, folds in (("scenes", thirds), ("datasets", datasets)):
            print(
                f"{design}, other {kind}:",
                _held_out_scores(watched, folds, int(width), float(shrinkage or video.SHRINKAGE)),
            )


if __name__ == "__main__":
    main()
