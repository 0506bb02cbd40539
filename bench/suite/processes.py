"""Runs programs, and says what they cost."""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
PROGRAMS = BUILD / "release" / "bin"
FOVEA, SERVER, LIBRARY = PROGRAMS / "fovea", PROGRAMS / "fovea-server", PROGRAMS / "bench-library"

Command = Sequence[object]


@dataclass(frozen=True)
class Cost:
    cpu: float  # Seconds, of all processes.
    wall: float
    mebibytes: float  # The sum of their peaks.

    def less(self, start: "Cost") -> "Cost":
        shortest = 0.005  # Below this, the difference is noise.
        return Cost(max(self.cpu - start.cpu, shortest), max(self.wall - start.wall, shortest), self.mebibytes)


def hold_to_avx2() -> None:
    """For every program that starts from now on."""
    os.environ["DNNL_MAX_CPU_ISA"] = "AVX2"
    os.environ["OPENCV_CPU_DISABLE"] = "AVX512-SKX"
    os.environ["LD_PRELOAD"] = str(BUILD / "release" / "bench" / "libbench-avx2.so")


def _reap(process: subprocess.Popen[bytes], started: float) -> Cost:
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1024)


def run(command: Command, output: Path | None = None) -> Cost:
    """In an empty folder, so that nothing is left from an earlier run."""
    words = [str(word) for word in command]
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        with log.open("w") as messages, (output or Path(folder, "output")).open("w") as results:
            started = time.perf_counter()
            process = subprocess.Popen(words, cwd=folder, stdin=subprocess.DEVNULL, stdout=results, stderr=messages)
            cost = _reap(process, started)
        if process.returncode != 0:
            raise SystemExit(f"{' '.join(words)} failed:\n{log.read_text()}")
    return cost


def output_of(command: Command) -> str:
    with tempfile.NamedTemporaryFile() as file:
        run(command, Path(file.name))
        return Path(file.name).read_text().strip()


@dataclass
class Server:
    address: str
    metrics_url: str
    cost: Cost = Cost(0, 0, 0)  # Once it has stopped.


@contextmanager
def serving(state: Path, launcher: Command = ()) -> Iterator[Server]:
    flags = ["--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0", "--state", state]
    with tempfile.NamedTemporaryFile() as log:
        started = time.perf_counter()
        process = subprocess.Popen([str(word) for word in (*launcher, SERVER, *flags)], stderr=log)
        while not (found := re.search(r"(?s)metrics on (\S+).*listening on (\S+)", Path(log.name).read_text())):
            if process.poll() is not None:
                raise SystemExit(Path(log.name).read_text())
            time.sleep(0.01)
        server = Server(found[2], found[1])
        try:
            yield server
        finally:
            process.terminate()
            server.cost = _reap(process, started)


def run_with_server(command: Command, state: Path) -> Cost:
    """The command gets `--server ADDRESS` of a server that is already listening, and whose work counts too."""
    with serving(state) as server:
        client = run([*command, "--server", server.address])
    return Cost(client.cpu + server.cost.cpu, client.wall, client.mebibytes + server.cost.mebibytes)
