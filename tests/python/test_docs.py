"""Runs the commands of the README and the docs, page by page, and follows their links."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import CLIP, CLIP_FRAMES, PHOTO, PROGRAMS, ROOT, ffmpeg

GUIDES = [ROOT / "README.md", *sorted(ROOT.glob("docs/guides/*.md"))]
REFERENCE = sorted(ROOT.glob("docs/*.md"))
# On a reference page, a block is left out if it builds, or needs research data, a tracker, a camera, root or an engine.
NEEDS_MORE = re.compile(
    r"FOVEA_DATA|bench|ninja|cmake|pip |scripts/|docker|kubectl|postgresql:|/dev/video|stimuli/|labelled/|--seconds 60"
    + ("" if (ROOT / "build/tools/bin/grpcurl").exists() else "|grpcurl")
)


def script_of(page: Path) -> str:
    script = ""
    for language, code in re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE):
        if language == "python" and page in GUIDES:
            script += f"{sys.executable} <<'END'\n{code}END\n"
        elif language == "sh" and (page in GUIDES or not NEEDS_MORE.search(code)):
            script += code
    return re.sub(r"^scripts/test\b.*", "", script, flags=re.MULTILINE)  # It is what runs this.


def on_own_ports(script: str) -> str:
    """A server in the background also gets the moment to start that a person at a keyboard would give it."""
    wait = 'until (: </dev/tcp/127.0.0.1/50051) 2>/dev/null; do kill -0 "$!"; sleep 0.05; done'
    script = "export FOVEA_LISTEN=127.0.0.1:50051\n" + script.replace(" &\n", f" &\n{wait}\n")
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        ports = {"50051": first.getsockname()[1], "9464": second.getsockname()[1]}
    return re.sub("|".join(ports), lambda usual: str(ports[usual[0]]), script.replace("--seconds 10", "--seconds 1"))


def write_throws(table: Path) -> None:
    rows = ["track,t,x,y"]
    for track in range(3):
        y, speed = 100.0 + 30 * track, 0.0
        for step in range(90):
            rows.append(f"{track},{step / 60:.4f},{20 + 4 * step},{y:.2f}")
            y, speed = y + speed / 60, speed + 1500 / 60
            if y > 400:
                y, speed = 800 - y, -0.8 * speed
    table.write_text("\n".join(rows))


@pytest.fixture(scope="module")
def inputs(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The files that the pages ask their readers to bring."""
    folder = tmp_path_factory.mktemp("inputs")
    for name in ("photos", "clips", "maps", "stills/images"):
        (folder / name).mkdir(parents=True)
    for name in ("photo.jpg", "photo.png", "photos/a.jpg", "stills/images/a.jpg"):
        ffmpeg(PHOTO, "-q:v 2", folder / name)
    for name in ("clip", "rally", "match", "clips/a", "clips/b"):
        shutil.copy(CLIP, folder / f"{name}.mp4")
    random = np.random.default_rng(1)

    def looks(subjects: list[object]) -> str:
        return "".join(
            f"{subject},{observer},{random.normal(160, 20):.1f},{random.normal(110, 20):.1f}\n"
            for subject in subjects
            for observer in range(4)
        )

    for name in "ab":
        (folder / f"clips/{name}.gaze.csv").write_text("frame,observer,x,y\n" + looks(list(range(CLIP_FRAMES))))
    (folder / "stills/fixations.csv").write_text("image,observer,x,y\n" + looks(["a.jpg"]))
    for name in ("tracks", "more", "gaze"):
        write_throws(folder / f"{name}.csv")
    return folder


@pytest.mark.timeout(90)
@pytest.mark.parametrize("page", GUIDES + [page for page in REFERENCE if script_of(page)], ids=lambda page: page.stem)
def test_the_commands_succeed(page: Path, inputs: Path, tmp_path: Path) -> None:
    shutil.copytree(inputs, tmp_path, dirs_exist_ok=True)
    if page not in GUIDES:  # The guides make their own.
        for name in "ab":
            np.save(tmp_path / f"maps/{name}.npy", np.random.default_rng(1).random((CLIP_FRAMES, 24, 32)))
    for name in ("build", "scripts"):
        (tmp_path / name).symlink_to(ROOT / name)
    path = os.pathsep.join([str(PROGRAMS), str(ROOT / "build/tools/bin"), os.environ["PATH"]])
    assert script_of(page).strip()
    with (tmp_path / "log").open("w") as log:
        shell = subprocess.Popen(
            ["bash", "-euxo", "pipefail", "-c", on_own_ports(script_of(page))],
            cwd=tmp_path,
            env=os.environ | {"PATH": path, "FOVEA_STATE": str(tmp_path / "own-state")},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=log,
            process_group=0,
        )
    try:
        os.waitid(os.P_PID, shell.pid, os.WEXITED | os.WNOWAIT)  # Left unreaped, so that the group's id stays ours.
    finally:
        os.killpg(shell.pid, signal.SIGKILL)
    assert shell.wait() == 0, (tmp_path / "log").read_text()[-2000:]


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere() -> None:
    broken = []
    for page in [*GUIDES, *REFERENCE, *ROOT.glob("models/*.md"), ROOT / "client/python/README.md"]:
        for name, anchor in set(re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert not broken


def test_the_tests_that_the_papers_page_names_exist() -> None:
    sources = "".join(source.read_text() for source in ROOT.glob("tests/**/*_test.cc"))
    named = re.findall(r"`([A-Z]\w+)\.([A-Z]\w+)`", (ROOT / "docs/papers.md").read_text())
    assert named and [test for test in named if "({}, {})".format(*test) not in sources] == []
