"""The command line and this package read one corpus alike, and as they should."""

import json
import os
import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest
from corpus import CORPUS, FRAMES, VP9, made
from support import CLIP, H264, PROGRAMS, ffmpeg
from test_urls import site

import fovea

Reading = tuple[str, list[tuple[int, int, float]]]  # The verdict, and each frame's width, height and time.


def verdict_of(complaint: str) -> str:
    known = (word for word in ("encrypted", "playlist", "truncated") if word in complaint)
    return next(known, complaint or "whole")


def by_command_line(client: fovea.Client, source: object, folder: Path) -> Reading:
    flags = ["--model", "center", "--write", "jsonl", "--out", str(folder), "--server", client.address]
    done = subprocess.run([PROGRAMS / "fovea", "predict", str(source), *flags], capture_output=True, text=True)
    lines = [json.loads(line)["frame"] for path in folder.glob("*.jsonl") for line in path.read_text().splitlines()]
    frames = [(line["width"], line["height"], round(line.get("time_seconds", 0), 4)) for line in lines]
    return verdict_of(done.stderr if done.returncode else ""), frames


def by_package(client: fovea.Client, source: object) -> Reading:
    frames = []
    try:
        for answer in client.predict(source, model="center"):
            frames.append((answer.frame.width, answer.frame.height, round(answer.frame.time_seconds, 4)))
    except fovea.FoveaError as error:
        return verdict_of(str(error)), frames
    return "whole", frames


@pytest.mark.parametrize("name", CORPUS)
def test_both_readers_give_the_right_verdict(client: fovea.Client, tmp_path: Path, name: str) -> None:
    sample = CORPUS[name]
    path = sample.write(tmp_path / name)
    with site(tmp_path) as (address, _):
        readings = [
            by_command_line(client, path, tmp_path / "from-file"),
            by_command_line(client, f"{address}/{name}", tmp_path / "from-site"),
            by_package(client, path),
            by_package(client, f"{address}/{name}"),
        ]
    assert [verdict for verdict, _ in readings] == [sample.verdict] * 4
    for _, frames in readings:
        assert {frame[:2] for frame in frames} <= {sample.size}
        if sample.frames is None:  # Versions of FFmpeg differ in whether they show what is left of the last frame.
            assert FRAMES // 4 < len(frames) < FRAMES
        else:
            assert len(frames) == sample.frames
            assert frames == readings[0][1]


@pytest.mark.parametrize("name", ["crop.mkv", "streamed.mkv", "cut-streamed.mkv", "cut-clip.y4m", "between-clip.flv"])
def test_a_pipe_is_judged_as_its_file_is(client: fovea.Client, tmp_path: Path, name: str) -> None:
    path = CORPUS[name].write(tmp_path / name)
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[path.read_bytes()], daemon=True).start()
    assert by_package(client, tmp_path / "pipe") == by_package(client, path)


@pytest.mark.parametrize("missing", [None, "a1.ts", "a2.ts"])
def test_a_missing_part_is_a_loss(client: fovea.Client, tmp_path: Path, missing: str | None) -> None:
    options = f"-an -s 96x64 -vf setpts=N/12/TB -r 12 -g 12 -sc_threshold 0 {H264} -hls_time 1"
    playlist = ffmpeg(CLIP, options, tmp_path / "a.m3u8")
    (tmp_path / "a0.ts").rename(tmp_path / "nameless")
    playlist.write_text(playlist.read_text().replace("a0.ts", "nameless"))
    if missing:
        (tmp_path / missing).unlink()
    with site(tmp_path) as (address, _):
        url = f"{address}/a.m3u8"
        for verdict, frames in (by_command_line(client, url, tmp_path / "out"), by_package(client, url)):
            assert (verdict, len(frames)) == (("playlist", 24) if missing else ("whole", 36))


@pytest.mark.parametrize(("name", "window"), [("aperture.mov", "60:40:7:20"), ("crop.mkv", "60:40:7:24")])
def test_the_crop_lies_where_the_container_says(tmp_path: Path, name: str, window: str) -> None:
    path = CORPUS[name].write(tmp_path / name)
    whole = made(f"-an {H264}")(tmp_path / "whole.mp4")
    expected = ffmpeg(whole, f"-vf crop={window}:exact=1 -c:v ffv1", tmp_path / "expected.mkv")
    ours, theirs = (next(fovea.read_video(each)).image.to_ndarray()[:40] for each in (path, expected))
    assert np.abs(ours.astype(int) - theirs).mean() < 1
    with pytest.raises(fovea.InvalidArgumentError, match="crop"):
        next(fovea.read_packets(path))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("vp8.webm", "-c:v libvpx -auto-alt-ref 0 -crf 4 -b:v 5M -pix_fmt yuva420p"),
        ("vp9.webm", f"{VP9} -lossless 1 -pix_fmt yuva420p"),
        ("prores.mov", "-c:v prores_ks -profile:v 4444 -pix_fmt yuva444p10le"),
        ("animation.mov", "-c:v qtrle"),
    ],
)
def test_transparency_lies_over_grey(client: fovea.Client, tmp_path: Path, name: str, options: str) -> None:
    # The first frame shows nothing, and the second its right half.
    hide = r"scale=96:64,format=rgba,geq=r=r(X\,Y):g=g(X\,Y):b=b(X\,Y):a=255*gte(X\,48)*N"
    path = ffmpeg(CLIP, f"-an -frames:v 2 -vf {hide} {options}", tmp_path / name)
    encode = [PROGRAMS / "fovea", "encode", path, "--out", tmp_path / "out", "--server", client.address]
    subprocess.run([*encode, "--model", "center", "--preset", "ultrafast"], check=True)
    encoded = next((tmp_path / "out").glob("*.mp4"))
    first, second = (frame.image.to_ndarray(format="gray").astype(int) for frame in fovea.read_video(encoded))
    assert np.abs(first - 128).mean() < 2
    assert np.abs(second[:, :40] - 128).mean() < 2 < np.abs(second[:, 56:] - 128).mean() / 5
    alphas = [frame.image.to_ndarray(format="rgba")[..., 3] for frame in fovea.read_video(path)]
    assert [alphas[0].max() < 9, alphas[1][:, :40].max() < 9, alphas[1][:, 56:].min() > 246] == [True] * 3
    assert by_package(client, path)[0] == "whole"
