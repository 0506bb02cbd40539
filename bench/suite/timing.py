"""Runs a case through each interface."""

import csv
import shlex
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

from .cases import START, Case
from .inputs import STATE, STORE, THUMBNAILS, Input
from .processes import FOVEA, LIBRARY, Cost, output_of, run, run_with_server, serving

PYTHON = [sys.executable, Path(__file__).with_name("python_jobs.py")]

# How each interface runs a case's arguments, given a state folder.
INTERFACES: dict[str, tuple[Callable[[Case], str], Callable[[list[str], Path], Cost]]] = {
    "library": (lambda case: case.job, lambda words, state: run([LIBRARY, *words])),
    "gRPC": (lambda case: case.job and case.fovea, lambda words, state: run_with_server([FOVEA, *words], state)),
    "command line": (lambda case: case.fovea, lambda words, state: run([FOVEA, *words, "--state", state])),
    "Python": (
        lambda case: case.job if case.in_python else "",
        lambda words, state: run_with_server([*PYTHON, *words], state),
    ),
}


def measure(template: str, launch: Callable[[list[str], Path], Cost], source: Input, rounds: int) -> Cost:
    """The round with the least CPU time. Short commands get more rounds."""
    with tempfile.TemporaryDirectory() as folder:
        state = Path(folder, "state")
        shutil.copytree((source if source.name == STORE.name else STATE).path(), state)
        fields = {"input": source.path(), "size": f"{source.size:.10g}", "state": state}
        words = [word.format(**fields) for word in shlex.split(template)]
        costs: list[Cost] = []
        while len(costs) < rounds or sum(cost.wall for cost in costs) < 0.2:
            costs.append(launch(words, state))
    return min(costs, key=lambda cost: cost.cpu)


def through(interface: str, case: Case, scale: float, rounds: int) -> Cost | None:
    """None if the interface does not offer it."""
    template, launch = INTERFACES[interface]
    return measure(template(case), launch, case.input.times(scale), rounds) if template(case) else None


@cache
def _peer_cost(command: str, source: Input, rounds: int) -> Cost:
    return measure(command, lambda words, _: run(words), source, rounds)


def by_peer(case: Case, scale: float, rounds: int) -> Cost | None:
    return None if case.peer is None else _peer_cost(case.peer.command, case.input.times(scale), rounds)


@cache
def start_of(interface: str) -> Cost:
    cost = through(interface, START, 1, rounds=3)
    assert cost
    return cost


def small_calls() -> dict[str, list[float]]:
    """For each call, its median milliseconds in the library, through gRPC and through Python."""
    milliseconds: dict[str, list[float]] = {}
    with serving(STATE.path()) as server:
        for command in (
            [LIBRARY, "small-calls", server.address, STATE.path(), THUMBNAILS.path()],
            [*PYTHON, "small-calls", THUMBNAILS.path(), "--server", server.address],
        ):
            for name, *cells in csv.reader(output_of(command).splitlines()):
                milliseconds.setdefault(name, []).extend(map(float, cells))
    return milliseconds
