import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from support import PHOTO, Server, command_line, ffmpeg

import fovea

Box = tuple[float, float, float, float]


def captioned(words: str, size: tuple[int, int], letters: int) -> tuple[Image.Image, Box]:
    """In Pillow's own font, which training never saw."""
    picture = Image.open(PHOTO).convert("RGB").resize(size)
    draw, at, font = ImageDraw.Draw(picture), (size[0] // 5, size[1] * 4 // 5), ImageFont.load_default(letters)
    draw.text(at, words, "white", font, stroke_width=letters // 12, stroke_fill="black")
    return picture, draw.textbbox(at, words, font)


def expect_at(line: fovea.TextLine, box: Box) -> None:
    assert (line.x, line.y, line.x + line.w, line.y + line.h) == pytest.approx(box, abs=0.4 * (box[3] - box[1]))


def test_a_still_has_its_line_in_its_own_pixels(client: fovea.Client) -> None:
    for size, letters in (((1920, 1080), 48), ((320, 180), 14), ((720, 1280), 36)):
        picture, box = captioned("Ready for the long journey", size, letters)
        (line,) = client.predict_image(np.array(picture), analyses=["text"]).text
        expect_at(line, box)
        assert line.id == 1 and 0.8 <= line.score <= 1


def test_small_print_gets_a_tight_box_only_if_asked_for(client: fovea.Client) -> None:
    page = Image.new("RGB", (2800, 400), "white")
    draw, font = ImageDraw.Draw(page), ImageFont.load_default(12)
    draw.text((900, 200), "Nobody ever reads the small print, or only when it is too late", "black", font)
    assert all(line.h > 18 for line in client.predict_image(np.array(page), analyses=["text"]).text)
    (line,) = client.predict_image(np.array(page), text=fovea.TextOptions(smallest_line=0.003)).text
    assert (line.x, line.y, line.h) == pytest.approx((900, 202, 12), abs=4)


def test_each_caption_of_a_video_has_one_id_and_one_box(server: Server, tmp_path: Path) -> None:
    captions = [captioned(words, (640, 360), 24) for words in ("Ready for the long journey", "Lift-off is at eight")]
    for index in range(24):
        captions[index >= 13][0].save(tmp_path / f"{index}.bmp")
    clip = ffmpeg(tmp_path / "%d.bmp", "-pix_fmt yuv420p", tmp_path / "captions.mp4")
    with fovea.Client(server.address) as client, client.predict(clip, analyses=["text"]) as stream:
        answers = [answer.text for answer in stream]
    assert "learned-text@1" in stream.info.models
    assert [[line.id for line in lines] for lines in answers] == [[1]] * 13 + [[2]] * 11
    for index, (line,) in enumerate(answers):
        expect_at(line, captions[index >= 13][1])
    assert len({(line.x, line.y, line.w, line.h) for (line,) in answers}) == 2

    printed = command_line(server.address, "predict", clip, "--analyses", "text", "--out", "-")
    for row, (line,) in zip(printed.splitlines(), answers, strict=True):
        assert json.loads(row)["text"] == [pytest.approx(dataclasses.asdict(line))]


def test_wrong_options_are_named(client: fovea.Client, photo: np.ndarray) -> None:
    with pytest.raises(fovea.InvalidArgumentError, match="smallest_line is 0; it must be from 0.002 to 1"):
        client.predict_image(photo, text=fovea.TextOptions(smallest_line=0))
    with pytest.raises(fovea.InvalidArgumentError, match="choose learned-text"):
        client.predict_image(photo, text=fovea.TextOptions(model="learned-faces"))
