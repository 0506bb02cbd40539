"""The real programs, and media made by ffmpeg."""

import json
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).parents[2]
PROGRAMS = Path(os.environ.get("FOVEA_TEST_PROGRAMS", ROOT / "build/release/bin"))
PHOTO = ROOT / "build/sample/astronaut.png"
CLIP = ROOT / "build/sample/realshort.mp4"
CLIP_FRAMES = 36
H264 = "-c:v libx264 -preset ultrafast -bf 2 -crf 18"


def ffmpeg(source: Path, options: str, result: Path) -> Path:
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", source, *options.split(), "-threads", "1", result], check=True)
    return result


def decoded(source: Path, width: int, height: int, pixel_format: str = "rgb24", frames: int = 1) -> np.ndarray:
    """By ffmpeg, as (frames, rows, width, bytes a pixel). Planar formats have their planes in further rows."""
    options = f"-vf scale={width}:{height} -frames:v {frames} -pix_fmt {pixel_format} -f rawvideo -".split()
    data = subprocess.run(["ffmpeg", "-v", "error", "-i", source, *options], check=True, capture_output=True).stdout
    rows = height * 3 // 2 if pixel_format in ("yuv420p", "nv12") else height
    return np.frombuffer(data, np.uint8).reshape(frames, rows, width, -1)


def command_line(address: str, *arguments: object) -> str:
    command = [PROGRAMS / "fovea", *map(str, arguments), "--server", address]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def predicted_by_command_line(address: str, source: Path, folder: Path) -> tuple[list[Any], np.ndarray]:
    command_line(address, "predict", source, "--out", folder, "--analyses", "map,fixations", "--write", "jsonl,maps")
    lines = next(folder.glob("*.jsonl")).read_text().splitlines()
    return [json.loads(line) for line in lines], np.load(next(folder.glob("*.maps.npy")))


def eventually(holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.005)


class Server:
    """One that can be killed and started again at the same address."""

    def __init__(self, folder: Path, *flags: object) -> None:
        self.socket = folder / "socket"
        self.address = f"unix:{self.socket}"
        self.log = folder / "log"
        self.command = [PROGRAMS / "fovea-server", "--listen", self.address, "--state", folder / "state"]
        self.command += ["--threads", "2", *map(str, flags)]
        self.start()

    def start(self) -> None:
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command, stderr=log)
        eventually(self._listens)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def freeze(self) -> None:
        self.process.send_signal(signal.SIGSTOP)
        os.waitpid(self.process.pid, os.WUNTRACED)

    def restart(self) -> None:
        self.kill()
        self.start()

    def ended_calls(self) -> list[Any]:
        lines = [json.loads(line) for line in self.log.read_text().splitlines() if line.endswith("}")]
        return [line for line in lines if "rpc" in line]

    def _listens(self) -> bool:
        assert self.process.poll() is None, self.log.read_text()
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(self.socket)) == 0


def certificate(folder: Path, name: str) -> tuple[Path, Path]:
    pem, key = folder / f"{name}.pem", folder / f"{name}.key"
    options = f"req -x509 -noenc -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN={name}"
    options += f" -addext subjectAltName=DNS:{name}"
    subprocess.run(["openssl", *options.split(), "-keyout", key, "-out", pem], check=True, capture_output=True)
    return pem, key
