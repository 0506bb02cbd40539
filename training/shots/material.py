"""What the synthetic films are made of, and the random choices that all their parts use."""

import string
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from training import pictures, places
from training.pictures import Picture

CLIP_WIDTH = 256
PHOTOGRAPH_WIDTH = 288
PHOTOGRAPHS = 2000
HELD_OUT_CLIPS = ("BasketballPass", "PartyScene", "Yan", "022")
RANDOM = np.random.default_rng(0)


def chance(probability: float) -> bool:
    return RANDOM.random() < probability


def between(low: float, high: float) -> float:
    return RANDOM.uniform(low, high)


def scale_between(low: float, high: float) -> float:
    """Every doubling is equally likely."""
    return float(low * (high / low) ** RANDOM.random())


def below(count: int) -> int:
    return int(RANDOM.integers(count))


def color() -> tuple[int, int, int]:
    gray = (0, 20, 128, 235, 255, 255)[below(6)]
    return (gray, gray, gray) if chance(0.5) else (below(256), below(256), below(256))


def write_line(picture: Picture, x: float, y: float, size: float, ink: tuple[int, ...]) -> None:
    letters = "".join(RANDOM.choice(list(string.ascii_letters + " " * 9), 6 + below(30)))
    cv2.putText(picture, letters, (int(x), int(y)), cv2.FONT_HERSHEY_DUPLEX, size, ink, 1 + below(2), cv2.LINE_AA)


@dataclass
class Scene:
    frames: list[Picture]  # One for a still.
    rate: float = 1


def _shrunk(picture: Picture, width: int) -> Picture:
    return pictures.resize(picture, width, round(width * picture.shape[0] / picture.shape[1]))


def _clip(path: Path) -> Scene:
    video = cv2.VideoCapture(str(path))
    frames = []
    while (frame := video.read()[1]) is not None:
        frames.append(_shrunk(frame, CLIP_WIDTH))
    return Scene(frames, video.get(cv2.CAP_PROP_FPS))


def split_at_cuts(clip: Scene) -> list[Scene]:
    """A few training clips have hard cuts, which stand far above their neighbours in plain frame differences."""
    steps = np.array([cv2.absdiff(a, b).mean() for a, b in zip(clip.frames, clip.frames[1:], strict=False)])
    cuts = [i + 1 for i, step in enumerate(steps) if step > 12 + 2 * np.median(steps[max(i - 4, 0) : i + 5])]
    ends = zip([0, *cuts], [*cuts, len(clip.frames)], strict=True)
    return [Scene(clip.frames[first:end], clip.rate) for first, end in ends if end - first > clip.rate]


def _graphic() -> Picture:
    """A slide, a title or a diagram: flat, with a few sharp things on it."""
    picture = np.full((162, PHOTOGRAPH_WIDTH, 3), color(), np.uint8)
    contrary = (255, 255, 255) if picture.mean() < 128 else (0, 0, 0)
    for _ in range(below(5)):
        x, y, size = below(280), below(160), round(scale_between(8, 110))
        if chance(0.5):
            cv2.circle(picture, (x, y), size // 2, color(), -1)
        else:
            cv2.rectangle(picture, (x, y), (x + size, y + below(90)), color(), -1)
    left, top, scale = between(10, 90), between(30, 100), scale_between(0.4, 1.2)
    for line in range(1 + below(6)):
        write_line(picture, left, top + 36 * scale * line, scale, contrary)
    return picture


def _panorama(parts: list[Picture]) -> Picture:
    """Lets a pan end on something quite unlike its start."""
    left, right = (pictures.resize(part, PHOTOGRAPH_WIDTH, 160) for part in parts)
    overlap = 60
    shares = np.tile(np.linspace(0, 1, overlap, dtype=np.float32), (160, 1))
    middle = cv2.blendLinear(left[:, -overlap:], right[:, :overlap], 1 - shares, shares)
    return np.hstack([left[:, :-overlap], middle, right[:, overlap:]])


class Material:
    """The training clips and photographs, or those of them that are held out."""

    def __init__(self, held_out: bool) -> None:
        paths = [path for path in pictures.video_clips() if (path.stem in HELD_OUT_CLIPS) == held_out]
        self.clips = [shot for path in paths for shot in split_at_cuts(_clip(path))]
        # Most clips show people who sit and talk, and the others have more to teach.
        motion = np.array(
            [cv2.absdiff(clip.frames[0], clip.frames[round(clip.rate / 2)]).mean() for clip in self.clips]
        )
        self.clip_shares = (motion + 4) / (motion + 4).sum()
        stills = [path for path in pictures.photographs() if path.is_relative_to(places.data())]
        stills = [path for path in stills if pictures.is_held_out(path) == held_out]
        chosen = RANDOM.permutation(len(stills))[:PHOTOGRAPHS]
        self.photographs = [_shrunk(pictures.read(stills[i]), PHOTOGRAPH_WIDTH) for i in chosen]

    def photograph(self) -> Picture:
        return self.photographs[below(len(self.photographs))]

    def scene(self) -> Scene:
        if chance(0.48):
            return self.clips[RANDOM.choice(len(self.clips), p=self.clip_shares)]
        if chance(0.14):
            return Scene([_graphic()])
        return Scene([_panorama([self.photograph(), self.photograph()]) if chance(0.25) else self.photograph()])
