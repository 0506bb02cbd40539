"""The examples and the code in the documents, run as users would."""

import os
import re
import runpy
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from support import CLIP, CLIP_FRAMES, PHOTO, ROOT, ffmpeg

import fovea

PACKAGE = ROOT / "client/python"


@pytest.fixture(autouse=True)
def folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FOVEA_STATE", str(tmp_path / "state"))
    ffmpeg(PHOTO, "-q:v 2", tmp_path / "photo.jpg")
    shutil.copy(CLIP, "clip.mp4")


def run_example(monkeypatch: pytest.MonkeyPatch, name: str, *arguments: object) -> None:
    monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
    runpy.run_path(str(PACKAGE / "examples" / name))


def code_in(document: Path) -> str:
    return "".join(re.findall(r"```python\n(.*?)```", document.read_text(), re.DOTALL))


def test_the_readme_from_an_sdist(tmp_path: Path) -> None:
    """An sdist is built away from proto/, so it must have brought all that it needs."""
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", tmp_path], cwd=PACKAGE, check=True)
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-index", "--no-deps", "--no-build-isolation"]
    subprocess.run([*install, "--no-cache-dir", "--target", ".", next(tmp_path.glob("*.tar.gz"))], check=True)
    code = code_in(PACKAGE / "README.md") + "print(fovea.__file__)"
    lines = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout.splitlines()
    assert re.fullmatch(r"\(88, 88\) (1\.0|0\.9999)\d*", lines[0]) and len(lines) == CLIP_FRAMES + 2
    assert Path(lines[-1]).with_name("py.typed").samefile("fovea/py.typed")


def test_the_pure_wheel(tmp_path: Path) -> None:
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=PACKAGE, env=os.environ | {"FOVEA_PURE_WHEEL": "1"}, check=True)
    name = f"fovea_client-{fovea.__version__}"
    with zipfile.ZipFile(f"{name}-py3-none-any.whl") as wheel:
        assert not [file for file in wheel.namelist() if file.endswith(".so")]
        assert wheel.read(f"{name}.dist-info/licenses/LICENSE") == (ROOT / "LICENSE").read_bytes()
        assert f"Requires-Dist: fovea-engine=={fovea.__version__};" in wheel.read(f"{name}.dist-info/METADATA").decode()


def test_the_manual(capsys: pytest.CaptureFixture[str]) -> None:
    exec(code_in(ROOT / "docs/python.md"), {})
    assert len(capsys.readouterr().out.splitlines()) > CLIP_FRAMES


def test_the_version_is_the_projects() -> None:
    assert f"project(fovea VERSION {fovea.__version__} " in (ROOT / "CMakeLists.txt").read_text()


def test_webcam(monkeypatch: pytest.MonkeyPatch) -> None:
    """A file stands in for the camera, and a list for the screen."""
    shown = []
    monkeypatch.setattr(cv2, "imshow", lambda _, picture: shown.append(picture))
    monkeypatch.setattr(cv2, "waitKey", lambda _: ord("q"))
    run_example(monkeypatch, "webcam.py", ffmpeg(PHOTO, "-vf loop=5:1 -c:v mjpeg", Path("camera.avi")))
    (picture,) = shown
    rows, columns = np.nonzero((picture == (0, 255, 0)).all(axis=2))
    assert (columns.mean(), rows.mean()) == pytest.approx((222, 112), abs=15)  # The box is around the face.


def test_pyav_pipeline(monkeypatch: pytest.MonkeyPatch) -> None:
    run_example(monkeypatch, "pyav_pipeline.py", "clip.mp4", "dimmed.mp4")
    with av.open("clip.mp4") as original, av.open("dimmed.mp4") as dimmed:
        pairs = list(zip(original.decode(video=0), dimmed.decode(video=0), strict=True))
    assert all(before.time == pytest.approx(after.time, abs=1e-3) for before, after in pairs)
    before, after = (frame.to_ndarray(format="gray").mean() for frame in pairs[-1])
    assert 0.25 * before < after < 0.8 * before


def test_pyav_pipeline_leaves_no_partial_result(monkeypatch: pytest.MonkeyPatch) -> None:
    whole = ffmpeg(CLIP, "-an -c copy -movflags faststart", Path("whole.mp4")).read_bytes()
    Path("cut.mp4").write_bytes(whole[: len(whole) * 3 // 4])
    with pytest.raises(fovea.DataLossError):
        run_example(monkeypatch, "pyav_pipeline.py", "cut.mp4", "dimmed.mp4")
    assert not list(Path().rglob("dimmed*"))


def test_pan_tilt(monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]) -> None:
    run_example(monkeypatch, "pan_tilt.py", PHOTO)
    assert re.fullmatch(r"stored version 1\ncentred at .* after [123] moves\n", capsys.readouterr().out)
