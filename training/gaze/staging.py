"""Stages clips that the datasets lack: cut-out subjects that a camera follows past posts and trees.

Their gaze is model-labelled. It follows the teacher's maps, and is shared out by the plain rules in `_Actor.draw`.
"""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from training import pictures, places
from training.gaze import cut_outs, filming, subjects, teacher
from training.gaze.cut_outs import CutOut
from training.gaze.filming import wander
from training.pictures import Floats, Picture

CLIPS = 200
CUT_OUTS = 200
FRAMES, RATE = 66, 25
SIZES = ((352, 198), (352, 198), (352, 198), (352, 264), (198, 352))
LOOKS = 60  # On each frame.
CENTRAL_SHARE = 0.1  # Of the looks, which rest near the middle whatever is there. Each mover adds as much.
LAG = 3  # In frames. Eyes are ahead of a moving thing or behind it by about so much.


def _centrality(points: Floats, size: Floats) -> Floats:
    """The pull to the centre, and nothing outside the picture."""
    offsets = 2 * points / size - 1
    pull: Floats = np.exp(-2.2 * np.square(offsets).sum(1)) * (np.abs(offsets).max(1) < 1)
    return pull


def _paint(frame: Picture, picture: Picture, opacity: Floats, matrix: Floats) -> None:
    size = frame.shape[1::-1]
    cover = cv2.warpAffine(opacity, matrix, size)
    x, y, width, height = cv2.boundingRect((cover > 0).view(np.uint8))
    if width > 0:
        part, cover = frame[y : y + height, x : x + width], cover[y : y + height, x : x + width]
        moved = cv2.warpAffine(picture, matrix - [[0, 0, x], [0, 0, y]], (width, height), borderMode=cv2.BORDER_REFLECT)
        part[:] = cv2.blendLinear(moved, part, cover, 1 - cover)


