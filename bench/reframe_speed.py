"""The CPU time of a whole reframe, beside ffmpeg's centre crop at the same settings, on one thread.

FOVEA_DATA=... python bench/reframe_speed.py [PRESET]
"""

import sys
import tempfile
from pathlib import Path

from common import children_cpu_seconds, data_folder, run
from suite.processes import FOVEA

CLIPS = {"cafeteria": "1080:1920", "tennis": "1080:1920", "interview": "720:1280", "comics": "360:640"}


def cpu_seconds(*command: str | Path) -> float:
    before = children_cpu_seconds()
    run(*command)
    return children_cpu_seconds() - before


def main(preset: str) -> None:
    print("| clip | ffmpeg, s | reframe | from its plan | the plan alone, over decoding |\n|---|---|---|---|---|")
    for name, size in CLIPS.items():
        clip = data_folder() / "footage" / f"{name}.mp4"
        with tempfile.TemporaryDirectory() as scratch:
            ffmpeg = ["ffmpeg", "-threads", "1", "-i", str(clip), "-filter_threads", "1", "-threads", "1"]
            centre = ["-vf", f"crop=ih*9/16:ih,scale={size}:flags=lanczos", "-preset", preset, "-c:a", "copy"]
            decoding = cpu_seconds(*ffmpeg, "-an", "-f", "null", "-")
            peer = cpu_seconds(*ffmpeg, *centre, f"{scratch}/centre.mp4")
            reframe = [str(FOVEA), "--threads", "1", "reframe", str(clip), "--preset", preset, "--out"]
            whole = cpu_seconds(*reframe, scratch, "--aspect", "9:16")
            again = cpu_seconds(*reframe, scratch, "--plan", f"{scratch}/{name}.9x16.plan.json")
            planning = cpu_seconds(*reframe, f"{scratch}/plan", "--aspect", "9:16", "--write", "plan")
        print(f"| `{name}` | {peer:.1f} | {whole / peer:.2f}x | {again / peer:.2f}x | {planning / decoding:.1f}x |")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "veryfast")
