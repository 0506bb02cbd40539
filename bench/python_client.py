#!/usr/bin/env python3
"""The Python client's frames a second beside the C++ client's, against one real server.

It installs the package from a built wheel and from a local git URL (the last commit), each into a fresh environment
outside the checkout, and runs the README's example there. Then the clients take turns at each job, and the median of
the rounds counts. Needs `ninja -C build/release fovea-server bench-client`, ffmpeg and python3-venv.
"""

import argparse
import contextlib
import os
import re
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from common import run
from suite.processes import BUILD, PROGRAMS, ROOT

SAMPLE = BUILD / "sample/cockatoo.mp4"
JOBS = Path(__file__).with_name("python_client_jobs.py")


def ffmpeg(options: str, result: Path) -> Path:
    run("ffmpeg", "-v", "error", "-i", SAMPLE, "-an", *options.split(), result)
    return result


def install(folder: Path, name: str) -> Path:
    run(sys.executable, "-m", "venv", folder / name)
    python = folder / name / "bin/python"
    package: str | Path = f"git+{ROOT.as_uri()}@{run('git', '-C', ROOT, 'rev-parse', 'HEAD').strip()}"
    package = f"{package}#subdirectory=client/python"
    if name == "wheel":
        run(python, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, ROOT / "client/python")
        package = next(folder.glob("*.whl"))
    run(python, "-m", "pip", "install", "--quiet", package)
    example = re.findall(r"```python\n(.*?)```", (ROOT / "client/python/README.md").read_text(), re.DOTALL)[0]
    lines = run(python, "-c", example, folder=folder).splitlines()
    print(f"{name}: the README's example prints {lines[0]!r} and {len(lines) - 1} more lines", file=sys.stderr)
    return python


def make_jobs(folder: Path, wanted: str) -> Iterator[tuple[str, list[str | Path]]]:
    for name, width, height in (("352x288", 352, 288), ("1080p", 1920, 1080)):
        scale = f"-vf scale={width}:{height}"
        if re.search(wanted, label := f"{name} arrays"):
            raw = ffmpeg(f"{scale} -frames:v 20 -pix_fmt bgr24 -f rawvideo", folder / f"{name}.raw")
            yield label, ["arrays", raw, str(width), str(height), "500"]
        if re.search(wanted, label := f"{name} file"):
            rate = "5M" if height == 1080 else "500k"
            yield (
                label,
                ["file", ffmpeg(f"{scale} -pix_fmt yuv420p -preset veryfast -b:v {rate}", folder / f"{name}.mp4")],
            )
    if re.search(wanted, label := "160x120 single calls"):
        raw = ffmpeg("-vf scale=160:120 -frames:v 20 -pix_fmt bgr24 -f rawvideo", folder / "small.raw")
        yield label, ["calls", raw, "160", "120", "300"]


@contextlib.contextmanager
def serving(program: Path, folder: Path, flags: list[str]) -> Iterator[tuple[str, int]]:
    path = folder / "socket"
    with subprocess.Popen([program, "--listen", f"unix:{path}", "--log-level", "error", *flags]) as server:
        try:
            with socket.socket(socket.AF_UNIX) as probe:
                while probe.connect_ex(str(path)) and server.poll() is None:
                    time.sleep(0.01)
            yield f"unix:{path}", server.pid
        finally:
            server.terminate()


def cpu_seconds(pid: int) -> float:
    return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


def measure(commands: dict[str, list[str | Path]], server: int, rounds: int) -> dict[str, list[float]]:
    """For each client: frames a second, and the milliseconds of its own and the server's CPU time for a frame."""
    results: dict[str, list[tuple[float, float, float]]] = {name: [] for name in commands}
    with contextlib.ExitStack() as stack:
        clients = {
            name: stack.enter_context(
                subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
            )
            for name, command in commands.items()
        }
        for _ in range(1 + rounds):
            for name, client in clients.items():
                assert client.stdin and client.stdout
                before = cpu_seconds(server)
                client.stdin.write(b"\n")
                frames, wall, cpu = map(float, client.stdout.readline().split())
                results[name].append(
                    (frames / wall, 1000 * cpu / frames, 1000 * (cpu_seconds(server) - before) / frames)
                )
    return {name: [statistics.median(each) for each in zip(*runs[1:], strict=True)] for name, runs in results.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="after one that warms up")
    parser.add_argument("--only", default="", help="a pattern for the jobs' names")
    parser.add_argument("--threads", help="the server's workers; by default one for each core")
    parser.add_argument("--python", type=Path, help="an interpreter that has the package, in place of fresh ones")
    parser.add_argument("--programs", type=Path, default=PROGRAMS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, program = Path(name), options.programs.absolute() / "fovea-server"
        os.environ |= {"FOVEA_SERVER_PROGRAM": str(program), "FOVEA_STATE": str(folder / "state")}
        ffmpeg("-frames:v 1", folder / "photo.jpg")
        shutil.copy(SAMPLE, folder / "clip.mp4")
        pythons = (
            {"Python": options.python} if options.python else {way: install(folder, way) for way in ("wheel", "git")}
        )
        print("| job | client | frames a second | of C++ | ms of CPU a frame: client | server |\n" + "|---" * 6 + "|")
        with serving(program, folder, ["--threads", options.threads] if options.threads else []) as (address, server):
            for label, job in make_jobs(folder, options.only):
                commands = {"C++": [options.programs / "bench-client", address, *job]}
                commands |= {way: [python, JOBS, "blocking", address, *job] for way, python in pythons.items()}
                commands["asyncio"] = [next(iter(pythons.values())), JOBS, "asyncio", address, *job]
                results = measure(commands, server, options.rounds)
                for client, (rate, own, served) in results.items():
                    share = rate / results["C++"][0]
                    print(f"| {label} | {client} | {rate:.0f} | {share:.0%} | {own:.2f} | {served:.2f} |", flush=True)


if __name__ == "__main__":
    main()