class _Actor:
    """A cut-out, and its place on the screen in each frame."""

    def __init__(self, cut_out: CutOut, size: Floats, pan: Floats, role: str, random: np.random.Generator) -> None:
        self.cut_out, self.role = cut_out, role
        height, width = cut_out.opacity.shape
        shares = (0.05, 0.14) if role == "thing" else (0.18, 0.9) if cut_out.is_whole else (0.5, 0.95)
        self.share = np.exp(random.uniform(*np.log(shares)))
        self.scale = min(self.share * min(size) / max(height, width / 1.5), 2.2)
        self.mirror = random.choice([-1, 1])
        self.gait = (role != "idle") * np.sin(np.arange(FRAMES) * random.uniform(0.3, 0.7) + random.uniform(0, 6))
        drift = np.column_stack([wander(random, FRAMES, 40), 0.3 * wander(random, FRAMES, 40)])
        if role == "followed":
            self.places = size * (random.normal(0.5, (0.1, 0.05)) + random.uniform(0.01, 0.06) * drift)
        else:
            start = size * random.uniform((0.12, 0.35), (0.88, 0.65))
            velocity = (role != "idle") * random.choice([-1, 1]) * random.uniform(0.6, 5) * np.array([1, 0.15])
            self.places = start + pan - pan[FRAMES // 2] + velocity * (np.arange(FRAMES)[:, None] - FRAMES / 2)
            self.places += (role == "thing") * drift[:, ::-1] * 25
        if not cut_out.is_whole:
            self.places[:, 1] = size[1] + 4 - self.scale * height / 2
        self.places[:, 1] += 0.008 * self.scale * height * self.gait

    def matrix(self, index: int) -> Floats:
        height, width = self.cut_out.opacity.shape
        linear = self.scale * np.array([[self.mirror * (1 + 0.03 * self.gait[index]), 0.06 * self.gait[index]], [0, 1]])
        # It sways about its upper part, as legs swing under a steady head.
        shift = self.places[index] - linear @ (width / 2, height / 5) - (0, 0.3 * self.scale * height)
        return np.column_stack([linear, shift]).astype(np.float32)

    @property
    def draw(self) -> float:
        """Its share of the looks, where the whole background has 1. It keeps them while it is hidden."""
        return float({"followed": 7, "moving": 3.5, "idle": 1.2, "thing": 4}[self.role] * self.share**0.5)


@dataclass
class _Props:
    backgrounds: list[Path]
    logits: dict[Path, Floats]
    actors: list[CutOut]


def _posts(texture: Picture, size: Floats, random: np.random.Generator) -> tuple[Picture, Floats]:
    """Trunks or a fence, on a strip that repeats."""
    width, height = 2 * int(size[0]), int(size[1])
    opacity = np.zeros((height, width), np.float32)
    is_fence = random.random() < 0.5
    thickness, top = random.uniform(3, 10) if is_fence else random.uniform(8, 50), random.uniform(-0.5, 0.6) * height
    for x in np.linspace(0, width, random.integers(8, 24) if is_fence else random.integers(2, 6), endpoint=False):
        x += 30 if is_fence else random.uniform(30, 110)
        ends = (int(x + random.normal(0, 4)), int(top if is_fence else -30)), (int(x), height + 30)
        cv2.line(opacity, *ends, 1, int(thickness))
    return pictures.resize(texture, width, height), cv2.GaussianBlur(opacity, (3, 3), 0)


def _stamp(frame: Picture, seed: int) -> None:
    """Logos and scores. They keep their place as a followed subject does, but are hardly looked at."""
    random = np.random.default_rng(seed)
    for _ in range(random.integers(1, 4)):
        words = "".join(random.choice(list("ABCDEGHKLMNRSTUaeinorst0123 "), random.integers(2, 14)))
        font, scale = int(random.integers(5)), random.uniform(0.3, 0.65)
        extent = np.array(cv2.getTextSize(words, font, scale, 1)[0])
        place = (random.random(), random.choice([0.04, 0.96]) + random.normal(0, 0.04))
        corner = ((np.array(frame.shape[1::-1]) - extent) * place).astype(int)
        colour = random.integers(0, 256, 3)
        if random.random() < 0.5:
            cv2.rectangle(frame, (corner - 3).tolist(), (corner + extent + 3).tolist(), (colour // 3).tolist(), -1)
        cv2.putText(frame, words, (corner + (0, extent[1])).tolist(), font, scale, (255 - colour // 3).tolist())


def _ripples(size: Floats, random: np.random.Generator) -> Floats:
    """Three shifts for each pixel, of water or leaves in a part of the picture: restless, but not looked at."""
    sides = tuple(size.astype(int))
    region = cv2.resize(random.normal(0, 1, (3, 3)).astype(np.float32), sides, interpolation=cv2.INTER_CUBIC).clip(0, 1)
    noise = [cv2.resize(random.normal(0, 1.2, (40, 40, 2)).astype(np.float32), sides) for _ in range(2)]
    places = np.dstack(np.meshgrid(np.arange(sides[0]), np.arange(sides[1])))
    return np.stack([places, *(each * region[..., None] for each in noise)]).astype(np.float32)


def _shot(props: _Props, random: np.random.Generator) -> filming.Shot:
    size = np.array(SIZES[random.integers(len(SIZES))], np.float32)
    sides, time = tuple(size.astype(int)), np.arange(FRAMES) - FRAMES / 2
    camera = random.choice(["follows", "pans", "rests"], p=[0.45, 0.2, 0.35])
    speed = random.choice([-1, 1]) * {"follows": np.exp(random.uniform(-0.3, 2)), "pans": 1.5, "rests": 0}[camera]
    speeds = speed * (1 + 0.25 * wander(random, FRAMES, 40))
    pan = np.column_stack([speeds, 0.06 * speed * wander(random, FRAMES, 30)]).cumsum(0)
    pan -= pan[FRAMES // 2]
    zooms = np.exp(time * random.normal(0, 0.003) * (camera != "rests" and random.random() < 0.3))

    path, other = (props.backgrounds[i] for i in random.integers(len(props.backgrounds), size=2))
    ground, texture = pictures.read(path), pictures.read(other)
    extent = np.array(ground.shape[1::-1])
    looks = cut_outs.sample_looks(props.logits[path], np.ones(ground.shape[:2], np.float32), random)
    mirrored = looks * (-1, 1)  # The background repeats in mirror images.
    looks = np.concatenate([looks, mirrored, mirrored + (2 * extent[0], 0)])
    scale = (size / extent).max() * random.uniform(1.05, 1.3)

    roles = ["followed"] * int(camera == "follows")
    roles += list(random.choice(["moving", "idle", "thing"], random.choice([0, 0, 1, 1, 2, 3, 5]), p=[0.5, 0.3, 0.2]))
    cast = [cut_outs.thing(texture, random) if r == "thing" else random.choice(np.array(props.actors)) for r in roles]
    actors = [_Actor(cut_out, size, pan, role, random) for cut_out, role in zip(cast, roles, strict=True)]
    actors.sort(key=lambda actor: actor.share)
    posts = _posts(texture, size, random) if random.random() < (0.45 if camera == "follows" else 0.12) else None
    parallax = random.uniform(1.1, 2.5)
    ripples = _ripples(size, random) if random.random() < 0.3 else None

    stamp = int(random.integers(1, 1000)) if random.random() < 0.4 else None
    central_share = CENTRAL_SHARE * (1 + roles.count("moving"))

    for index in range(FRAMES):
        zoom = scale * zooms[index]
        matrix = np.column_stack([zoom * np.eye(2), size / 2 - zoom * extent / 2 + pan[index]])
        frame = cv2.warpAffine(ground, matrix, sides, borderMode=cv2.BORDER_REFLECT)
        if ripples is not None:
            origins = (
                ripples[0] + np.float32(np.sin(0.7 * index)) * ripples[1] + np.float32(np.cos(0.5 * index)) * ripples[2]
            )
            frame = cv2.remap(frame, origins, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        if abs(speed) > 3:
            frame = cv2.blur(frame, (3, 1))
        points = [cv2.transform(looks[None], matrix)[0]]
        odds: list[NDArray[np.floating]] = [_centrality(points[0], size)]
        odds[0] *= 0.45 / max(odds[0].sum(), 10)  # As much as an actor with a draw of 1 at a typical place.
        for actor in actors:
            _paint(frame, actor.cut_out.picture, actor.cut_out.opacity, actor.matrix(index))
            lags = random.normal(0, LAG, (cut_outs.LOOKS, 1)) * np.gradient(actor.places, axis=0)[index]
            points.append(cv2.transform(actor.cut_out.looks[None], actor.matrix(index))[0] + lags)
            odds.append(_centrality(points[-1], size) * actor.draw / cut_outs.LOOKS)
        if posts is not None:
            first = parallax * pan[index, 0] % (2 * size[0])
            for left in (first, first - 2 * size[0]):
                _paint(frame, *posts, np.array([[1, 0, left], [0, 1, 0]], np.float32))
        if stamp is not None:
            _stamp(frame, stamp)
        points.append(random.normal(0.5, 0.15, (LOOKS, 2)) * size)
        odds.append(np.full(LOOKS, (central_share * sum(each.sum() for each in odds) + 0.1) / LOOKS))
        chances = np.concatenate(odds).astype(float)
        chosen = random.choice(np.concatenate(points), LOOKS, p=chances / chances.sum())
        yield frame, (chosen + random.normal(0, 2.5, (LOOKS, 2))).astype(np.float32)


def clips() -> list[Path]:
    """They are written on first use."""
    paths = [places.work(f"gaze/staged/{index:03}.mp4") for index in range(CLIPS)]
    if not paths[-1].with_suffix(".gaze.csv").exists():
        logits, chances = teacher.maps(), subjects.maps()
        stills = set(pictures.photographs()) - set(pictures.video_frames())
        # A background with a large subject of its own would need a rule for that too.
        backgrounds = [path for path in logits if path in stills and chances[path].max(2).mean() < 0.08]
        props = _Props(backgrounds, logits, cut_outs.subjects(subjects.boxes(), chances, logits, CUT_OUTS))
        for index, path in enumerate(paths):
            filming.write(path, _shot(props, np.random.default_rng(index)), RATE)
    return paths
