"""Runs the commands and the Python in the docs, page by page, compiles their C++, and follows their links.

A block that cannot run here says why after its language, as in "```sh needs=camera". All others run.
"""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from support import CLIP, CLIP_FRAMES, PHOTO, PROGRAMS, ROOT, ffmpeg

PAGES = sorted(
    page for files in ("*.md", "docs/**/*.md", "models/*.md", "client/python/*.md") for page in ROOT.glob(files)
)
CHECKED_LANGUAGES = {"sh", "python", "cpp"}
SHOWN_LANGUAGES = {"text", "json", "cmake"}
AVAILABLE = {"grpcurl"} if (ROOT / "build/tools/bin/grpcurl").exists() else set()
KNOWN_NEEDS = {"build", "camera", "dataset", "docker", "grpcurl", "kubernetes", "postgresql", "pypi"}


class Block(NamedTuple):
    language: str
    needs: str
    code: str


def blocks_of(page: Path) -> list[Block]:
    found = re.findall(r"^ *```(\S*) ?(.*)\n((?:.*\n)*?) *```$", page.read_text(), re.MULTILINE)
    return [Block(language, marker.removeprefix("needs="), code) for language, marker, code in found]


def code_of(page: Path, language: str) -> str:
    usable = (block for block in blocks_of(page) if not block.needs or block.needs in AVAILABLE)
    return "".join(block.code for block in usable if block.language == language)


def script_of(page: Path) -> str:
    """The page's commands, and then its Python as one program."""
    python = code_of(page, "python")
    return code_of(page, "sh") + (f"{sys.executable} <<'END'\n{python}END\n" if python else "")


def name_of(page: Path) -> str:
    return str(page.relative_to(ROOT))


def test_every_block_is_checked_or_says_why_not() -> None:
    unknown = [
        (name_of(page), block)
        for page in PAGES
        for block in blocks_of(page)
        if block.language not in CHECKED_LANGUAGES | SHOWN_LANGUAGES or (block.needs and block.needs not in KNOWN_NEEDS)
    ]
    assert not unknown


def on_own_ports(script: str) -> str:
    """A server in the background also gets the moment to start that a person at a keyboard would give it."""
    wait = 'until (: </dev/tcp/127.0.0.1/50051) 2>/dev/null; do kill -0 "$!"; sleep 0.05; done'
    script = "export FOVEA_LISTEN=127.0.0.1:50051\n" + script.replace(" &\n", f" &\n{wait}\n")
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        ports = {"50051": first.getsockname()[1], "9464": second.getsockname()[1]}
    return re.sub("|".join(ports), lambda usual: str(ports[usual[0]]), script.replace("--seconds 10", "--seconds 1"))


def run_script(script: str, folder: Path) -> None:
    path = os.pathsep.join([str(PROGRAMS), str(ROOT / "build/tools/bin"), os.environ["PATH"]])
    with (folder / "log").open("w") as log:
        shell = subprocess.Popen(
            ["bash", "-euxo", "pipefail", "-c", on_own_ports(script)],
            cwd=folder,
            env=os.environ | {"PATH": path, "FOVEA_STATE": str(folder / "own-state")},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=log,
            process_group=0,
        )
    try:
        os.waitid(os.P_PID, shell.pid, os.WEXITED | os.WNOWAIT)  # Left unreaped, so that the group's id stays ours.
    finally:
        os.killpg(shell.pid, signal.SIGKILL)
    assert shell.wait() == 0, (folder / "log").read_text()[-2000:]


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
@pytest.mark.parametrize("page", [page for page in PAGES if script_of(page)], ids=name_of)
def test_the_commands_succeed(page: Path, inputs: Path, tmp_path: Path) -> None:
    shutil.copytree(inputs, tmp_path, dirs_exist_ok=True)
    if page.parent.name != "guides":  # The guides make their own maps.
        for name in "ab":
            np.save(tmp_path / f"maps/{name}.npy", np.random.default_rng(1).random((CLIP_FRAMES, 24, 32)))
    for name in ("build", "scripts"):
        (tmp_path / name).symlink_to(ROOT / name)
    run_script(script_of(page), tmp_path)


@pytest.mark.timeout(180)
def test_the_cpp_compiles_with_the_public_headers() -> None:
    code = "".join(code_of(page, "cpp") for page in PAGES)
    assert code
    folders = [ROOT / "include", PROGRAMS.parent / "proto", "/usr/include/opencv4", "/usr/include/eigen3"]
    command = ["c++", "-std=c++20", "-fsyntax-only", *(f"-I{folder}" for folder in folders), "-xc++", "-"]
    subprocess.run(command, input=code, text=True, check=True)


def prose_of(page: Path) -> str:
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def exists(target: Path, anchor: str) -> bool:
    if not target.exists() or not anchor:
        return target.exists()
    headings = re.findall(r"^#+ (.*)", prose_of(target), re.MULTILINE)
    return anchor in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere() -> None:
    broken = [
        f"{name_of(page)}: {name}#{anchor}"
        for page in PAGES
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page))
        if not exists(page.parent / name if name else page, anchor)
    ]
    assert not broken


def test_the_paths_that_the_pages_name_exist() -> None:
    folders = "bench|client|cmake|deploy|examples|include|models|proto|scripts|server|src|tests|training"
    missing = [
        f"{name_of(page)}: {name}"
        for page in PAGES
        if page.name != "CHANGELOG.md"
        for name in re.findall(rf"`((?:{folders})/[a-z0-9_./-]*)[` ]", page.read_text())
        if not (ROOT / name).exists()
    ]
    assert not missing


def test_the_pages_that_the_code_names_exist() -> None:
    folders = (
        "bench",
        "client",
        "cmake",
        "deploy",
        "include",
        "proto",
        "scripts",
        "server",
        "src",
        "tests",
        "training",
    )
    search = ["grep", "-rIoE", r"\b(docs|models)/[a-z/-]+\.md(#[a-z-]+)?", "Dockerfile", *folders]
    mentions = subprocess.run(search, cwd=ROOT, check=True, capture_output=True, text=True).stdout.splitlines()
    targets = {mention: mention.partition(":")[2].partition("#") for mention in mentions}
    assert [mention for mention, (name, _, anchor) in targets.items() if not exists(ROOT / name, anchor)] == []


def test_the_tests_that_the_papers_page_names_exist() -> None:
    sources = "".join(source.read_text() for source in ROOT.glob("tests/**/*_test.cc"))
    named = re.findall(r"`([A-Z]\w+)\.([A-Z]\w+)`", (ROOT / "docs/papers.md").read_text())
    assert named and [test for test in named if "({}, {})".format(*test) not in sources] == []
