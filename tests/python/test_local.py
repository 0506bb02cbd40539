import os
import shutil
import signal
import stat
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import CLIP, CLIP_FRAMES, PHOTO, PROGRAMS, ROOT, eventually

import fovea


def folder_of(address: str) -> Path:
    """The server's keeper removes it once the server has ended."""
    return Path(address.removeprefix("unix:")).parent


def test_it_is_private_and_ends_with_its_client(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("FOVEA_TLS_CA", "meant for another server")
    with fovea.local(threads=1) as client:
        assert stat.S_IMODE(folder_of(client.address).stat().st_mode) == 0o700
        assert client.list_models()
    assert not folder_of(client.address).exists()
    with pytest.raises(fovea.CancelledError, match="closed"):
        client.list_models()


def test_it_lives_as_long_as_something_uses_it() -> None:
    client = fovea.local()
    folder, stream = folder_of(client.address), client.predict(CLIP)
    del client
    assert len(list(stream)) == CLIP_FRAMES
    del stream
    eventually(lambda: not folder.exists())


@pytest.mark.parametrize("ending", ["killed", "exits with a stream open"])
def test_it_ends_with_the_process(ending: str) -> None:
    code = (
        f"import fovea; c = fovea.local(); s = c.predict({str(CLIP)!r}); next(s); print(c.address, flush=True); input()"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-W", "error", "-c", code], text=True, **pipes) as process:
        folder = folder_of(process.stdout.readline().strip())
        assert folder.is_dir()
        if ending == "killed":
            process.kill()
        assert process.communicate("\n")[1] == ""
    assert process.returncode == (-signal.SIGKILL if ending == "killed" else 0)
    eventually(lambda: not folder.exists())


def test_what_keeps_it_from_starting(tmp_path: Path) -> None:
    with pytest.raises(fovea.FailedPreconditionError, match="install fovea's server"):
        fovea.local(program=tmp_path / "fovea-server")
    with pytest.raises(fovea.UnavailableError, match="--no-such-flag"):
        fovea.local(flags=["--no-such-flag"])


def failing_server(path: Path, words: str) -> Path:
    path.parent.mkdir(parents=True)
    path.write_text(f"#!/bin/sh\necho {words}\n")
    path.chmod(0o700)
    return path


def install_engine(prefix: Path, packages: str) -> Path:
    """Lays it out as pip does, and gives the folder to import it from."""
    failing_server(prefix / "bin/fovea-server", "from the wheel")
    (prefix / "libexec/fovea-engine").mkdir(parents=True)
    return shutil.copytree(ROOT / "wheel/fovea_engine", prefix / packages / "fovea_engine").parent


def complaint_of(code: str, **environment: object) -> str:
    """In a new process, since what Python has imported stays."""
    settings = {name: str(value) for name, value in environment.items()}
    return subprocess.run([sys.executable, "-c", code], env=settings, capture_output=True, text=True).stderr


@pytest.mark.parametrize("packages", ["lib/python3.13/site-packages", "lib/python", "."])
def test_the_order_of_the_search(tmp_path: Path, packages: str) -> None:
    code = "import fovea; fovea.local()"
    on_path = failing_server(tmp_path / "path/fovea-server", "from the path")
    environment: dict[str, object] = {"PATH": f"{on_path.parent}:{os.defpath}"}
    assert "from the path" in complaint_of(code, **environment)
    environment["PYTHONPATH"] = install_engine(tmp_path / "prefix", packages)
    assert "from the wheel" in complaint_of(code, **environment)
    environment["FOVEA_SERVER_PROGRAM"] = failing_server(tmp_path / "named/server", "from the variable")
    assert "from the variable" in complaint_of(code, **environment)
    given = failing_server(tmp_path / "given/server", "from the argument")
    assert "from the argument" in complaint_of(f"import fovea; fovea.local(program={str(given)!r})", **environment)


ON_WINDOWS = """
import asyncio, os, socket, ssl, subprocess, sys, tempfile, urllib.request, av, grpc, numpy
del os.fork, os.register_at_fork, os.pread, socket.AF_UNIX
sys.modules |= dict.fromkeys(["fcntl", "grp", "pwd", "resource", "termios"])
import fovea
assert fovea.Client(sys.argv[1]).predict_image(sys.argv[2]).gaze
sys.platform = "win32"
fovea.local()
"""


def test_without_posix_only_it_is_refused(client: fovea.Client) -> None:
    command = [sys.executable, "-c", ON_WINDOWS, client.address, PHOTO]
    last_line = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()[-1]
    assert "FailedPreconditionError" in last_line and "needs Linux" in last_line


def test_two_at_once(tmp_path: Path, photo: np.ndarray) -> None:
    first, second = fovea.local(state=tmp_path), fovea.local(state=tmp_path, flags="--threads 1")
    first.memorize(photo, [(202, 101)], name="eye")
    first.predict_image(photo)
    folder = folder_of(first.address)
    del first
    assert not folder.exists()
    with second:
        assert second.get_model("eye").version.version == 1


def test_one_that_has_died_says_so(tmp_path: Path) -> None:
    program = tmp_path / "server"
    program.write_text(f'#!/bin/sh\necho $$ >"$0.id"\necho last words\nexec "{PROGRAMS}/fovea-server" "$@"\n')
    program.chmod(0o700)
    with fovea.local(program=program) as client:
        client.list_models()
        os.kill(int(program.with_suffix(".id").read_text()), signal.SIGKILL)
        eventually(lambda: not folder_of(client.address).exists())
        with pytest.raises(fovea.UnavailableError, match="has ended; start another. last words"):
            client.list_models()


FORKING = """
import os, sys, numpy, fovea
client = fovea.local()
stream = client.detect_faces([numpy.zeros((64, 64), "u1")] * 40, fps=30)
next(stream)
if not os.fork():
    for use in (client.list_models, lambda: list(stream)):
        try:
            use()
        except fovea.FailedPreconditionError as error:
            print(error, flush=True)
    client.close()
    os._exit(0)
os.wait()
print(len(list(stream)))
"""


def test_a_forked_child_is_refused_and_leaves_its_parent_alone() -> None:
    output = subprocess.run([sys.executable, "-c", FORKING], check=True, stdout=subprocess.PIPE, text=True, timeout=60)
    *refusals, answers = output.stdout.splitlines()
    assert ["spawn" in refusal for refusal in refusals] == [True, True] and answers == "39"
