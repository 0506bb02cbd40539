"""Contact sheets of every shot of some videos at 9:16, for somebody to judge, and each shot's confidence apart.

python bench/reframe_sheets.py FOLDER VIDEO...
"""

import itertools
import json
import sys
from pathlib import Path

import cv2
import numpy as np
from common import fovea
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
FRAMES_OF_A_SHOT, SHOTS_ON_A_SHEET = 7, 3
COLUMN, SOURCE_HEIGHT, RESULT_SIZE = 224, 126, (198, 352)


def frames_of(video: Path, wanted: set[int], size: tuple[int, int]) -> dict[int, Pixels]:
    capture, frames = cv2.VideoCapture(str(video)), {}
    for frame in range(max(wanted) + 1):
        if capture.grab() and frame in wanted:
            frames[frame] = cv2.resize(capture.retrieve()[1], size, interpolation=cv2.INTER_AREA).astype(np.uint8)
    return frames


def strip(label: str, sources: list[Pixels], results: list[Pixels]) -> Pixels:
    """The source's frames over the result's."""
    top, beside = 24, (COLUMN - RESULT_SIZE[0]) // 2
    pixels = np.full((top + SOURCE_HEIGHT + RESULT_SIZE[1] + 8, COLUMN * FRAMES_OF_A_SHOT, 3), 255, np.uint8)
    cv2.putText(pixels, label, (4, 18), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (0, 0, 0), 2)
    for left, source, result in zip(itertools.count(0, COLUMN), sources, results, strict=False):
        pixels[top : top + SOURCE_HEIGHT, left : left + COLUMN - 4] = source
        pixels[-RESULT_SIZE[1] - 4 : -4, left + beside : left + beside + RESULT_SIZE[0]] = result
    return pixels


def main(folder: Path, videos: list[Path]) -> None:
    strips, confidences = [], ["shot,confidence"]
    fovea("reframe", *videos, "--aspect", "9:16", "--size", "360x640", "--preset", "ultrafast", "--out", folder)
    for video in videos:
        segments = json.loads((folder / f"{video.stem}.9x16.plan.json").read_text())["segments"]
        shots = [list(group) for _, group in itertools.groupby(segments, lambda segment: segment["shot"])]
        steps = (np.arange(FRAMES_OF_A_SHOT) + 0.5) / FRAMES_OF_A_SHOT
        ends = [(shot[0]["frames"]["first"], shot[-1]["frames"]["last"]) for shot in shots]
        picks = [np.interp(steps, (0, 1), pair).round().astype(int) for pair in ends]
        wanted = set(np.concatenate(picks))
        sources = frames_of(video, wanted, (COLUMN - 4, SOURCE_HEIGHT))
        results = frames_of(folder / f"{video.stem}.9x16.mp4", wanted, RESULT_SIZE)
        for number, (shot, frames) in enumerate(zip(shots, picks, strict=True)):
            name, seconds = f"{video.stem}/{number}", shot[-1]["last_seconds"] - shot[0]["first_seconds"]
            strips.append(strip(f"{name}, {seconds:.1f} s", [sources[f] for f in frames], [results[f] for f in frames]))
            confidences.append(f"{name},{min(segment['confidence'] for segment in shot)}")
    for sheet, first in enumerate(range(0, len(strips), SHOTS_ON_A_SHEET)):
        cv2.imwrite(str(folder / f"sheet-{sheet:02}.jpg"), np.vstack(strips[first : first + SHOTS_ON_A_SHEET]))
    (folder / "confidence.csv").write_text("\n".join(confidences) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
