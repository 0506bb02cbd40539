"""Times every feature through every interface that offers it, and prints the results as tables.

The first run also makes the inputs, in build/bench. Run it on a quiet machine.
"""

import argparse
import re
import sys

from . import cold_start, tables, timing
from .cases import CASES, Case
from .processes import PROGRAMS, ROOT, Cost, hold_to_avx2, output_of

PAGE = ROOT / "docs" / "evaluation.md"


def time_case(case: Case, scale: float, with_growth: bool, rounds: int) -> tables.Result:
    def through_all(scale: float) -> dict[str, Cost]:
        return {name: cost for name in timing.INTERFACES if (cost := timing.through(name, case, scale, rounds))}

    label = f"{case.feature}: {case.input.times(scale)}"
    print(label, file=sys.stderr)
    tenths = through_all(scale / 10) if with_growth else {}
    return tables.Result(case, label, through_all(scale), tenths, timing.by_peer(case, scale, rounds))


def write_into_page(name: str, table: str) -> None:
    """Updates the table under the line <!-- name -->. The page chooses the rows, by their first cells."""
    header, rule, *rows = table.splitlines()
    measured = {row.split("|")[1]: row for row in rows}

    def updated(found: re.Match[str]) -> str:
        chosen = [measured[row.split("|")[1]] for row in found[2].splitlines()[2:]]
        return found[1] + "\n".join([header, rule, *chosen, ""])

    PAGE.write_text(re.sub(rf"(<!-- {re.escape(name)} -->\n)((?:\|.*\n)*)", updated, PAGE.read_text()))


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument(
        "--only", default="", metavar="REGEX", help="the rows to time, such as 'faces|4K', or calls, cold or workers"
    )
    parser.add_argument("--avx2", action="store_true", help="hold oneDNN, Highway and OpenCV to AVX2, as on a laptop")
    parser.add_argument("--quick", action="store_true", help="a tenth of each input, and no growth")
    parser.add_argument("--rounds", type=int, default=1, help="take the best of so many runs")
    parser.add_argument("--write", action="store_true", help="also update the two tables in docs/evaluation.md")
    options = parser.parse_args()
    if options.write and (options.only or options.quick or options.avx2):
        parser.error("--write needs the whole run, without --avx2")
    if options.avx2:
        hold_to_avx2()

    scale, with_growth = (0.1, False) if options.quick else (1, not options.avx2)
    chosen = [case for case in CASES if re.search(options.only, str(case))]
    results = [time_case(case, scale, with_growth, options.rounds) for case in chosen]
    sections = {
        "peers": tables.peers(results),
        "interfaces": tables.interfaces(results),
        "growth": tables.growth(results),
        "calls": tables.calls(timing.small_calls() if re.search(options.only, "calls") else {}),
        "cold start": cold_start.table() if re.search(options.only, "cold start") else "",
        "workers": output_of([PROGRAMS / "bench-serving"]) if re.search(options.only, "workers") else "",
    }
    for table in sections.values():
        if table:
            print(f"\n{table}")
    if options.write:
        for name in ("peers", "cold start"):
            write_into_page(name, sections[name])
    print(f"\n{len(tables.MISSES)} figures miss their targets.", *tables.MISSES, sep="\n")


main()
