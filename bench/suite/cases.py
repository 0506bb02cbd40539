"""What is timed. In a command, {input} is the input's path, {size} its size and {state} a state folder."""

from dataclasses import dataclass

from .inputs import (
    CIF,
    LABELLED,
    PHOTOS,
    PORTRAIT,
    RALLY,
    REFERENCE,
    SCENE,
    SMALL_PHOTOS,
    STORE,
    TRACKS,
    UHD,
    WATCHED,
    Input,
)


@dataclass(frozen=True)
class Peer:
    label: str
    command: str
    limit: float | None = None  # The most CPU time that the command line may take, over the peer's.


@dataclass(frozen=True)
class Case:
    feature: str
    input: Input
    fovea: str  # The arguments of `fovea`, which also make the gRPC client.
    job: str = ""  # Those of bench-library and python_jobs.py.
    peer: Peer | None = None
    in_python: bool = True
    has_targets: bool = True

    def __str__(self) -> str:
        return f"{self.feature}: {self.input}"


def decoding(limit: float | None = None) -> Peer:
    return Peer("`ffmpeg` decodes", "ffmpeg -threads 1 -i {input} -an -f null -", limit)


def frames(feature: str, source: Input, command: str, analyses: str, peer: Peer | None = None) -> Case:
    return Case(feature, source, command, f"frames {{input}} {analyses} {{state}}", peer or decoding())


PREDICT = "predict {input} --write jsonl"
PHOTO_DECODING = Peer("`ffmpeg` decodes", "ffmpeg -threads 1 -i {input}/%04d.jpg -f null -")
ENCODING = "ffmpeg -threads 1 -i {input} -c:a copy -c:v libx264 "
PLAIN_ENCODING = Peer("`ffmpeg` encodes", f"{ENCODING}again.mp4")
OVERLAY_SETTINGS = "-preset veryfast -crf 23 -x264-params bframes=0:rc-lookahead=2:sync-lookahead=0"
OVERLAY_ENCODING = Peer("`ffmpeg` encodes", f"{ENCODING}{OVERLAY_SETTINGS} again.mp4", limit=1.3)

CASES = [
    frames("gaze", CIF, f"{PREDICT} --analyses map,fixations", "gaze"),
    frames("gaze", REFERENCE, f"{PREDICT} --analyses map,fixations", "gaze"),
    frames("predict", CIF.times(2), PREDICT, "gaze,faces"),
    frames("predict", REFERENCE, PREDICT, "gaze,faces", decoding(limit=2)),
    frames("predict", UHD, PREDICT, "gaze,faces"),
    frames("predict", PORTRAIT, PREDICT, "gaze,faces"),
    frames("predict", PHOTOS, PREDICT, "gaze,faces", PHOTO_DECODING),
    frames("predict", SMALL_PHOTOS, PREDICT, "gaze,faces", PHOTO_DECODING),
    frames("faces", PHOTOS, "faces {input}", "faces", PHOTO_DECODING),
    frames("faces", SMALL_PHOTOS, "faces {input}", "faces", PHOTO_DECODING),
    frames(
        "predict with balls and a point",
        REFERENCE,
        f"{PREDICT} --analyses map,fixations,faces,balls --remembered points",
        "gaze,faces,balls,points",
        decoding(limit=3),
    ),
    *(
        Case("overlay", clip, "predict {input}", peer=OVERLAY_ENCODING)
        for clip in (CIF.times(1 / 3), REFERENCE, UHD.times(1 / 2))
    ),
    frames("`classic` maps", CIF.times(0.2), "predict {input} --model classic --analyses map --write maps", "classic"),
    frames("faces", PORTRAIT, "faces {input}", "faces"),
    frames("balls", RALLY, "anticipate {input}", "balls"),
    frames("locate", REFERENCE, "locate points {input}", "points"),
    Case("crop", REFERENCE, "crop {input} --aspect 9:16", "crop {input}", decoding()),
    Case("encode", CIF.times(0.15), "encode {input}", "encode {input}", PLAIN_ENCODING, in_python=False),
    Case("anticipate", TRACKS, "anticipate {input}", "anticipate {input}"),
    Case(
        "calibrate",
        SCENE,
        "saccade simulate {input} --runs {size} --every {size}",
        "calibrate {input} {size}",
        in_python=False,
    ),
    Case("score", WATCHED, "score {input} --model learned", "score {input}"),
    Case("train fusion", WATCHED, "train fusion {input} --name fusion", "train-fusion {input}"),
    Case("train faces", LABELLED, "train faces {input} --name mine", "train-faces {input}/faces.csv"),
    Case(
        "train trajectory",
        TRACKS.times(0.01),
        "train trajectory {input} --name lob --effort 0.1",
        "train-trajectory {input} 0.1",
    ),
    Case("models", STORE, "models versions head", "versions {state} head", has_targets=False),
]

# What each interface costs before it has done anything.
START = Case("start", STORE.times(1e-4), "models show center", "nothing")
