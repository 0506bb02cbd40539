"""Accuracy and time of face models, beside MediaPipe's two. docs/evaluation.md#faces has the method."""

import argparse
import os
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Protocol

import cv2
import face_scores
import numpy as np
from common import fovea, rows_of, run
from face_scores import Found
from face_sets import LANDMARKS, Floats, Sample, profile_close_ups, read_set, turned
from mediapipe.python.solutions import face_detection
from numpy.typing import NDArray
from suite.processes import PROGRAMS

SETS = ("crowd", "cmu_mit", "fddb")
TURNS = (45, 90, 180)
ROUNDS = 3


class Detector(Protocol):
    name: str

    def find(self, samples: list[Sample], weakest: bool) -> list[Found]:
        """At the default threshold, or with all that it will report."""

    def milliseconds(self, paths: list[Path]) -> float:
        """Processor time: the mean over the pictures, of the best of several runs."""


def _found(rows: list[list[float]]) -> Found:
    table: Floats = np.array(rows).reshape(-1, 11)
    return Found(table[:, :4], table[:, 4], table[:, 5:].reshape(-1, 3, 2))


class Fovea:
    def __init__(self, name: str, state: Path) -> None:
        self.name, self.flags = name, ["--model", name, "--state", str(state)]

    def find(self, samples: list[Sample], weakest: bool) -> list[Found]:
        table = fovea("faces", *(sample.path for sample in samples), *self.flags, *["--min-score", "0"] * weakest)
        rows = defaultdict(list)
        for row in rows_of(table):
            rows[row["image"]].append([float(row[column]) for column in (*"xywh", "score", *LANDMARKS)])
        return [_found(rows[sample.path.name]) for sample in samples]

    def milliseconds(self, paths: list[Path]) -> float:
        return float(run(PROGRAMS / "bench-faces", *paths, *self.flags).split()[0])


class MediaPipe:
    def __init__(self, name: str, selection: int) -> None:
        self.name = name
        self.usual = face_detection.FaceDetection(model_selection=selection)
        self.eager = face_detection.FaceDetection(min_detection_confidence=0.05, model_selection=selection)

    def find(self, samples: list[Sample], weakest: bool) -> list[Found]:
        return [self._find(self.eager if weakest else self.usual, sample.path) for sample in samples]

    @staticmethod
    def _find(model: face_detection.FaceDetection, path: Path) -> Found:
        picture, rows = cv2.cvtColor(cv2.imread(str(path)), cv2.COLOR_BGR2RGB), []
        size = np.array(picture.shape[1::-1])
        for face in model.process(picture).detections or []:
            box, points = face.location_data.relative_bounding_box, face.location_data.relative_keypoints
            low = np.clip([box.xmin, box.ymin], 0, 1) * size
            high = np.clip([box.xmin + box.width, box.ymin + box.height], 0, 1) * size
            landmarks = np.array([(points[i].x, points[i].y) for i in (0, 1, 3)]) * size - 0.5
            rows.append([*low, *(high - low), face.score[0], *landmarks.flat])
        return _found(rows)

    def milliseconds(self, paths: list[Path]) -> float:
        def once(picture: NDArray[np.uint8]) -> float:
            start = time.process_time()
            self.usual.process(picture)
            return 1000 * (time.process_time() - start)

        pictures = [cv2.cvtColor(cv2.imread(str(path)), cv2.COLOR_BGR2RGB) for path in paths]
        return float(np.mean([min(once(picture) for _ in range(5)) for picture in pictures]))


def print_accuracy(detectors: list[Detector], split: str, folder: Path) -> None:
    sets = {name: read_set(f"{split}/{name}") for name in SETS}
    turns = [turned(sets["fddb"], degrees, folder) for degrees in TURNS]
    profiles, empty = profile_close_ups(split, folder), read_set(f"{split}/no_faces")
    columns = [*SETS, *(f"fddb at {degrees}" for degrees in TURNS), f"of {len(profiles)} profiles", "false faces"]
    columns += ["cmu_mit's precision", "recall", "eyes", "mouth"]
    print(f"| {split} | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for detector in detectors:
        styles, figures = {}, []
        for name in SETS:
            examples = read_set(f"train/{name}")
            examples = examples[:: max(1, len(examples) // 40)]
            styles[name] = face_scores.fit_style(examples, detector.find(examples, weakest=False))
        for name, samples in [*sets.items(), *(("fddb", samples) for samples in turns)]:
            figures.append(face_scores.average_precision(samples, detector.find(samples, weakest=True), styles[name]))
        figures.append(face_scores.share_found(profiles, detector.find(profiles, weakest=False), styles["crowd"]))
        figures.append(float(np.mean([len(found.scores) for found in detector.find(empty, weakest=False)])))
        marked = sets["cmu_mit"], detector.find(sets["cmu_mit"], weakest=False), styles["cmu_mit"]
        figures += [face_scores.share_right(*marked), face_scores.share_found(*marked)]
        figures += face_scores.landmark_errors(*marked)
        print(f"| {detector.name} | {' | '.join(f'{figure:.3f}' for figure in figures)} |", flush=True)


def print_times(detectors: list[Detector], folder: Path) -> None:
    crowds, paths = read_set("train/crowd"), [folder / f"timed-{i}.png" for i in range(10)]
    for i, path in enumerate(paths):
        cv2.imwrite(str(path), cv2.resize(cv2.imread(str(crowds[i * len(crowds) // 10].path)), (640, 480)))
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    rounds = [[detector.milliseconds(paths) for detector in detectors] for _ in range(ROUNDS)]
    for detector, milliseconds in zip(detectors, np.median(rounds, axis=0), strict=True):
        print(f"{detector.name}: {milliseconds:.2f} ms at 640x480")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="learned-faces", help="built-in or stored face models, with commas between")
    parser.add_argument("--state", type=Path, help="the folder of the stored ones")
    parser.add_argument("--split", choices=("val", "train"), default="val")
    parser.add_argument("--only", choices=("accuracy", "time"))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        detectors: list[Detector] = [Fovea(name, arguments.state or folder) for name in arguments.model.split(",")]
        detectors += [MediaPipe("MediaPipe, full range", 1), MediaPipe("MediaPipe, short range", 0)]
        if arguments.only != "time":
            print_accuracy(detectors, arguments.split, folder)
        if arguments.only != "accuracy":
            print_times(detectors, folder)


if __name__ == "__main__":
    main()
