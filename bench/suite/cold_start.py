"""One photo from the start of a process to its end, beside a script that uses OpenCV."""

import sys
from functools import partial
from pathlib import Path
from statistics import median

from .inputs import PORTRAIT_PHOTO, Input
from .processes import FOVEA, Command, run
from .tables import markdown, ratio

MOST_OF_PEER = 1
ROUNDS = 15
PEER = Path(__file__).with_name("spectral_residual.py")


def _mosaic(columns: int, rows: int, path: Path, _: float) -> None:
    """Copies of a portrait. An enlarged one would be far smoother than a photo, and so quicker to read and write."""
    flags = ["-vf", f"tile={columns}x{rows}", "-frames", 1, "-pix_fmt", "yuvj420p", "-q:v", 3]
    run(["ffmpeg", "-y", "-loop", 1, "-i", PORTRAIT_PHOTO, *flags, path])


PHOTOS = [
    Input(f"{512 * columns}x{512 * rows}", f"mosaic-{columns}x{rows}.jpg", 1, partial(_mosaic, columns, rows))
    for columns, rows in ((1, 1), (2, 2), (4, 2), (8, 6))
]


def _row(photo: Input) -> list[str]:
    commands: list[Command] = [
        [sys.executable, PEER, photo.path(), "map.png"],
        [FOVEA, "predict", photo.path()],
        [FOVEA, "predict", photo.path(), "--analyses", "map,fixations", "--write", "jsonl,maps"],
    ]
    rounds = [[run(command) for command in commands] for _ in range(ROUNDS)]
    walls, cpus = (
        [1000 * median(getattr(costs[i], kind) for costs in rounds) for i in range(len(commands))]
        for kind in ("wall", "cpu")
    )
    times = [f"{wall:.0f} ({cpu:.0f})" for wall, cpu in zip(walls, cpus, strict=True)]
    ratios = [ratio(f"a cold start at {photo}", wall / walls[0], MOST_OF_PEER) for wall in walls]
    return [str(photo), times[0], times[1], ratios[1], times[2], ratios[2]]


def table() -> str:
    header = ["median wall ms (CPU ms)", "Python and OpenCV", "`fovea predict`", "ratio", "the map alone", "ratio"]
    return markdown(header, map(_row, PHOTOS))
