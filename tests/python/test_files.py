"""Files as people have them give the command line's answers, or an error that names the cause."""

from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image
from support import CLIP, CLIP_FRAMES, H264, PHOTO, ffmpeg, predicted_by_command_line

import fovea

SHORT = "-an -frames:v 6"
LARGE = f"{SHORT} -vf scale=768:432"
HDR = "format=yuv420p10le,setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc"
# These answers are the same to the bit.
EXACT = {
    "plain.mp4": f"{LARGE} {H264}",
    "wide.mp4": f"{SHORT} -vf scale=720:576,setsar=64/45 {H264}",
    "wide.mkv": f"{SHORT} -vf scale=128:144 -c:v ffv1",
    "variable.mkv": f"{SHORT} -vf setpts=N*N/20/TB -fps_mode passthrough {H264}",
    "hlg.mkv": f"{LARGE},{HDR}=arib-std-b67 {H264}",
    "pq.mp4": f"{SHORT} -vf {HDR}=smpte2084 -c:v libx265 -preset ultrafast -x265-params log-level=none",
    "full.mp4": f"{SHORT} -pix_fmt yuvj420p {H264}",
    "709.mp4": f"{SHORT} -colorspace bt709 {H264}",
    "422.mp4": f"{LARGE} -pix_fmt yuv422p {H264}",
    "444.mp4": f"{LARGE} -pix_fmt yuv444p {H264}",
    "gray.mkv": f"{LARGE} -pix_fmt gray -c:v ffv1",
    "odd.mkv": f"{SHORT} -vf scale=255:143 -c:v ffv1",
    "yuyv.avi": f"{SHORT} -pix_fmt yuyv422 -c:v rawvideo",
    "upwards.avi": f"{SHORT} -pix_fmt bgr24 -c:v rawvideo",
    "nv12.nut": f"{LARGE} -pix_fmt nv12 -c:v rawvideo",
    "rgb.mkv": f"{SHORT} -c:v libx264rgb -preset ultrafast",
    "reordered.avi": f"{SHORT} {H264}",
    "vp9.webm": f"{SHORT} -c:v libvpx-vp9 -deadline realtime -cpu-used 8",
    "raw.h264": f"{SHORT} {H264}",
    "late.ts": f"{SHORT} -output_ts_offset 500 {H264}",
    "moving.gif": SHORT,
    "moving.apng": SHORT,
    "still.bmp": "-frames:v 1",
    "still.tiff": "-frames:v 1 -pix_fmt rgb24",
    "still.webp": "-frames:v 1",
}
# Here the two versions of FFmpeg may round in different ways.
CLOSE = {
    "fields.ts": f"{SHORT} -vf tinterlace=interleave_top,setfield=tff -flags +ildct+ilme -c:v mpeg2video -q:v 2",
    "fields.mp4": f"{SHORT} -vf tinterlace=interleave_bottom,setfield=bff -flags +ildct+ilme {H264}",
    "prores.mov": f"{SHORT} -c:v prores_ks",
    "uyvy.mov": f"{SHORT} -pix_fmt uyvy422 -c:v rawvideo",
    "motion.avi": f"{SHORT} -c:v mjpeg -q:v 2",
    "row.mjpeg": f"{SHORT} -q:v 2",
}


def check(client: fovea.Client, path: Path, *, exact: bool = True, source: object = None) -> list[fovea.Prediction]:
    lines, maps = predicted_by_command_line(client.address, path, path.parent / "out")
    answers = list(client.predict(source or path))
    for index, (answer, line, density) in enumerate(zip(answers, lines, maps, strict=True)):
        status = line["frame"]
        assert (answer.frame.index, answer.frame.width, answer.frame.height) == (
            index,
            status["width"],
            status["height"],
        )
        assert answer.frame.time_seconds == pytest.approx(status.get("time_seconds", 0), abs=3e-6)
        assert np.abs(answer.map - density).sum() <= (0 if exact else 0.06)
    return answers


@pytest.mark.parametrize("name", EXACT | CLOSE)
def test_kinds(client: fovea.Client, tmp_path: Path, name: str) -> None:
    check(client, ffmpeg(CLIP, (EXACT | CLOSE)[name], tmp_path / name), exact=name in EXACT)


def with_matrix(folder: Path, a: int, b: int, c: int, d: int) -> Path:
    path = ffmpeg(CLIP, f"{SHORT} {H264} -movflags faststart", folder / "turned.mp4")
    data = path.read_bytes()
    start = data.index(b"tkhd") + 44
    matrix = b"".join((value << 16).to_bytes(4, signed=True) for value in (a, b, 0, c, d, 0))
    path.write_bytes(data[:start] + matrix + data[start + 24 :])
    return path


@pytest.mark.parametrize("matrix", [(0, 1, -1, 0), (0, -1, 1, 0), (-1, 0, 0, -1), (-1, 0, 0, 1), (0, 1, 1, 0)])
def test_turned_video(client: fovea.Client, tmp_path: Path, matrix: tuple[int, ...]) -> None:
    path = with_matrix(tmp_path, *matrix)
    assert check(client, path)[0].frame.width == (320 if matrix[0] else 240)
    check(client, path, source=fovea.read_packets(path))
    with av.open(path) as container:
        check(client, path, source=container.decode(video=0))


