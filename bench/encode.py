"""`fovea encode` against plain x264 and against a fixed centre region, at equal size, by gaze-weighted PSNR.

FOVEA_DATA=... python bench/encode.py FOLDER [--split train|val] [-- FLAGS FOR fovea encode]

FOLDER keeps the encoded clips. Those of the peers are made once.
"""

import argparse
import json
import math
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from common import children_cpu_seconds, data_folder, fovea, run
from numpy.typing import NDArray

PLAIN_CRFS = (33, 26)  # The first sets the size. The second tells what a change of size is worth.
Region = tuple[float, int]  # Its share of each side, and how far it lowers the quantiser.
Floats = NDArray[np.float64]


@dataclass
class Score:
    bitrate: float  # Of the video's packets, in bits a second.
    psnr: Floats  # Of the luma: weighted by gaze, and plain.


class Clip:
    def __init__(self, source: Path, folder: Path) -> None:
        self.source = source
        self.folder = folder / f"{source.parent.name}-{source.stem}"
        self.folder.mkdir(parents=True, exist_ok=True)
        shape = json.loads(run("ffprobe", "-v", "error", "-show_streams", "-of", "json", source))["streams"][0]
        self.width, self.height, self.seconds = int(shape["width"]), int(shape["height"]), float(shape["duration"])
        gaze = np.loadtxt(source.with_suffix(".gaze.csv"), delimiter=",", skiprows=1)
        self.gaze = [gaze[gaze[:, 0] == frame, 2:] for frame in range(int(shape["nb_frames"]))]
        self.plain, finer = (self.peer(f"plain-{crf}", ["-crf", str(crf)]) for crf in PLAIN_CRFS)
        self.slope = (finer.psnr - self.plain.psnr) / math.log(finer.bitrate / self.plain.bitrate)

    def lumas(self, file: Path) -> Iterator[NDArray[np.uint8]]:
        raw = ["-fps_mode", "passthrough", "-vf", "extractplanes=y", "-f", "rawvideo", "-"]
        with subprocess.Popen(
            ["ffmpeg", "-v", "error", "-threads", "1", "-i", file, *raw], stdout=subprocess.PIPE
        ) as p:
            assert p.stdout is not None
            while pixels := p.stdout.read(self.width * self.height):
                yield np.frombuffer(pixels, np.uint8).reshape(self.height, self.width)

    def bells(self, centres: Floats, length: int) -> NDArray[np.float32]:
        distances = np.minimum(np.abs(np.arange(length) + 0.5 - centres[:, None]) / (self.width / 32), 6)
        return np.asarray(np.exp(-0.5 * distances.astype(np.float32) ** 2), np.float32)

    def score(self, file: Path) -> Score:
        """Each frame's weights are its gaze points under a Gaussian of 1/32 of the width, and sum to 1."""
        weighted, plain = [], []
        for original, decoded, points in zip(self.lumas(self.source), self.lumas(file), self.gaze, strict=True):
            error = np.square(np.subtract(original, decoded, dtype=np.float32))
            plain.append(error.mean())
            if len(points) > 0:
                across, down = self.bells(points[:, 0], self.width), self.bells(points[:, 1], self.height)
                weighted.append((down @ error * across).sum() / (down.sum(axis=1) @ across.sum(axis=1)))
        sizes = run("ffprobe", "-v", "error", "-show_entries", "packet=size", "-of", "default=nw=1:nk=1", file)
        errors = np.array([np.mean(weighted), np.mean(plain)], np.float64)
        return Score(8 * sum(map(int, sizes.split())) / self.seconds, 10 * np.log10(255**2 / errors))

    def peer(self, name: str, *passes: list[str]) -> Score:
        file, kept = self.folder / f"{name}.mp4", self.folder / f"{name}.json"
        if not kept.exists():
            start = children_cpu_seconds()
            for flags in passes:
                x264 = ["-c:v", "libx264", "-preset", "medium", "-threads", "1", *flags]
                run("ffmpeg", "-v", "error", "-y", "-threads", "1", "-i", self.source, *x264, file)
            seconds = children_cpu_seconds() - start
            score = self.score(file)
            kept.write_text(json.dumps([score.bitrate, score.psnr.tolist(), seconds]))
        bitrate, psnr, self.peer_seconds = json.loads(kept.read_text())
        return Score(bitrate, np.array(psnr))

    def centre(self, region: Region) -> Score:
        """With the settings of `fovea encode`: two passes, and no psychovisual tuning."""
        side, steps = region
        margin = (1 - side) / 2
        flags = ["-vf", f"addroi=iw*{margin}:ih*{margin}:iw*{side}:ih*{side}:-{steps}/51", "-psy", "0"]
        flags += ["-b:v", f"{self.plain.bitrate:.0f}", "-passlogfile", str(self.folder / "pass")]
        return self.peer(f"centre-{side}-{steps}", [*flags, "-pass", "1"], [*flags, "-pass", "2"])

    def gain(self, score: Score) -> Floats:
        """Over plain x264 at the same size. What is left of a difference in size is priced by x264's own curve."""
        return score.psnr - self.plain.psnr - self.slope * math.log(score.bitrate / self.plain.bitrate)


