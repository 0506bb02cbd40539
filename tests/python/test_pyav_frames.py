"""A frame from the caller's own PyAV loop gives the answer of its file."""

from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image, ImageCms
from support import CLIP, H264, PHOTO, ffmpeg

import fovea


def from_pyav(client: fovea.Client, path: Path) -> list[fovea.Prediction]:
    with av.open(path) as container:
        return list(client.predict(container.decode(video=0)))


@pytest.mark.parametrize(("aspect", "width"), [("64/45", 455), ("10/11", 291), ("1", 320)])
def test_pixel_aspect(client: fovea.Client, tmp_path: Path, aspect: str, width: int) -> None:
    path = ffmpeg(CLIP, f"-an -frames:v 3 -vf scale=320:240,setsar={aspect} {H264}", tmp_path / "wide.mp4")
    for mine, theirs in zip(from_pyav(client, path), client.predict(path), strict=True):
        assert (mine.frame.width, mine.frame.height) == (width, 240)
        assert np.array_equal(mine.map, theirs.map)


def test_a_pixel_aspect_that_changes_or_is_given(client: fovea.Client, tmp_path: Path) -> None:
    frames = []
    for aspect in (1, 2):
        with av.open(ffmpeg(PHOTO, f"-vf scale=96:64,setsar={aspect} {H264}", tmp_path / f"{aspect}.mp4")) as file:
            frames.append(next(file.decode(video=0)))
    pictures = [*frames, fovea.Frame(frames[1], pixel_aspect=0.5)]
    assert [answer.frame.width for answer in client.predict(pictures, fps=25)] == [96, 192, 48]


@pytest.mark.parametrize(("codec", "layout"), [("libx264", "yuv420p"), ("png", "rgb24"), ("qtrle", "rgb24")])
@pytest.mark.parametrize(("degrees", "hflip", "vflip"), [(90, 0, 0), (0, 1, 0), (0, 0, 1), (90, 1, 0)])
def test_turns_and_mirrorings(
    client: fovea.Client,
    photo: np.ndarray,
    tmp_path: Path,
    codec: str,
    layout: str,
    degrees: int,
    hflip: int,
    vflip: int,
) -> None:
    """The display matrix turns anticlockwise, and then flips."""
    upright = photo[:256, 160:]
    stored = np.rot90(upright[:: -1 if vflip else 1, :: -1 if hflip else 1], -degrees // 90)
    with av.open(tmp_path / "turned.mov", "w") as file:
        video = file.add_stream(codec, 25)
        encoder = video.codec_context
        encoder.height, encoder.width, encoder.pix_fmt = *stored.shape[:2], layout
        video.set_display_rotation(degrees, hflip=bool(hflip), vflip=bool(vflip))
        file.mux([*video.encode(av.VideoFrame.from_ndarray(stored.copy(), "rgb24")), *video.encode(None)])
    (answer,) = from_pyav(client, tmp_path / "turned.mov")
    assert (answer.frame.height, answer.frame.width) == upright.shape[:2]
    assert np.corrcoef(answer.map.ravel(), client.predict_image(upright).map.ravel())[0, 1] > 0.97


def test_a_png_with_a_colour_profile(client: fovea.Client, photo: np.ndarray, tmp_path: Path) -> None:
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    Image.fromarray(photo).save(tmp_path / "profiled.png", icc_profile=profile)
    assert np.array_equal(from_pyav(client, tmp_path / "profiled.png")[0].map, client.predict_image(photo).map)


@pytest.mark.parametrize("tags", ["colorspace=bt709", "range=pc", "colorspace=bt2020nc:color_trc=smpte2084"])
def test_colour_tags(client: fovea.Client, tmp_path: Path, tags: str) -> None:
    plain, tagged = (
        ffmpeg(PHOTO, f"-vf scale=128:128,format=yuv420p{each} {H264} -qp 0", tmp_path / f"{len(each)}.mp4")
        for each in ("", f",setparams={tags}")
    )
    (mine,), (packets,) = from_pyav(client, tagged), client.predict(fovea.read_packets(tagged))
    assert np.array_equal(mine.map, packets.map)  # The server reads a packet's tags itself.
    assert not np.array_equal(mine.map, from_pyav(client, plain)[0].map)


@pytest.mark.parametrize("opacity", [0, 100])
def test_transparency_is_laid_over_grey(client: fovea.Client, photo: np.ndarray, opacity: int) -> None:
    rgba = np.dstack([photo, np.full(photo.shape[:2], opacity, np.uint8)])
    expected = client.predict_image(np.rint(128 + (photo - 128.0) * opacity / 255).astype(np.uint8))
    frame = av.VideoFrame.from_ndarray(rgba, "rgba")
    for picture in (frame, frame.reformat(format="yuva444p"), Image.fromarray(rgba)):
        answer = client.predict_image(picture)
        assert answer.nothing_salient == (opacity == 0)
        assert np.corrcoef(answer.map.ravel(), expected.map.ravel())[0, 1] > 0.99
