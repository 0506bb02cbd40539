"""Arrays in every form give the answer that the server gives for the same picture, whole or as a file."""

import io
import itertools
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import PHOTO, decoded

import fovea
from fovea._pictures import shrink


def png(pixels: np.ndarray) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=0)
    return file.getvalue()


def same(first: fovea.Prediction, second: fovea.Prediction) -> bool:
    return first.frame == second.frame and first.faces == second.faces and np.array_equal(first.map, second.map)


def test_an_rgb_array_is_its_file(client: fovea.Client, photo: np.ndarray) -> None:
    answer = client.predict_image(photo)
    assert same(answer, client.predict_image(PHOTO))
    assert answer.map.dtype == np.float32 and answer.map.flags.writeable
    assert answer.map.sum() == pytest.approx(1, abs=1e-4)
    assert not same(answer, client.predict_image(photo, format="bgr"))


FORMS = {
    "bgr": lambda rgb: fovea.Frame(rgb[..., ::-1].copy(), "bgr"),
    "reversed channels": lambda rgb: rgb[..., ::-1].copy()[..., ::-1],
    "columns first": np.asfortranarray,
    "part of a larger one": lambda rgb: np.pad(rgb, ((3, 3), (5, 5), (0, 1)))[3:-3, 5:-5, :3],
    "rows upwards": lambda rgb: rgb[::-1].copy()[::-1],
    "floats": lambda rgb: rgb / 255,
    "half floats": lambda rgb: (rgb / 255).astype(np.float16),
    "opaque rgba": lambda rgb: np.dstack([rgb, np.full(rgb.shape[:2], 255, np.uint8)]),
    "padded bgr": lambda rgb: fovea.Frame(np.dstack([rgb[..., ::-1], np.zeros(rgb.shape[:2], np.uint8)]), "bgrx"),
    "pillow": Image.fromarray,
}


@pytest.fixture(scope="module")
def large() -> np.ndarray:
    return decoded(PHOTO, 800, 480)[0]


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_one_picture(client: fovea.Client, photo: np.ndarray, large: np.ndarray, form: str) -> None:
    for rgb in (photo, large):
        assert same(client.predict_image(FORMS[form](rgb)), client.predict_image(png(rgb)))


def test_gray_transparency_and_palettes(client: fovea.Client, large: np.ndarray, tmp_path: Path) -> None:
    gray = large[..., 1]
    assert same(client.predict_image(gray), client.predict_image(png(gray)))
    assert same(client.predict_image(gray[..., None]), client.predict_image(png(gray)))
    fading = np.dstack([large, np.broadcast_to(np.linspace(0, 255, 800).astype(np.uint8), gray.shape)])
    assert same(client.predict_image(fading), client.predict_image(png(fading)))
    indexed = Image.fromarray(large).convert("P")
    indexed.save(tmp_path / "indexed.png")
    assert same(client.predict_image(indexed), client.predict_image(tmp_path / "indexed.png"))


def test_turning(client: fovea.Client, large: np.ndarray) -> None:
    answer = client.predict_image(fovea.Frame(np.rot90(large), rotation_degrees=90))
    assert (answer.frame.width, answer.frame.height) == (800, 480)
    assert np.corrcoef(answer.map.ravel(), client.predict_image(large).map.ravel())[0, 1] > 0.995


@pytest.mark.parametrize("size", [(1920, 1080), (1420, 802), (1409, 705), (704, 2)])
@pytest.mark.parametrize("layout", ["rgb24", "bgr24", "gray", "yuv420p", "nv12", "yuyv422"])
def test_shrinking_changes_nothing(client: fovea.Client, layout: str, size: tuple[int, int]) -> None:
    name = {"gray": "rgb", "yuv420p": "i420", "nv12": "nv12", "yuyv422": "yuyv"}.get(layout, layout[:3])
    width, height = size if name in ("rgb", "bgr") else (size[0] & ~1, size[1] & ~1)
    frame = fovea.Frame(decoded(PHOTO, width, height, layout)[0], name)
    whole = client.upload(frame)
    for analyses in (["map"], ["map", "faces"]):
        shrunk, unshrunk = (next(client.predict([each], analyses=analyses)) for each in (frame, whole))
        assert same(shrunk, unshrunk)