def best_centre(clips: list[Clip]) -> Region:
    """Hill-climbs on the clips that are scored, which favours the baseline."""
    gains: dict[Region, float] = {}
    best = (0.55, 6)
    while True:
        side, steps = best
        around = [(round(side - 0.15, 2), steps), (round(side + 0.15, 2), steps), (side, steps - 3), (side, steps + 3)]
        for region in (best, *around):
            if region not in gains and 0 < region[0] < 1:
                weighted, plain = np.mean([clip.gain(clip.centre(region)) for clip in clips], axis=0)
                print(
                    f"centre of {region[0]} a side, QP -{region[1]}: {weighted:+.2f} dB, plain {plain:+.2f}", flush=True
                )
                gains[region] = weighted
        if gains[best] == max(gains.values()):
            return best
        best = max(gains, key=lambda region: gains[region])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--split", default="val")
    own = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    arguments = parser.parse_args(sys.argv[1:own])
    sources = sorted((data_folder() / "video" / arguments.split).glob("*/*.mp4"))
    clips = [Clip(source, arguments.folder) for source in sources]
    region = best_centre(clips)
    weighted, plain = np.mean([clip.gain(clip.centre((1.0, 0))) for clip in clips], axis=0)
    print(f"the same settings without a region: {weighted:+.2f} dB, plain {plain:+.2f}")

    print("clip,kbit_s,size_ratio,weighted_db,plain_db,centre_weighted_db,centre_plain_db,saved_percent,cpu_ratio")
    rows: dict[str, list[list[float]]] = {}
    for clip in clips:
        flags = ["--bitrate", f"{clip.plain.bitrate:.0f}", "--threads", "1", *sys.argv[own + 1 :]]
        start = children_cpu_seconds()
        file = Path(fovea("encode", clip.source, "--out", clip.folder, *flags).strip())
        seconds = children_cpu_seconds() - start
        ours = clip.score(file)
        gain, centre = clip.gain(ours), clip.gain(clip.centre(region))
        saved = 100 * (1 - math.exp(-gain[0] / clip.slope[0]))  # Against plain x264 at our weighted quality.
        row = [
            ours.bitrate / 1000,
            ours.bitrate / clip.plain.bitrate,
            *gain,
            *centre,
            saved,
            seconds / clip.peer_seconds,
        ]
        print(clip.folder.name, *(f"{value:.2f}" for value in row), sep=",", flush=True)
        for group in (clip.source.parent.name, "all"):
            rows.setdefault(group, []).append(row)
    for group, members in rows.items():
        print(f"mean of {group}", *(f"{value:.2f}" for value in np.mean(members, axis=0)), sep=",")


if __name__ == "__main__":
    main()
