import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import CLIP, CLIP_FRAMES, PROGRAMS, eventually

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
