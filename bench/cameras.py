#!/usr/bin/env python3
"""What one core serves: a real server pinned to it, and `fovea load` on another. Run it on a quiet machine.

capacity    the most 30 fps cameras of 640x360 with 99% of all frames answered in 33 ms, beside the library's limit
overload    three times that many: throughput beside its peak, latency and memory over time
idle        the memory of a thousand idle streams, each on a connection of its own
neighbours  a few cameras, alone and beside a 4K stream that sends as fast as it can

Other flags go to `fovea load`, such as --window 4.
"""

import argparse
import csv
import os
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from suite.processes import BUILD, PROGRAMS, serving

CLIP = BUILD / "sample" / "cockatoo.mp4"
FPS = 30
MEBIBYTE = 1 << 20
SERVER_CORE, *_, CLIENT_CORE = sorted(os.sched_getaffinity(0))

Row = dict[str, str]


def pinned(core: int, program: str, *arguments: object) -> list[str]:
    return ["taskset", "--cpu-list", str(core), str(PROGRAMS / program), *map(str, arguments)]


@dataclass
class Server:
    address: str
    metrics_url: str
    load_flags: list[str]

    def metric(self, series: str) -> float:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(self.metrics_url) as reply:
            lines: list[str] = reply.read().decode().splitlines()
        return next(float(line.split()[-1]) for line in lines if line.startswith(series + " "))

    def mebibytes(self) -> float:
        return self.metric("fovea_resident_bytes") / MEBIBYTE

    def start_load(self, cameras: int, seconds: float, *flags: object) -> subprocess.Popen[str]:
        own = ["--server", self.address, "--cameras", cameras, "--seconds", seconds, *flags, *self.load_flags]
        command = pinned(CLIENT_CORE, "fovea", "load", CLIP, *own)
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def rows(self, cameras: int, seconds: float, *flags: object) -> Iterator[Row]:
        with self.start_load(cameras, seconds, *flags) as load:
            assert load.stdout is not None and load.stderr is not None
            yield from csv.DictReader(load.stdout)
            messages = load.stderr.read()
        if load.returncode != 0:
            raise SystemExit(messages)

    def trial(self, cameras: int, seconds: float) -> Row:
        frames = 'fovea_frames_total{rpc="GazeService/Predict"}'
        cpu, analysed = self.metric("fovea_cpu_seconds_total"), self.metric(frames)
        (row,) = self.rows(cameras, seconds)
        cost = 1000 * (self.metric("fovea_cpu_seconds_total") - cpu) / (self.metric(frames) - analysed)
        print(f"{cameras:4} cameras: {describe(row)}, {cost:.3f} ms of CPU a frame", flush=True)
        return row


def describe(row: Row) -> str:
    return (
        f"{row['analysed_per_second']:>7} frames a second, {row['on_time_percent']:>6}% on time, "
        f"p50 {row['p50_ms']} ms, p99 {row['p99_ms']} ms, worst {row['max_ms']} ms"
    )


def capacity(server: Server, seconds: float) -> int:
    library_ms = float(subprocess.check_output(pinned(SERVER_CORE, "bench-serving", "--library", CLIP)))
    allowed = 1000 / FPS / library_ms
    print(f"the library takes {library_ms:.3f} ms a frame, which allows {allowed:.1f} cameras")

    def keeps_up(cameras: int, seconds: float) -> bool:
        return float(server.trial(cameras, seconds)["on_time_percent"]) >= 99

    served, too_many = 0, int(allowed) + 2
    while too_many - served > 1:
        middle = (served + too_many) // 2
        served, too_many = (middle, too_many) if keeps_up(middle, min(seconds, 3)) else (served, middle)
    while served > 0 and not keeps_up(served, seconds):
        served -= 1
    print(f"one core serves {served} cameras for {seconds:g} s: {100 * served / allowed:.0f}% of the library's limit")
    return served


def overload(server: Server, served: int, seconds: float) -> None:
    trials = [server.trial(round(share * served), min(seconds, 5)) for share in (1, 1.25, 1.5, 2)]
    periods: list[Row] = []
    memory: list[float] = []
    for row in server.rows(3 * served, seconds, "--period-seconds", max(1, seconds // 20)):
        periods.append(row)
        memory.append(server.mebibytes())
        print(f"{row['period']:>4} s: {describe(row)}, {memory[-1]:.1f} MiB", flush=True)
    rates = [float(row["analysed_per_second"]) for row in periods]
    peak = max(rates + [float(row["analysed_per_second"]) for row in trials])
    print(
        f"{3 * served} cameras for {seconds:g} s: {100 * rates[-1] / peak:.1f}% of the peak of {peak:.0f} frames a "
        f"second, and {100 * min(rates) / peak:.1f}% in the worst period; p99 {periods[-1]['p99_ms']} ms and worst "
        f"{periods[-1]['max_ms']} ms from capture; {memory[0]:.1f} MiB at first and at most {max(memory):.1f}"
    )


def idle(server: Server, streams: int = 1000) -> None:
    list(server.rows(1, 0.5))  # What the first frame sets up is no cost of a stream.
    before = server.mebibytes()
    with server.start_load(0, 3600, "--idle-streams", streams) as load:
        opened = 'fovea_stage_seconds_count{rpc="GazeService/Predict",stage="total"}'
        wanted = server.metric(opened) + streams
        while server.metric(opened) < wanted and load.poll() is None:
            time.sleep(0.2)
        time.sleep(1)
        held, after = server.metric('fovea_open_calls{rpc="GazeService/Predict"}'), server.mebibytes()
        load.terminate()
    print(f"{held:.0f} idle streams add {after - before:.1f} MiB to the server's {before:.1f}")


def neighbours(server: Server, cameras: int, seconds: float) -> None:
    print(f"{cameras} cameras alone:     {describe(list(server.rows(cameras, seconds))[-1])}")
    greedy = ["--size", "3840x2160", "--full-size", "--fps", 1000, "--overload", "lossless"]
    with server.start_load(1, 3600, *greedy, "--warm-up-seconds", 0, "--period-seconds", 1) as load:
        assert load.stdout is not None
        rows = csv.DictReader(load.stdout)
        next(rows)
        print(f"{cameras} cameras beside 4K: {describe(list(server.rows(cameras, seconds))[-1])}")
        load.terminate()
        print(f"the 4K stream got {list(rows)[-1]['analysed_per_second']} frames a second")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["capacity", "overload", "idle", "neighbours"])
    parser.add_argument("--seconds", type=float, help="of the run that counts; 600 for overload, else 10")
    parser.add_argument("--cameras", type=int, help="for overload, what capacity found; for neighbours, 5")
    options, load_flags = parser.parse_known_args()
    os.sched_setaffinity(0, {CLIENT_CORE})
    with tempfile.TemporaryDirectory() as state, serving(Path(state), ["taskset", "-c", SERVER_CORE]) as running:
        server = Server(running.address, running.metrics_url, load_flags)
        if options.measure == "capacity":
            capacity(server, options.seconds or 10)
        elif options.measure == "overload":
            overload(server, options.cameras or capacity(server, 10), options.seconds or 600)
        elif options.measure == "idle":
            idle(server)
        else:
            neighbours(server, options.cameras or 5, options.seconds or 10)


if __name__ == "__main__":
    main()
