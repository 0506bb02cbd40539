"""What the scripts here share: the programs, their output, and the research data."""

import csv
import os
import resource
import subprocess
from pathlib import Path

from suite.processes import FOVEA

Rows = list[dict[str, str]]


def data_folder() -> Path:
    if not (folder := os.environ.get("FOVEA_DATA")):
        raise SystemExit("set FOVEA_DATA to the folder of the research datasets")
    return Path(folder)


def run(*command: str | Path, folder: Path | None = None) -> str:
    """Gives the standard output. Messages are shown only if it fails."""
    result = subprocess.run(command, capture_output=True, text=True, cwd=folder)
    if result.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{result.stderr}")
    return result.stdout


def fovea(*arguments: str | Path) -> str:
    return run(FOVEA, *arguments)


def rows_of(table: str) -> Rows:
    return list(csv.DictReader(table.splitlines()))


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
