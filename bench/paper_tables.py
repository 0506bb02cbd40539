"""Prints the tables of Azam et al. (2016) beside ours, on the paper's twelve clips.

Usage: paper_tables.py [DATASET]   By default $FOVEA_DATA/video/val/sfu. It needs build/release/bin/fovea.
"""

import csv
import statistics
import sys
from pathlib import Path

from common import data_folder, fovea, rows_of

BENCH = Path(__file__).parent
MODELS = ["achanta", "context", "gbvs", "pqft", "random-surround", "wavelet"]
INTRODUCTION = """# The benchmark paper's tables

Our AUC-Borji, with that of Azam et al. (VISAPP 2016) in brackets, on the twelve SFU clips (gaze: Hadizadeh, Enriquez
and Bajić, IEEE TIP 2012). Maps are scored as they are, as in the paper.
docs/evaluation.md#beside-the-paper explains the differences.
"""
Scores = dict[tuple[str, str], dict[str, str]]


def score(dataset: Path) -> Scores:
    models = ",".join([*MODELS, "manual-fusion", "classic", "center", "paper-search", "human"])
    table = fovea("score", dataset, "--as-they-are", "--model", models)
    return {(row["item"], row["model"]): row for row in rows_of(table)}


def print_table(title: str, header: list[str], rows: list[list[str]]) -> None:
    print(f"## {title}\n")
    for cells in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(cells) + " |")
    print()


def main() -> None:
    ours = score(Path(sys.argv[1]) if len(sys.argv) > 1 else data_folder() / "video/val/sfu")
    with (BENCH / "paper_scores.csv").open() as file:
        paper = {row.pop("clip"): {model: float(auc) for model, auc in row.items()} for row in csv.DictReader(file)}
    clips = list(paper)
    paper["mean"] = {model: statistics.mean(paper[clip][model] for clip in clips) for model in paper[clips[0]]}

    def compare(title: str, header: list[str], models: list[str]) -> None:
        def cell(clip: str, model: str) -> str:
            own = f"{float(ours[clip, model]['auc_borji']):.3f}"
            return f"{own} ({paper[clip][model]:.3f})" if model in paper[clip] else own

        print_table(title, ["clip", *header], [[clip, *(cell(clip, model) for model in models)] for clip in paper])

    print(INTRODUCTION)
    added = ["manual-fusion", "classic", "center", "human"]
    compare("Table 1: the six models", MODELS, MODELS)
    compare("Table 2: manual weights, with our fitted fusion, the centre and the human ceiling", added, added)
    for number, (high, low) in enumerate([(0.8, 0.5), (0.5, 0.2), (0.8, 0.2)], start=1):
        title = f"Table {number + 3}: one model at {high} and the others at {low}"
        compare(title, MODELS, [f"search-{number}-{model}" for model in MODELS])

    metrics = ["auc", "auc_borji", "sauc", "nss"]
    means = [[model, *(f"{float(ours['mean', model][name]):.3f}" for name in metrics)] for model in MODELS + added]
    print_table("Other metrics", ["model", *metrics], means)
    for model in [*MODELS, "manual-fusion"]:
        own = [float(ours[clip, model]["auc_borji"]) for clip in clips]
        agreement = statistics.correlation(own, [paper[clip][model] for clip in clips])
        print(f"{model}: our scores correlate {agreement:.2f} with the paper's over the clips", file=sys.stderr)


if __name__ == "__main__":
    main()
