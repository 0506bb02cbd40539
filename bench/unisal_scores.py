"""The NSS of UNISAL beside that of fovea's models. `fovea score` scores both, on the same frames."""

import argparse
import hashlib
import json
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import numpy as np
from common import data_folder, fovea, rows_of
from suite.processes import BUILD
from unisal_peer import VIDEO_DOMAINS, still_densities, video_densities

CACHE = BUILD / "bench" / "unisal"

# By item and frame.
FrameScores = dict[str, dict[str, float]]


def scores_by_model(source: Path, *flags: str) -> dict[str, FrameScores]:
    scores: dict[str, FrameScores] = defaultdict(lambda: defaultdict(dict))
    with tempfile.TemporaryDirectory() as work:
        table = Path(work) / "frames.csv"
        fovea("score", source, "--as-they-are", "--frames", table, *flags)
        for row in rows_of(table.read_text()):
            scores[row["model"]][Path(row["item"]).stem][row["frame"]] = float(row["nss"])
    return scores


def score_peer(source: Path, domain: str, *, sparse: bool) -> FrameScores:
    skipped = set()
    with tempfile.TemporaryDirectory() as work:
        if source.is_dir():
            for path, still in still_densities(source / "images"):
                np.save(f"{work}/{path.stem}.npy", still)
        else:
            maps = list(video_densities(source, domain, sparse=sparse))
            skipped = {str(frame) for frame, density in enumerate(maps) if density is None}
            np.save(f"{work}/{source.stem}.npy", np.array([maps[0] if each is None else each for each in maps]))
        scores = scores_by_model(source, "--maps", f"unisal={work}", "--maps-kind", "density")["unisal"]
    return {item: {at: nss for at, nss in frames.items() if at not in skipped} for item, frames in scores.items()}


def cached_peer_scores(source: Path, domain: str, *, sparse: bool) -> FrameScores:
    key = hashlib.sha256(f"{source.resolve()} {domain} {sparse}".encode()).hexdigest()[:16]
    file = CACHE / f"{source.stem}-{key}.json"
    if not file.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(score_peer(source, domain, sparse=sparse)))
    scores: FrameScores = json.loads(file.read_text())
    return scores


def print_set(path: Path, options: argparse.Namespace) -> None:
    """A line for each clip, and one for a folder's mean over its items."""
    items: dict[str, list[float]] = defaultdict(list)
    for source in sorted(path.glob("*.mp4")) or [path]:
        peer = cached_peer_scores(source, options.domain, sparse=options.sparse)
        scores = {"unisal": peer} | scores_by_model(source, "--model", options.model)
        for model, by_item in scores.items():
            items[model] += [fmean(by_item[item][frame] for frame in frames) for item, frames in peer.items()]
        if source != path:
            print(f"{'  ' + source.stem:20}", *(f"{model} {each[-1]:.3f}" for model, each in items.items()), sep="  ")
    print(f"{path.stem:20}", *(f"{model} {fmean(each):.3f}" for model, each in items.items()), sep="  ", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"UNISAL's scores are kept in {CACHE}.")
    parser.add_argument("sets", nargs="*", type=Path, help="clips, or folders of a set; by default all validation sets")
    parser.add_argument("--model", default="learned", help="fovea's models, with commas between them")
    parser.add_argument("--domain", choices=VIDEO_DOMAINS, default="DHF1K", help="UNISAL's parameters for video")
    parser.add_argument("--sparse", action="store_true", help="score only about six frames a second, to save time")
    options = parser.parse_args()
    for path in options.sets or [
        *sorted(data_folder().glob("video/val/*")),
        *sorted(data_folder().glob("images/val/*")),
    ]:
        print_set(path, options)


if __name__ == "__main__":
    main()
