import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from support import CLIP, CLIP_FRAMES, eventually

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
