"""Shot changes reach Python, the command line's table and the planned crop."""

import csv
from pathlib import Path

import pytest
from support import CLIP, H264, PHOTO, command_line, ffmpeg

import fovea


def test_a_dissolve_and_a_cut(client: fovea.Client, tmp_path: Path) -> None:
    """Frames 16 to 29 are mixed, and the third shot starts at 45."""
    fit = "scale=320:180,setsar=1,format=yuv420p,loop=-1:36,settb=1/25,setpts=N,fps=25,trim=end_frame=30"
    sources = f"[0:v]{fit},split[a][c];[1:v]crop=320:180:170:20,{fit}[b]"  # The photograph's face is at the left.
    shots = f"{sources};[a][b]xfade=offset=0.6:duration=0.6[ab];[ab][c]xfade=offset=1.76:duration=0.04"
    film = ffmpeg(CLIP, f"-i {PHOTO} -filter_complex {shots} -an {H264}", tmp_path / "film.mp4")
    command_line(client.address, "predict", film, "--out", tmp_path / "changes.csv")
    dissolve, cut = csv.DictReader((tmp_path / "changes.csv").read_text().splitlines())
    mark = int(dissolve["reset_frame"])
    assert (int(dissolve["first_frame"]), int(dissolve["last_frame"])) == pytest.approx((16, 29), abs=4)
    assert 16 <= mark <= 31
    assert list(cut.values()) == ["45", "45", "1.800", "1.800", "45"]

    frames = [answer.frame for answer in client.predict(film)]
    assert [frame.index for frame in frames if frame.reset == "cut"] == [mark, 45]
    final = [frame.shot_change for frame in frames[:45] if frame.shot_change][-1]
    times = (float(dissolve["first_t"]), float(dissolve["last_t"]))
    assert (final.first_seconds, final.last_seconds) == pytest.approx(times)

    windows = csv.DictReader(command_line(client.address, "crop", film, "--aspect", "9:16").splitlines())
    lefts = [int(window["x"]) for window in windows]
    jumps = [i for i in range(1, 45) if abs(lefts[i] - lefts[i - 1]) > 8]
    assert len(jumps) == 1 and 16 <= jumps[0] <= 29