@pytest.mark.parametrize("compiled", [True, False])
def test_halving_against_its_definition(monkeypatch: pytest.MonkeyPatch, compiled: bool) -> None:
    assert shrink._compiled is not None
    if not compiled:
        monkeypatch.setattr(shrink, "_compiled", None)
    for channels, count, width in itertools.product((1, 2, 3, 4), (1, 2, 3), (1, 2, 31, 33, 128, 129, 130, 300)):
        shape = (2 << count, (width << count) + 1, channels)
        expected = plane = np.random.default_rng(width).integers(0, 256, shape, np.uint8)[::-1, 1:]
        for _ in range(count):
            expected = np.floor(expected.reshape(len(expected) // 2, 2, -1, 2, channels).mean(axis=(1, 3)) + 0.5)
        assert np.array_equal(shrink.halve(plane, count), expected)


def test_yuv_layouts_agree(client: fovea.Client) -> None:
    i420 = decoded(PHOTO, 800, 480, "yuv420p")[0, ..., 0]
    luma, (u, v) = i420[:480], i420[480:].reshape(2, 240, 400)
    nv12 = np.vstack([luma, np.dstack([u, v]).reshape(240, 800)])
    yuyv = np.dstack([luma, nv12[480:].repeat(2, axis=0)])
    expected = client.predict_image(i420, format="i420")
    assert same(client.predict_image(nv12, format="nv12"), expected)
    assert same(client.predict_image(yuyv, format="yuyv"), expected)
    assert np.corrcoef(expected.map.ravel(), client.predict_image(decoded(PHOTO, 800, 480)[0]).map.ravel())[0, 1] > 0.98


@pytest.mark.parametrize("options", [{"model": "faces"}, {"analyses": ["map", "faces"]}, {"model": "classic"}])
def test_one_picture_keeps_the_detail_that_its_analyses_need(client: fovea.Client, options: dict) -> None:
    pixels = decoded(PHOTO, 1600, 1200)[0]
    assert same(client.predict_image(pixels, **options), client.predict_image(client.upload(pixels), **options))


@pytest.mark.parametrize(
    ("picture", "words"),
    [
        (np.zeros((3, 64, 64), np.uint8), "channels come first"),
        (np.zeros((2, 64, 64, 3), np.uint8), "several frames"),
        (np.zeros((64, 64, 2), np.uint8), r"\(64, 64, 2\)"),
        (np.zeros((0, 64, 3), np.uint8), r"\(0, 64, 3\), and is empty"),
        (np.broadcast_to(np.float32(0), (99_999, 99_999, 3)), "too large"),
        ("https://me:secret@site.invalid/photo.jpg", "^a URL is not a picture"),
        (fovea.Frame(np.zeros((64, 64), np.uint8), time_seconds="noon"), "give a number"),
        (np.zeros(64, np.uint8), r"\(64,\)"),
        (np.zeros((64, 64), np.int64), "int64"),
        (np.zeros((64, 64), np.uint16), "uint16"),
        (np.full((64, 64), 200.0), "to 200"),
        (np.full((64, 64), np.nan), "nan"),
        (np.full((64, 64, 4), (9, 9, 9, 0), np.uint8), "bgrx"),
        (fovea.Frame(np.zeros((64, 64), np.uint8), "i420"), "i420 takes"),
        (fovea.Frame(np.zeros((64, 64), np.uint8), "RGB"), "format takes"),
        (fovea.Frame(np.zeros((64, 64), np.uint8), rotation_degrees=45), "0, 90, 180"),
        (None, "None is not a picture"),
        (b"text", "not a JPEG"),
    ],
)
def test_what_is_no_picture(client: fovea.Client, picture: object, words: str) -> None:
    with pytest.raises(fovea.InvalidArgumentError, match=words):
        client.predict_image(picture)
