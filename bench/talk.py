"""How well `fovea faces` tells who talks: on labelled conversations, and on pairs of talkers of whom one is heard."""

import argparse
import itertools
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from common import Rows, data_folder, fovea, rows_of, run

# For each: ffmpeg's options, and by what they divide the size and the frame rate.
WORSE = {
    "sound 0.15 s later": ("-c:v copy -af adelay=150", 1, 1),
    "a third of the size": ("-vf scale=426:240 -c:a copy", 3, 1),
    "half of the frames": ("-vf framestep=2 -preset ultrafast -crf 16 -c:a copy", 1, 2),
}


def ffmpeg(*arguments: str | Path) -> None:
    run("ffmpeg", "-v", "error", "-y", *arguments)


def middle(face: dict[str, str]) -> np.ndarray:
    return np.array([float(face["x"]) + float(face["w"]) / 2, float(face["y"]) + float(face["h"]) / 2])


def scored(clip: Path, found: Rows, shrink: int = 1, step: int = 1) -> list[tuple[float, float]]:
    """`talking` and the label, for each labelled face. A face that was not found scores 0."""
    by_frame = defaultdict(list)
    for face in found:
        by_frame[int(face["frame"]) * step].append((middle(face) * shrink, float(face["talking"])))
    result = []
    for label in rows_of(clip.with_suffix(".talk.csv").read_text()):
        if int(label["frame"]) % step == 0:
            near = [(np.linalg.norm(at - middle(label)), talking) for at, talking in by_frame[int(label["frame"])]]
            result.append((min([*near, (0.7 * float(label["w"]), 0.0)])[1], float(label["talking"])))
    return result


def auc(faces: list[tuple[float, float]]) -> float:
    scores, labels = np.array(faces).T
    return float(np.sign(scores[labels == 1, None] - scores[labels == 0]).mean() + 1) / 2


def conversations(clips: list[Path], work: Path) -> None:
    for name, flags in {"with sound": [], "without sound": ["--ignore-sound"]}.items():
        each = [scored(clip, rows_of(fovea("faces", clip, *flags))) for clip in clips]
        parts = ", ".join(f"{clip.stem} {auc(faces):.3f}" for clip, faces in zip(clips, each, strict=True))
        print(f"AUC {name}: {auc(list(itertools.chain(*each))):.3f} ({parts})")
    for name, (options, shrink, step) in WORSE.items():
        faces = []
        for clip in clips:
            ffmpeg("-i", clip, *options.split(), work / "worse.mp4")
            faces += scored(clip, rows_of(fovea("faces", work / "worse.mp4")), shrink, step)
        print(f"AUC with {name}: {auc(faces):.3f}")


def pairs(clips: list[Path], work: Path) -> None:
    """Every two clips, for as long as the shorter lasts, once with the sound of each. The higher sum is picked."""
    heard = {}
    for left, right in itertools.combinations(clips, 2):
        both = "[0:v][1:v]hstack=shortest=1,split[v0][v1]"
        outputs: list[str | Path] = []
        for side in (0, 1):
            pair = work / f"{left.stem}+{right.stem}.{side}.mp4"
            outputs += [*f"-map [v{side}] -map {side}:a -c:a copy -preset ultrafast -crf 16".split(), pair]
            heard[pair.name] = side
        ffmpeg("-i", left, "-i", right, "-filter_complex", both, *outputs)
    width = int(run("ffprobe", "-v", "error", "-show_entries", "stream=width", "-of", "csv=p=0", clips[0]).split()[0])
    sums = {name: [0.0, 0.0] for name in heard}
    for face in rows_of(fovea("faces", *(work / name for name in heard))):
        sums[face["image"]][int(middle(face)[0] > width)] += float(face["talking"])
    right_picks = sum(sums[name][side] > sums[name][1 - side] for name, side in heard.items())
    print(f"the one that is heard is picked in {right_picks} of {len(heard)} pairs: {right_picks / len(heard):.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["conversations", "pairs"])
    only, folder = parser.parse_args().only, data_folder() / "talk/val"
    with tempfile.TemporaryDirectory() as work:
        if only != "pairs":
            conversations(sorted(folder.glob("find/*.mp4")), Path(work))
        if only != "conversations":
            pairs(sorted(folder.glob("lrs3/*.mp4")), Path(work))


if __name__ == "__main__":
    main()