@pytest.mark.parametrize("name", ["photo.jpg", "photo.png", "photo.webp", "photo.tiff"])
@pytest.mark.parametrize("code", [5, 6])  # The first also mirrors.
def test_exif(client: fovea.Client, tmp_path: Path, photo: np.ndarray, name: str, code: int) -> None:
    exif = Image.Exif()
    exif[0x0112] = code
    Image.fromarray(photo[:300]).save(tmp_path / name, exif=exif)
    answer = check(client, tmp_path / name)[0]
    assert np.array_equal(answer.map, client.predict_image(str(tmp_path / name)).map)
    assert answer.frame.width == client.predict_image(Image.open(tmp_path / name)).frame.width == 300


def test_a_pyav_frame_with_a_colour_profile(client: fovea.Client) -> None:
    with av.open(PHOTO) as container:
        frame = next(container.decode(video=0))
    assert b"iCCP" in PHOTO.read_bytes()
    assert client.predict_image(frame).gaze == client.predict_image(frame).gaze == client.predict_image(PHOTO).gaze


def test_joined_recordings(client: fovea.Client, tmp_path: Path) -> None:
    first = ffmpeg(CLIP, f"{SHORT} {H264}", tmp_path / "first.ts")
    second = ffmpeg(CLIP, f"{LARGE} -output_ts_offset 5000 {H264}", tmp_path / "second.ts")
    first.write_bytes(first.read_bytes() + second.read_bytes())
    lines = predicted_by_command_line(client.address, ffmpeg(CLIP, SHORT, tmp_path / "one.ts"), tmp_path / "out")[0]
    step = lines[1]["frame"]["time_seconds"]
    answers = list(client.predict(first))
    assert [answer.frame.time_seconds for answer in answers] == pytest.approx(step * np.arange(12), abs=1e-3)
    assert [answer.frame.height for answer in answers] == [240] * 6 + [432] * 6


@pytest.mark.parametrize("name", ["plain.mp4", "wide.mp4", "pq.mp4", "vp9.webm", "late.ts", "fields.mp4"])
def test_packets_and_containers(client: fovea.Client, tmp_path: Path, name: str) -> None:
    path = ffmpeg(CLIP, (EXACT | CLOSE)[name], tmp_path / name)
    check(client, path, source=fovea.read_packets(path))
    with av.open(path) as container:
        check(client, path, source=container, exact=name in EXACT)


def test_an_edit_list_hides_frames(client: fovea.Client, tmp_path: Path) -> None:
    path = ffmpeg(CLIP, "-an -c copy -output_ts_offset -0.5", tmp_path / "cut.mp4")
    assert len(check(client, path)) < CLIP_FRAMES
    check(client, path, source=fovea.read_packets(path))  # The maps would differ if the models had seen more.


@pytest.mark.parametrize("name", ["concat:é 日本 %d*?.mp4", "video.jpg", "no extension"])
def test_names_mean_nothing(client: fovea.Client, tmp_path: Path, monkeypatch: pytest.MonkeyPatch, name: str) -> None:
    monkeypatch.chdir(tmp_path)
    Path(name).write_bytes(CLIP.read_bytes())
    assert len(list(client.predict(name))) == CLIP_FRAMES


def test_a_deep_pillow_image(client: fovea.Client, photo: np.ndarray) -> None:
    deep = Image.fromarray(photo[..., 1].astype(np.uint16) * 257)
    assert client.predict_image(deep).gaze == client.predict_image(photo[..., 1]).gaze


def test_a_title_in_an_old_encoding(client: fovea.Client, tmp_path: Path) -> None:
    path = ffmpeg(CLIP, "-an -c copy -metadata title=Cafe", tmp_path / "titled.mp4")
    path.write_bytes(path.read_bytes().replace(b"Cafe", "Café".encode("latin-1")))
    assert len(list(client.predict(path))) == CLIP_FRAMES


def test_cover_art_is_passed_over(client: fovea.Client, tmp_path: Path) -> None:
    path = ffmpeg(PHOTO, f"-i {CLIP} -map 0 -map 1:v -c copy", tmp_path / "cover.mkv")
    assert len(list(client.predict(path))) == CLIP_FRAMES


def test_what_is_no_video(client: fovea.Client, tmp_path: Path) -> None:
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.mp4").write_text("Dear reader, " * 100)
    whole = ffmpeg(CLIP, "-an -c copy", tmp_path / "unfinished.mp4").read_bytes()
    (tmp_path / "unfinished.mp4").write_bytes(whole[: len(whole) // 2])
    ffmpeg(CLIP, "-vn", tmp_path / "sound.wav")
    for name, kind, words in [
        ("missing.mp4", FileNotFoundError, "missing.mp4"),
        ("empty.mp4", fovea.InvalidArgumentError, "is empty"),
        ("text.mp4", fovea.InvalidArgumentError, "not a video"),
        ("unfinished.mp4", fovea.DataLossError, "lost its index"),
        ("sound.wav", fovea.InvalidArgumentError, "no video"),
        (".", fovea.InvalidArgumentError, "is a folder"),
    ]:
        with pytest.raises(kind, match=words):
            list(client.predict(tmp_path / name))
    with pytest.raises(fovea.InvalidArgumentError, match="is a video"):
        client.predict_image(CLIP)
    with CLIP.open("rb") as file, pytest.raises(fovea.InvalidArgumentError, match="give its path"):
        client.predict(file)
