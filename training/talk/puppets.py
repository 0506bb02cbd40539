"""Clips of photographs that are warped to talk, chew, smile, nod and blink, with music or noise for their sound."""

import csv
import subprocess
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from training import places
from training.pictures import Floats
from training.talk import music

CLIPS = 80
RATE = 25
FRAMES = 200
SIDE = 128
EYES_APART = 28  # Pixels. All of a puppet's lengths are in this unit.
MOUTH = np.array([64.0, 84.0])
ACTS = {"talk": 0.36, "chew": 0.24, "smile": 0.2, "rest": 0.2}


@dataclass
class Acting:
    """A value for each frame."""

    talks: Floats
    jaw: Floats  # How far it has dropped.
    parted: Floats  # The share of that drop that opens the lips.
    grind: Floats  # The jaw's shift sideways.
    wide: Floats
    smile: Floats


def _wander(random: np.random.Generator, seconds: float) -> Floats:
    """Smooth noise with a deviation of 1."""
    noise: Floats = gaussian_filter1d(random.normal(size=FRAMES), seconds * RATE, mode="wrap")
    return noise / float(noise.std())


def _beats(random: np.random.Generator, frames: int, seconds: float, irregularity: float) -> Floats:
    """Rises from 0 to about 1 and falls again, once in about `seconds`."""
    lengths = seconds * RATE / 2 * np.exp(random.normal(0, irregularity, 2 * frames))
    heights = np.exp(random.normal(0, 1.3 * irregularity, 2 * frames))
    heights[::2] *= irregularity * random.uniform(0, 1.2, frames)
    whole, part = np.divmod(np.interp(np.arange(frames), np.cumsum(lengths) - lengths[0], np.arange(2 * frames)), 1)
    beats: Floats = np.interp(whole + np.sin(part * np.pi / 2) ** 2, np.arange(2 * frames), heights).astype(np.float32)
    return beats


def _act(random: np.random.Generator) -> Acting:
    acting = Acting(*np.zeros((6, FRAMES), np.float32))
    start = 0
    while start < FRAMES:
        frames = min(int(random.uniform(1.5, 5) * RATE), FRAMES - start)
        span, act = slice(start, start + frames), random.choice(list(ACTS), p=list(ACTS.values()))
        ease = np.clip(np.minimum(np.arange(frames), np.arange(frames)[::-1]) / 3, 0, 1)
        if act == "talk":
            acting.talks[span], acting.parted[span] = 1, random.uniform(0.7, 1)
            beats = ease * _beats(random, frames, random.uniform(0.18, 0.32), 0.35)
            acting.jaw[span] = beats * random.uniform(0.07, 0.25)
            acting.wide[span] = ease * (_beats(random, frames, 0.4, 0.4) - 0.6) * random.uniform(0, 0.15)
        elif act == "chew":
            beats = ease * _beats(random, frames, random.uniform(0.55, 1), 0.07)
            acting.jaw[span] = beats * random.uniform(0.05, 0.22)
            acting.parted[span] = random.uniform(0, 0.8) if random.random() < 0.3 else 0
            acting.grind[span] = np.diff(beats, prepend=0) * random.normal(0, 0.15)
        if act == "smile" or random.random() < 0.15:
            acting.smile[span] = random.uniform(0.4, 1.1)
        start += frames
    acting.smile = gaussian_filter1d(acting.smile, random.uniform(2, 6)) * (1 + 0.1 * _wander(random, 0.3))
    return acting


def _portraits() -> list[Floats]:
    """Upright gray faces, with the line between the lips at MOUTH."""
    portraits = []
    for table in (places.data() / "faces/orl/faces.csv", places.data() / "faces/train/cmu_mit/faces.csv"):
        with table.open() as file:
            rows = [row for row in csv.DictReader(file) if row["mouth_x"]]
        for row in rows[:: 5 if len(rows) > 300 else 1]:
            left, right, mouth = (
                np.array([row[f"{part}_x"], row[f"{part}_y"]], float) for part in ("left_eye", "right_eye", "mouth")
            )
            x, y = (right - left) / EYES_APART
            if not 0.85 < np.hypot(x, y) < 2:
                continue
            picture = cv2.imread(str(table.parent / "images" / row["image"]), cv2.IMREAD_GRAYSCALE)
            turn = np.array([[x, -y], [y, x]])
            flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
            upright = cv2.warpAffine(
                picture, np.c_[turn, mouth - turn @ MOUTH], (SIDE, SIDE), flags=flags, borderMode=cv2.BORDER_REPLICATE
            )
            column, line = MOUTH.astype(int)
            darkest = upright[line - 4 : line + 5, column - 8 : column + 9].mean(1).argmin() - 4
            portraits.append(np.roll(upright, -darkest, 0).astype(np.float32))
    return portraits


def _ramp(values: Floats, low: float, high: float) -> Floats:
    return ((values - low) / (high - low)).clip(0, 1)


