"""Turns costs into Markdown, and marks what misses a target."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .cases import Case
from .processes import Cost
from .timing import INTERFACES, start_of

MOST_OVER_LIBRARY = 1.3
MOST_ADDED_MILLISECONDS = 0.5
MOST_GROWTH = 11  # Ten, and room for noise.
MISSED = "✗"


@dataclass(frozen=True)
class Result:
    case: Case
    label: str
    costs: dict[str, Cost]  # By interface.
    tenths: dict[str, Cost]  # The same on a tenth of the input.
    peer: Cost | None

    def net(self, interface: str) -> Cost:
        return self.costs[interface].less(start_of(interface))


def judged(value: float, limit: float | None, form: str = "{:.2f}x") -> str:
    text = form.format(value)
    return f"**{text} {MISSED}**" if limit is not None and value > limit else text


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
        return (
            f"{judged(own.cpu / library.cpu, MOST_OVER_LIBRARY)} ({judged(own.wall / library.wall, MOST_OVER_LIBRARY)})"
        )

    compared = [result for result in results if "library" in result.costs]
    rows = ([result.label, *(cell(result, interface) for interface in INTERFACES)] for result in compared)
    return markdown(["CPU time (wall time)", *INTERFACES], rows)


def peers(results: list[Result]) -> str:
    def row(result: Result) -> list[str]:
        own, other, peer = result.costs["command line"], result.peer, result.case.peer
        assert other and peer
        times = [f"{cost.cpu:.2f} ({cost.wall:.2f})" for cost in (own, other)]
        ratio = judged(own.cpu / other.cpu, peer.limit) + (f" of {peer.limit:g}x" if peer.limit else "")
        return [result.label, times[0], peer.label, times[1], ratio]

    header = ["CPU seconds (wall seconds)", "command line", "beside it", "", "ratio"]
    return markdown(header, (row(result) for result in results if result.peer))


def growth(results: list[Result]) -> str:
    def cell(result: Result, interface: str) -> str:
        if interface not in result.tenths:
            return ""
        small, large = result.tenths[interface].less(start_of(interface)), result.net(interface)
        return f"{judged(large.cpu / small.cpu, MOST_GROWTH, '{:.1f}x')}; {small.mebibytes:.0f} → {large.mebibytes:.0f}"

    rows = ([result.label, *(cell(result, name) for name in INTERFACES)] for result in results if result.tenths)
    return markdown(["CPU time; peak MiB", *INTERFACES], rows)


def calls(milliseconds: dict[str, list[float]]) -> str:
    rows = (
        [f"`{name}`", f"{library:.3f}", *(judged(own - library, MOST_ADDED_MILLISECONDS, "{:+.2f}") for own in others)]
        for name, (library, *others) in milliseconds.items()
    )
    return markdown(["median ms", "library", "gRPC", "Python"], rows)
