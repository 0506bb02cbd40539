"""Inputs of any size, made from the sample or from random numbers, and kept in build/bench."""

import random
import shlex
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from .processes import BUILD, FOVEA, LIBRARY, run

CACHE = BUILD / "bench" / "inputs"
FOOTAGE, PORTRAIT_PHOTO = BUILD / "sample" / "cockatoo.mp4", BUILD / "sample" / "astronaut.png"


@dataclass(frozen=True)
class Input:
    label: str  # With {} for the size.
    name: str
    size: float
    make: Callable[[Path, float], object]

    def __str__(self) -> str:
        return self.label.format(f"{self.size:,.10g}")

    def times(self, factor: float) -> "Input":
        return replace(self, size=round(self.size * factor, 3))

    def path(self) -> Path:
        path = CACHE / f"{self.size:.10g}-{self.name}"
        if not path.exists():
            print(f"making {path.name}", file=sys.stderr)
            unfinished = CACHE / f"unfinished-{path.name}"
            shutil.rmtree(unfinished, ignore_errors=True)
            CACHE.mkdir(parents=True, exist_ok=True)
            self.make(unfinished, self.size)
            unfinished.rename(path)
        return path


def _ffmpeg(source: Path, flags: str, target: Path, loops: int = 0) -> None:
    run(["ffmpeg", "-y", "-stream_loop", loops, "-i", source, *shlex.split(flags), target])


def _clip(label: str, name: str, seconds: float, filters: str, coding: str, period: float = 9) -> Input:
    """The sample at 30 frames a second, of which `period` seconds are encoded and then repeated."""

    def encode(path: Path, seconds: float) -> None:
        flags = f"-vf 'setpts=N/30/TB,{filters}' -r 30 -t {seconds} -pix_fmt yuv420p -c:v libx264 -preset {coding}"
        _ffmpeg(FOOTAGE, flags, path)

    once = Input("", f"once-{name}.mp4", period, encode)

    def repeat(path: Path, seconds: float) -> None:
        _ffmpeg(once.path(), f"-t {seconds} -c copy", path, loops=-1)

    return Input(f"{label}, {{}} s", f"{name}.mp4", seconds, repeat)


BALL = (
    "scale=1280:720[scene];color=orange:28x28,format=yuva444p,geq=p(X\\,Y):a=255*lt(hypot(X-13.5\\,Y-13.5)\\,13)[ball];"
    "[scene][ball]overlay=100+350*t:640-2000*mod(t\\,1)*(1-mod(t\\,1))"
)
THUMBNAILS = _clip("160x90", "thumbnails", 9, "scale=160:90", "faster")
CIF = _clip("CIF", "cif", 60, "scale=352:288", "faster -b:v 500k")
REFERENCE = _clip("1080p", "1080p", 9, "scale=1920:1080", "faster -b:v 5M")
UHD = _clip("4K", "4k", 4, "scale=3840:2160", "superfast -b:v 20M", period=1)
PORTRAIT = _clip("720x1280", "portrait", 15, "crop=404:720,scale=720:1280,setsar=1", "veryfast -b:v 2500k", period=3)
RALLY = _clip("720p with a ball", "rally", 15, BALL, "veryfast -b:v 2500k", period=3)


def _photos(size: str, path: Path, count: float) -> None:
    def draw(folder: Path, count: float) -> None:
        folder.mkdir()
        _ffmpeg(FOOTAGE, f"-vf crop=960:720,scale=s={size} -pix_fmt yuvj420p -q:v 3 -frames {count}", folder / "%d.jpg")
        _ffmpeg(PORTRAIT_PHOTO, "-pix_fmt yuvj420p -q:v 3", folder / "0.jpg")

    different = sorted(Input("", f"different-photos-{size}", 199, draw).path().iterdir())
    path.mkdir()
    for number in range(int(count)):
        (path / f"{number:04}.jpg").hardlink_to(different[number % len(different)])


def _tracks(path: Path, rows: float) -> None:
    """Noisy lobs that bounce, 100 samples each."""
    chance = random.Random(1)
    with path.open("w") as table:
        table.write("track,t,x,y\n")
        for track in range(int(rows) // 100):
            x, y, across, down = (chance.uniform(*span) for span in ((0, 100), (250, 350), (3, 5), (-5, -2)))
            for frame in range(100):
                table.write(f"{track},{frame / 60:.4f},{chance.gauss(x, 0.3):.2f},{chance.gauss(y, 0.3):.2f}\n")
                x, y, down = x + across, y + down, down + 0.4
                if y > 600:
                    y, down = 600 - 0.8 * (y - 600), -0.8 * down


def _watched(path: Path, seconds: float) -> None:
    """Two clips, each with 20 viewers who look near the middle."""
    chance = random.Random(2)
    path.mkdir()
    for name in "ab":
        (path / f"{name}.mp4").hardlink_to(CIF.times(seconds / 2 / CIF.size).path())
        rows = (
            f"{frame},{viewer},{chance.triangular(60, 290):.1f},{chance.triangular(40, 220):.1f}\n"
            for frame in range(int(seconds / 2 * 30))
            for viewer in range(20)
        )
        (path / f"{name}.gaze.csv").write_text("frame,observer,x,y\n" + "".join(rows))


def _labelled(path: Path, count: float) -> None:
    path.mkdir()
    _ffmpeg(PORTRAIT_PHOTO, "-pix_fmt yuvj420p -q:v 3", path / "0.jpg")
    for number in range(1, int(count)):
        (path / f"{number}.jpg").hardlink_to(path / "0.jpg")
    header = "image,x,y,w,h,left_eye_x,left_eye_y,right_eye_x,right_eye_y,mouth_x,mouth_y\n"
    rows = (f"{number}.jpg,175,52,94,120,202,101,240,104,219,139\n" for number in range(int(count)))
    (path / "faces.csv").write_text(header + "".join(rows))


def _points(path: Path, _: float) -> None:
    path.write_text("x,y\n900,500\n")


def _state(path: Path, versions: float) -> None:
    """A remembered point of the reference clip as `points`, and so many versions of a motor map as `head`."""
    run([FOVEA, "memorize", REFERENCE.path(), "--points", POINTS.path(), "--name", "points", "--state", path])
    run([FOVEA, "saccade", "simulate", PORTRAIT_PHOTO, "--runs", 30, "--name", "head", "--state", path])
    run([LIBRARY, "repeat-version", path, "head", int(versions)])


def _still(flags: str, path: Path, _: float) -> None:
    _ffmpeg(PORTRAIT_PHOTO, f"-pix_fmt yuvj420p -q:v 3 {flags}", path)


PHOTOS = Input("{} photos, 640x480", "photos", 2000, partial(_photos, "640x480"))
SMALL_PHOTOS = Input("{} photos, 160x120", "small-photos", 2000, partial(_photos, "160x120"))
TRACKS = Input("{} rows", "tracks.csv", 1_000_000, _tracks)
WATCHED = Input("CIF with gaze, {} s", "watched", 20, _watched)
LABELLED = Input("{} labelled photos", "labelled", 500, _labelled)
POINTS = Input("", "points.csv", 1, _points)
STATE = Input("", "state", 1, _state)
STORE = Input("{} versions", "state", 10_000, _state)
SCENE = Input("{} runs", "scene.jpg", 300, partial(_still, ""))
