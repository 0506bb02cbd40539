"""The anticipatory gaze against people's, in two recordings from virtual reality.

FOVEA_DATA=... python bench/human_gaze.py [train|val]
"""

import math
import random
import statistics
import sys
import tempfile
from pathlib import Path

from common import Rows, data_folder, fovea, rows_of


def anticipate(*arguments: str | Path) -> Rows:
    return rows_of(fovea("anticipate", *arguments))


def direction(row: dict[str, str], subject: str) -> list[float]:
    azimuth, elevation = (math.radians(float(row[f"{subject}_{angle}"])) for angle in ("az", "el"))
    return [math.cos(elevation) * math.sin(azimuth), math.cos(elevation) * math.cos(azimuth), math.sin(elevation)]


def degrees_apart(a: list[float], b: list[float]) -> float:
    cosine = sum(p * q for p, q in zip(a, b, strict=True)) / math.hypot(*a) / math.hypot(*b)
    return math.degrees(math.acos(min(cosine, 1)))


def catching(recording: Path, scratch: Path) -> None:
    answers = anticipate(recording, "--gaze", recording, "--index", scratch / "index.csv")
    print("vr_catch:", rows_of((scratch / "index.csv").read_text())[-1])
    errors: dict[str, list[float]] = {}
    last_seen = [0.0, 1.0, 0.0]
    for row, answer in zip(rows_of(recording.read_text()), answers, strict=True):
        ball, person = direction(row, "ball"), direction(row, "gaze")
        if row["visible"] == "1":
            last_seen = ball
            continue
        model = [float(answer[f"gaze_{axis}"]) for axis in "xyz"]
        pairs = {
            "fovea from the person": (model, person),
            "a gaze that waits, from the person": (last_seen, person),
            "fovea from the ball": (model, ball),
            "the person from the ball": (person, ball),
        }
        for name, pair in pairs.items():
            errors.setdefault(name, []).append(degrees_apart(*pair))
    for name, values in errors.items():
        print(f"  while the ball is hidden, {name}: {statistics.mean(values):.2f} degrees")


def serve(name: str, degrees: float, generator: random.Random) -> str:
    """The recording has no flights, so this is a plausible one: seen at 90 Hz to 2 cm, it lands 7 m from the eye."""
    start, flight, gravity = (0.0, 24.0, 2.7), 0.6, 9.81
    land = (7 * math.sin(math.radians(degrees)), 7 * math.cos(math.radians(degrees)))
    rise = gravity * flight / 2 - start[2] / flight
    lines = []
    for step in range(72):
        t = step / 90
        after = t - flight
        height = start[2] + rise * t - gravity * t * t / 2
        if after > 0:
            height = 0.75 * (gravity * flight - rise) * after - gravity * after * after / 2
        place = [start[i] + (land[i] - start[i]) * t / flight for i in range(2)] + [height]
        lines.append(
            ",".join([name, f"{t:.5f}", *(f"{value + generator.gauss(0, 0.02):.4f}" for value in place)]) + "\n"
        )
    return "".join(lines)


def serving(recording: Path, scratch: Path) -> None:
    serves = rows_of(recording.read_text())
    generator = random.Random(1)
    angles = sorted({row["bounce_deg"] for row in serves})
    table = scratch / "serves.csv"
    table.write_text(
        "track,t,x,y,z\n" + "".join(serve(f"{n}_{a}", float(a), generator) for n in range(6) for a in angles)
    )
    jumps: dict[str, list[float]] = {}
    for answer in anticipate(table):
        if answer["gaze_phase"] == "jump":
            angle = math.degrees(math.atan2(float(answer["gaze_x"]), float(answer["gaze_y"])))
            jumps.setdefault(answer["track"].split("_")[1], []).append(angle)
    model = [generator.choice(jumps[row["bounce_deg"]]) for row in serves]
    people = [float(row["gaze_deg"]) for row in serves]
    truth = [float(row["bounce_deg"]) for row in serves]

    def apart(a: list[float], b: list[float]) -> float:
        return statistics.mean(abs(p - q) for p, q in zip(a, b, strict=True))

    place = 1 - apart(model, people) / apart([statistics.mean(people)] * len(people), people)
    print(f"vr_tennis: {len(serves)} serves, place {max(place, 0):.2f}, {apart(model, people):.2f} degrees apart")
    for name, gaze in (("fovea", model), ("people", people)):
        slope = statistics.linear_regression(truth, gaze).slope
        print(f"  {name}: {apart(gaze, truth):.2f} degrees from the bounce, following it with a slope of {slope:.2f}")


def main() -> None:
    folder = data_folder() / "balls" / (sys.argv[1] if len(sys.argv) > 1 else "val") / "human"
    with tempfile.TemporaryDirectory() as scratch:
        catching(folder / "vr_catch.csv", Path(scratch))
        serving(folder / "vr_tennis.csv", Path(scratch))


if __name__ == "__main__":
    main()
