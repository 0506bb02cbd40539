"""Stills and animations of every format get the command line's answers, and its verdict."""

import functools
import http.server
import os
import subprocess
import threading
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


@pytest.mark.parametrize("name", ["a.avif", "a.tif"])
def test_a_still_from_a_pipe_or_a_site_is_the_servers_to_decode(
    client: fovea.Client, tmp_path: Path, name: str
) -> None:
    profile = "/usr/share/color/icc/compatibleWithAdobeRGB1998.icc"
    path = made(f"convert a.png -profile {profile} a.png; {STILLS[name]}", tmp_path / name)
    expected = client.predict_image(path).map
    os.mkfifo(pipe := tmp_path / "pipe")
    with subprocess.Popen(["cp", path, pipe]):
        assert np.array_equal([answer.map for answer in client.predict(pipe)], [expected])
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=str(tmp_path))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        answers = list(client.predict(f"http://127.0.0.1:{site.server_port}/{name}"))
        site.shutdown()
    assert np.array_equal([answer.map for answer in answers], [expected])