def _frames(portrait: Floats, acting: Acting, random: np.random.Generator) -> Floats:
    rows, columns = (np.mgrid[:SIDE, :SIDE].astype(np.float32) - np.float32(MOUTH[::-1, None, None])) / EYES_APART
    restless = np.exp(random.uniform(-3, 0.3) + 0.6 * _wander(random, 0.6)).clip(0, 2)
    nods = np.sin(np.arange(FRAMES) * 2 * np.pi * random.uniform(1, 3.5) / RATE) * (_wander(random, 0.7) > 0.3)
    pitch = restless * _wander(random, 0.25) * 0.08 + gaussian_filter1d(nods, 1) * random.uniform(0, 0.2)
    yaw, roll, sway, bob = (restless * _wander(random, random.uniform(0.15, 0.5)) * 0.1 for _ in range(4))
    blinks = gaussian_filter1d((random.random(FRAMES) < 0.02) * 3.0, 1.2).clip(0, 1)
    skin, teeth = float(portrait[64:78, 48:80].mean()), random.uniform(0, 0.09)
    dark, gain, noise = random.uniform(0.1, 0.55) * skin, random.uniform(0.5, 1.2), random.uniform(0, 2.5)
    grain = random.standard_normal((2 * SIDE, SIDE), np.float32) * noise
    poses = np.stack([pitch, yaw, roll, sway, bob, blinks, acting.jaw, acting.parted, acting.grind, acting.wide], 1)
    frames = []
    for pose, smile in zip(poses.tolist(), acting.smile.tolist(), strict=True):
        down, aside, tilt, right, lower, blink, jaw, parted, grind, wide = pose
        x, y = columns - right + tilt * (rows - 1) / 2, rows - lower - down - tilt * columns / 2
        # Nearer parts move farther when the head turns.
        depth = np.exp(-((x / 1.1) ** 2) - ((y + 0.6) / 1.5) ** 2) + 0.4 * np.exp(-(x**2 + (y + 0.5) ** 2) / 0.08)
        x, y = x - aside * depth, y - down * depth
        near = np.exp(-((x / 0.8) ** 2) - (y / 0.5) ** 2)
        x, y = x * (1 - (wide + 0.25 * smile) * near), y + 0.5 * smile * near * x**2
        lens = np.clip(1 - (x / 0.42) ** 2, 0, 1)
        chin = np.exp(-((x / 0.9) ** 2)) * _ramp(y, -0.3, 0.45) * _ramp(y, 1.6, 0.8)
        gap = (jaw * parted + teeth * smile) * lens
        inside = _ramp(y + 0.2 * gap, -0.02, 0.02) * _ramp(0.8 * gap - y, -0.02, 0.02) * _ramp(gap, 0, 0.04)
        cavity = dark + (1.15 * skin - dark) * _ramp(teeth - y - 0.2 * gap, -0.02, 0.02)
        lips = gap * np.where(y > 0.3 * gap, np.float32(0.8), np.float32(-0.2)) * _ramp(np.abs(y), 0.5, 0.1)
        lids = 0.15 * blink * np.exp(-(((np.abs(x) - 0.5) / 0.25) ** 2) - ((y + 1.1) / 0.15) ** 2)
        x, y = x - grind * chin, y - lips - jaw * chin * (1 - parted * lens * _ramp(y, 0.5, 0.1)) - lids
        place = (x * EYES_APART + float(MOUTH[0]), y * EYES_APART + float(MOUTH[1]))
        frame = cv2.remap(portrait, *place, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        frames.append((frame + (cavity - frame) * inside) * gain + grain[random.integers(SIDE) :][:SIDE])
    return np.stack(frames)


def _write(path: Path, frames: Floats, sound: Floats, quality: int) -> None:
    sound_file = path.with_suffix(".f32")
    sound.astype("<f4").tofile(sound_file)
    inputs = f"-f rawvideo -pix_fmt gray -s {SIDE}x{SIDE} -r {RATE} -i - -f f32le -ar {music.RATE} -i"
    codecs = f"-c:v libx264 -preset veryfast -crf {quality} -pix_fmt yuv420p -threads 1 -c:a flac"
    command = ["ffmpeg", "-v", "error", "-y", *inputs.split(), str(sound_file), *codecs.split(), str(path)]
    subprocess.run(command, input=frames.clip(0, 255).astype(np.uint8).tobytes(), check=True)
    sound_file.unlink()


def clips() -> list[Path]:
    """They are made on first use. Beside each lies a .npy that says for each frame whether it talks."""
    paths = [places.work(f"talk/puppets/{number:03}.mkv") for number in range(CLIPS)]
    portraits = _portraits()
    for number, path in enumerate(paths):
        if not path.with_suffix(".npy").exists():
            random = np.random.default_rng(number)
            acting = _act(random)
            frames = _frames(portraits[number * len(portraits) // CLIPS], acting, random)
            _write(path, frames, music.compose(random, FRAMES / RATE), int(random.integers(18, 31)))
            np.save(path.with_suffix(".npy"), acting.talks)
    return paths
