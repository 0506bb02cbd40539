"""Shows what `text` finds in the footage, on contact sheets to look at."""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from common import data_folder, fovea

LASTING_SECONDS = 1
TILE = (480, 270)
COLUMNS, ROWS = 4, 5


def clips() -> list[Path]:
    return sorted(path for path in (data_folder() / "footage").rglob("*") if path.suffix in (".mp4", ".webm"))


def lasting_tracks(answers: list[dict[str, Any]]) -> set[int]:
    times = defaultdict(list)
    for answer in answers:
        for line in answer["text"]:
            times[line["id"]].append(answer["frame"]["time_seconds"])
    return {track for track, seen in times.items() if seen[-1] - seen[0] >= LASTING_SECONDS}


def tiles_of(clip: Path, answers: list[dict[str, Any]]) -> list[Any]:
    """Enough frames to show each lasting line once, in red, and at least one. Other lines are blue."""
    lasting = lasting_tracks(answers)
    unshown, chosen = set(lasting), set[int]()
    while unshown or not chosen:
        gains = [(len(unshown & {line["id"] for line in each["text"]}), len(each["text"])) for each in answers]
        best = [index for index, gain in enumerate(gains) if gain == max(gains)]
        chosen.add(index := best[len(best) // 2])
        unshown -= {line["id"] for line in answers[index]["text"]}
    video, tiles = cv2.VideoCapture(str(clip)), []
    for index in range(max(chosen) + 1):
        if video.grab() and index in chosen:
            frame = video.retrieve()[1]
            tile, scale = cv2.resize(frame, TILE, interpolation=cv2.INTER_AREA), np.divide(TILE, frame.shape[1::-1])
            for line in answers[index]["text"]:
                corners = np.array([(line["x"], line["y"]), (line["x"] + line["w"], line["y"] + line["h"])]) * scale
                colour = (0, 0, 255) if line["id"] in lasting else (255, 160, 0)
                cv2.rectangle(tile, *(corners + [[-1], [1]]).round().astype(int).tolist(), colour, 2)
            cv2.putText(tile, f"{clip.stem} {index}", (190, 14), cv2.FONT_HERSHEY_PLAIN, 1, (0, 255, 0))
            tiles.append(tile)
    return tiles


def draw_sheets(folder: Path) -> None:
    fovea("predict", *clips(), "--analyses", "text", "--write", "jsonl", "--out", folder)
    tiles = []
    for clip in clips():
        answers = [json.loads(line) for line in (folder / f"{clip.stem}.jsonl").read_text().splitlines()]
        tiles += tiles_of(clip, answers)
    tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % (COLUMNS * ROWS))
    for number, sheet in enumerate(np.reshape(tiles, (-1, ROWS, COLUMNS, *tiles[0].shape))):
        cv2.imwrite(str(path := folder / f"sheet-{number}.jpg"), np.vstack([np.hstack(list(row)) for row in sheet]))
        print(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sheets", type=Path, metavar="FOLDER", required=True)
    draw_sheets(parser.parse_args().sheets)


if __name__ == "__main__":
    main()
