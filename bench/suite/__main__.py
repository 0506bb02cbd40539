"""Times every feature through every interface that offers it, and prints the tables of docs/performance.md.

The first run also makes the inputs, in build/bench. Run it on a quiet machine.
"""

import argparse
import re
import sys

from . import cold_start, tables, timing
from .cases import CASES, Case
from .processes import PROGRAMS, ROOT, Cost, hold_to_avx2, output_of

PAGE = ROOT / "docs" / "performance.md"


def time_case(case: Case, scale: float, with_growth: bool, rounds: int) -> tables.Result:
    def through_all(scale: float) -> dict[str, Cost]:
        return {name: cost for name in timing.INTERFACES if (cost := timing.through(name, case, scale, rounds))}

    label = f"{case.feature}: {case.input.times(scale)}"
    print(label, file=sys.stderr)
    tenths = through_all(scale / 10) if with_growth else {}
    return tables.Result(case, label, through_all(scale), tenths, timing.by_peer(case, scale, rounds))


def write_into_page(name: str, table: str) -> None:
    """Replaces the table under the line <!-- name -->, if the page has that."""
    pattern = rf"(<!-- {re.escape(name)} -->\n)(\|.*\n)*"
    PAGE.write_text(re.sub(pattern, lambda found: f"{found[1]}{table}\n", PAGE.read_text()))


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument(
        "--only", default="", metavar="REGEX", help="the rows to time, such as 'faces|4K', or calls, cold or workers"
    )
    parser.add_argument("--avx2", action="store_true", help="hold oneDNN, Highway and OpenCV to AVX2, as on a laptop")
    parser.add_argument("--quick", action="store_true", help="a tenth of each input, and no growth")
    parser.add_argument("--rounds", type=int, default=1, help="take the best of so many runs")
    parser.add_argument("--write", action="store_true", help="also put the tables into docs/performance.md")
    options = parser.parse_args()
    if options.write and (options.only or options.quick):
        parser.error("--write needs the whole run")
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
    for name, table in sections.items():
        if table:
            print(f"\n{table}")
            if options.write:
                write_into_page(f"{name} with AVX2" if options.avx2 else name, table)
    print(f"\n{''.join(sections.values()).count(tables.MISSED)} figures miss their targets.")


main()
