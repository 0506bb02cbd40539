"""The training pictures of every dataset, as arrays of BGR bytes."""

import zlib
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from training import places

Picture = NDArray[np.uint8]
Floats = NDArray[np.float32]

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_DEVIATION = (0.229, 0.224, 0.225)
SECONDS_BETWEEN_FRAMES = 0.5
# Sets are named one by one, since the data folder also holds some whose terms rule out training.
VIDEO_SETS = ("hevc", "find")
PHOTOGRAPH_SETS = (
    *(f"images/train/{name}" for name in ("crowd", "mit1003", "osie", "scene")),
    *(f"extra/{name}" for name in ("flickr8k", "sjtu_tis")),
)


def read(path: Path) -> Picture:
    picture: Picture = cv2.imread(str(path))
    return picture


def resize(picture: Picture, width: int, height: int) -> Picture:
    shrinks = width * height < picture.shape[0] * picture.shape[1]
    resized: Picture = cv2.resize(
        picture, (width, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC
    )
    return resized


def to_batch(pictures: list[Picture]) -> torch.Tensor:
    """BGR from 0 to 1, as the exported networks see it."""
    return torch.from_numpy(np.stack(pictures)).permute(0, 3, 1, 2).float() / 255


def to_imagenet(batch: torch.Tensor) -> torch.Tensor:
    """What pretrained networks expect instead."""
    mean, deviation = (torch.tensor(values).view(1, 3, 1, 1) for values in (IMAGENET_MEAN, IMAGENET_DEVIATION))
    return (batch.flip(1) - mean) / deviation


def is_held_out(path: Path) -> bool:
    """One training picture in twelve is kept for choosing settings. Sets that share a picture share its name."""
    return zlib.crc32(path.stem.encode()) % 12 == 0


def video_clips() -> list[Path]:
    return [clip for name in VIDEO_SETS for clip in sorted(places.data().glob(f"video/train/{name}/*.mp4"))]


def video_frames() -> list[Path]:
    """Frames of the training clips, which are cut out on first use."""
    done = places.work("frames/done")
    if not done.exists():
        for clip in video_clips():
            for index, frame in enumerate(_spaced_frames(clip)):
                cv2.imwrite(str(done.parent / f"{clip.stem}-{index:03}.jpg"), frame)
        done.touch()
    return sorted(done.parent.glob("*.jpg"))


def _spaced_frames(clip: Path) -> Iterator[Picture]:
    video = cv2.VideoCapture(str(clip))
    step = round(video.get(cv2.CAP_PROP_FPS) * SECONDS_BETWEEN_FRAMES)
    for index in range(int(video.get(cv2.CAP_PROP_FRAME_COUNT))):
        found, frame = video.read()
        if found and index % step == step // 2:
            yield frame


def photographs() -> list[Path]:
    """Every picture of the gaze datasets that may be trained on, with fixations or without."""
    stills = [path for name in PHOTOGRAPH_SETS for path in sorted(places.data().glob(f"{name}/images/*.jpg"))]
    return stills + video_frames()


def key_of(path: Path) -> str:
    """A name that no other picture has."""
    return path.stem if path.parent.name == "frames" else f"{path.parent.parent.name}-{path.stem}"
