"""Turns costs into Markdown, and lists what misses a target."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .cases import Case
from .processes import Cost
from .timing import INTERFACES, start_of

MOST_OVER_LIBRARY = 1.3
MOST_GROWTH = 11  # Ten, and room for noise.
MISSES: list[str] = []  # A line for each figure so far that is above its target.


@dataclass(frozen=True)
class Result:
    case: Case
    label: str
    costs: dict[str, Cost]  # By interface.
    tenths: dict[str, Cost]  # The same on a tenth of the input.
    peer: Cost | None

    def net(self, interface: str) -> Cost:
        return self.costs[interface].less(start_of(interface))


def ratio(what: str, value: float, target: float | None, digits: int = 2) -> str:
    text = f"{value:.{digits}f}x"
    if target is not None and value > target:
        MISSES.append(f"{what}: {text}, where the target is {target:g}x")
    return text


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]]) if lines[1:] else ""


def interfaces(results: list[Result]) -> str:
    def cell(result: Result, interface: str) -> str:
        if interface not in result.costs:
            return ""
        own, library = result.net(interface), result.net("library")
        if interface == "library":
            return f"{own.cpu:.2f} s ({own.wall:.2f} s)"
        what, target = (
            f"{result.label}, {interface} over library",
            MOST_OVER_LIBRARY if result.case.has_targets else None,
        )
        cpu = ratio(f"{what}, CPU", own.cpu / library.cpu, target)
        return f"{cpu} ({ratio(f'{what}, wall', own.wall / library.wall, target)})"

    compared = [result for result in results if "library" in result.costs]
    rows = ([result.label, *(cell(result, interface) for interface in INTERFACES)] for result in compared)
    return markdown(["CPU time (wall time)", *INTERFACES], rows)


def peers(results: list[Result]) -> str:
    def row(result: Result) -> list[str]:
        own, other, peer = result.costs["command line"], result.peer, result.case.peer
        assert other and peer
        times = [f"{cost.cpu:.2f} ({cost.wall:.2f})" for cost in (own, other)]
        over_peer = ratio(f"{result.label}, over its peer", own.cpu / other.cpu, peer.limit)
        return [result.label, times[0], peer.label, times[1], over_peer]

    header = ["CPU seconds (wall seconds)", "command line", "beside it", "", "ratio"]
    return markdown(header, (row(result) for result in results if result.peer))


def growth(results: list[Result]) -> str:
    def cell(result: Result, interface: str) -> str:
        if interface not in result.tenths:
            return ""
        small, large = result.tenths[interface].less(start_of(interface)), result.net(interface)
        target = MOST_GROWTH if result.case.has_targets else None
        grown = ratio(f"{result.label}, growth of {interface}", large.cpu / small.cpu, target, digits=1)
        return f"{grown}; {small.mebibytes:.0f} → {large.mebibytes:.0f}"

    rows = ([result.label, *(cell(result, name) for name in INTERFACES)] for result in results if result.tenths)
    return markdown(["CPU time; peak MiB", *INTERFACES], rows)


def calls(milliseconds: dict[str, list[float]]) -> str:
    rows = (
        [f"`{name}`", f"{library:.3f}", *(f"{own - library:+.2f}" for own in others)]
        for name, (library, *others) in milliseconds.items()
    )
    return markdown(["median ms", "library", "gRPC", "Python"], rows)
