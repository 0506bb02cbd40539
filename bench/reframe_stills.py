"""The fixations that thumbnails hold, beside those of libvips and of the centre.

FOVEA_DATA=... python bench/reframe_stills.py [train|val]
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import pyvips
from common import data_folder, fovea, rows_of
from panes import Floats, Panes, read_panes, windows, within

ASPECTS = ((1, 1), (9, 16), (3, 1))
LEAST_LOOKS_ON_SUBJECT = 0.25
WHOLE = 0.98


def peers(photo: pyvips.Image, aspect: float) -> dict[str, Panes]:
    height = min(photo.height, round(photo.width / aspect))
    width = min(photo.width, round(height * aspect))
    cut = photo.smartcrop(width, height, interesting="attention")
    centre = (photo.width - width) / 2, (photo.height - height) / 2
    corners = {"libvips": (-cut.xoffset, -cut.yoffset), "centre": centre}
    return {name: windows(np.array([[*corner, width, height]])) for name, corner in corners.items()}


def has_face_as_subject(faces: Floats, looks: Floats) -> bool:
    return any(
        windows(face[None]).gaze_shown(np.zeros(len(looks), int), looks) >= LEAST_LOOKS_ON_SUBJECT for face in faces
    )


def main() -> None:
    held, whole = defaultdict(list), defaultdict(list)
    for folder in sorted((data_folder() / "images" / (sys.argv[1] if len(sys.argv) > 1 else "val")).iterdir()):
        looks, faces = defaultdict(list), defaultdict(list)
        for row in rows_of((folder / "fixations.csv").read_text()):
            looks[row["image"]].append([float(row["x"]) + 0.5, float(row["y"]) + 0.5])
        for row in rows_of(fovea("faces", folder / "images")):
            faces[Path(row["image"]).stem].append([float(row[name]) for name in "xywh"])
        with tempfile.TemporaryDirectory() as scratch:
            aspects = ",".join(f"{across}:{down}" for across, down in ASPECTS)
            fovea("reframe", folder / "images", "--aspect", aspects, "--write", "panes", "--out", scratch)
            for stem, listed in looks.items():
                photo, points = pyvips.Image.new_from_file(folder / "images" / f"{stem}.jpg"), np.array(listed)
                picture = photo.width, photo.height
                boxes = within(np.array(faces[stem]).reshape(-1, 4), picture)
                for across, down in ASPECTS:
                    ours = read_panes(Path(scratch) / f"{stem}.{across}x{down}.panes.csv", picture, across / down)
                    for name, panes in ({"fovea": ours} | peers(photo, across / down)).items():
                        held[name, f"{across}:{down}"].append(panes.gaze_shown(np.zeros(len(points), int), points))
                        if has_face_as_subject(boxes, points):
                            whole[name].append(panes.shares(np.zeros(len(boxes), int), boxes).max() >= WHOLE)
    for (name, aspect), shares in held.items():
        print(f"{name} at {aspect}: {np.mean(shares):.1%} of the fixations on {len(shares)} photographs")
    for name, verdicts in whole.items():
        print(f"{name}: a face is whole in {np.mean(verdicts):.1%} of {len(verdicts)} thumbnails whose subject is one")


if __name__ == "__main__":
    main()
