"""Stills and animations of every format get the command line's answers, and its verdict."""

import contextlib
import http.server
import itertools
import os
import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms
from support import PHOTO, predicted_by_command_line

import fovea

SMALL = f"convert {PHOTO} -resize 128x96! -strip a.png; convert a.png -flop b.png"
STILLS = {
    "a.heic": "heif-enc -p preset=ultrafast a.png -o $0",
    "a.avif": "avifenc -s 10 --irot 1 a.png $0",
    "a.jxl": "cjxl -e 1 a.png $0",
    "boxed.jxl": "cjxl -e 1 --container=1 a.png $0",
    "a.tif": "convert a.png -compress jpeg $0",
    "a.gif": "convert a.png $0",
    "a.bmp": "convert a.png $0",
    "a.ico": "convert a.png $0",
    "a.ppm": "convert a.png $0",
    "a.tga": "convert a.png $0",
    "preview.jpg": "convert a.png $0; convert a.png -resize 50% jpg:- >>$0",
}
ANIMATIONS = {
    "a.webp": "img2webp -d 50 a.png -d 200 b.png -d 100 a.png -o $0",
    "a.avif": "avifenc -s 10 --timescale 20 --duration 1 a.png --duration 4 b.png --duration 2 a.png -o $0",
}


def made(command: str, path: Path) -> Path:
    subprocess.run(["sh", "-ec", f"{SMALL}; {command}", path.name], cwd=path.parent, check=True, capture_output=True)
    return path


@pytest.mark.parametrize("name", STILLS)
def test_a_still_by_path_and_as_bytes_whole_and_cut(client: fovea.Client, tmp_path: Path, name: str) -> None:
    path = made(STILLS[name], tmp_path / name)
    _, maps = predicted_by_command_line(client.address, path, tmp_path / "out")
    for answer in (*client.predict(path), client.predict_image(path), client.predict_image(path.read_bytes())):
        assert np.array_equal(answer.map, maps[0])
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(fovea.FoveaError, match="truncated"):
        client.predict_image(path)


@pytest.mark.parametrize("name", ANIMATIONS)
def test_an_animation_keeps_its_times(client: fovea.Client, tmp_path: Path, name: str) -> None:
    path = made(ANIMATIONS[name], tmp_path / name)
    assert [answer.frame.time_seconds for answer in client.predict(path)] == pytest.approx([0, 0.05, 0.25])
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(fovea.DataLossError, match="truncated"):
        list(client.predict(path))


@pytest.mark.parametrize("boxed", [0, 1])
def test_an_animated_jpeg_xl_is_not_taken_for_its_first_frame(client: fovea.Client, tmp_path: Path, boxed: int) -> None:
    path = made(f"convert a.png b.png a.gif; cjxl -e 1 --container={boxed} a.gif $0", tmp_path / "a.jxl")
    with pytest.raises(fovea.InvalidArgumentError, match="animated JPEG XL"):
        list(client.predict(path))


def test_a_pillow_image_is_converted_from_its_profile(client: fovea.Client, photo: np.ndarray) -> None:
    profile = Path("/usr/share/color/icc/compatibleWithAdobeRGB1998.icc")
    tagged = Image.fromarray(photo)
    shown = np.asarray(ImageCms.profileToProfile(tagged, str(profile), ImageCms.createProfile("sRGB")))
    tagged.info["icc_profile"] = profile.read_bytes()
    assert np.array_equal(client.predict_image(tagged).map, client.predict_image(shown).map)
    assert not np.array_equal(client.predict_image(tagged).map, client.predict_image(photo).map)


@contextlib.contextmanager
def site_of(content: bytes, *, tells_length: bool, replies: int = 100) -> Iterator[str]:
    """It takes no range requests."""
    remaining = iter(range(replies))

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if next(remaining, None) is None:
                return self.send_error(403)
            self.send_response(200)
            if tells_length:
                self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            with contextlib.suppress(ConnectionError):
                self.wfile.write(content)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{site.server_port}"
        finally:
            site.shutdown()


STREAMED = {name: STILLS[name] for name in ("a.heic", "a.avif", "a.jxl", "boxed.jxl", "a.tif", "a.bmp", "preview.jpg")}
STREAMED |= {name: "convert a.png $0" for name in ("a.jpg", "c.png", "a.webp")}
STREAMED["trailer.jpg"] = "convert a.png $0; cat b.png >>$0"


@pytest.mark.parametrize("name", STREAMED)
def test_a_still_from_a_pipe_or_a_site_is_the_servers_to_decode(
    client: fovea.Client, tmp_path: Path, name: str
) -> None:
    profile = "/usr/share/color/icc/compatibleWithAdobeRGB1998.icc"
    path = made(f"convert a.png -profile {profile} a.png; {STREAMED[name]}", tmp_path / name)
    expected = client.predict_image(path).map
    os.mkfifo(pipe := tmp_path / "pipe")
    with subprocess.Popen(["cp", path, pipe]):
        assert np.array_equal([answer.map for answer in client.predict(pipe)], [expected])
    with subprocess.Popen(["cp", path, pipe]):
        assert np.array_equal(client.predict_image(pipe).map, expected)
    for tells_length, last_part in itertools.product((False, True), (name, "nameless")):
        with site_of(path.read_bytes(), tells_length=tells_length) as site:
            assert np.array_equal([answer.map for answer in client.predict(f"{site}/{last_part}")], [expected])


def test_a_row_of_stills_in_a_pipe_stays_a_video(client: fovea.Client, tmp_path: Path) -> None:
    path = made("convert a.png a.jpg; cat a.jpg a.jpg a.jpg a.jpg >$0", tmp_path / "row")
    os.mkfifo(pipe := tmp_path / "pipe")
    with subprocess.Popen(["cp", path, pipe]):
        assert [answer.frame.time_seconds for answer in client.predict(pipe)] == pytest.approx([0, 0.04, 0.08, 0.12])


def test_a_site_that_answers_once(client: fovea.Client, tmp_path: Path) -> None:
    jpeg, tiff = (made("convert a.png $0", tmp_path / name).read_bytes() for name in ("a.jpg", "a.tif"))
    with site_of(jpeg, tells_length=True, replies=1) as site:
        assert np.array_equal([answer.map for answer in client.predict(site)], [client.predict_image(jpeg).map])
    with site_of(tiff, tells_length=True, replies=1) as site, pytest.raises(fovea.UnavailableError, match="second"):
        list(client.predict(site))
