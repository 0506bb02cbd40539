"""A server of this process's own."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence

from .._engine import engine_server
from ..errors import FailedPreconditionError, UnavailableError
from .access import FilePath

# The shell's input is a pipe from this process, which ends however the process does. PR_SET_PDEATHSIG would not do: it
# fires when the thread that started the server ends.
_SUPERVISOR = """
folder=$1; shift
exec 3<&0
"$@" 3<&- & server=$!
{ read -r _ <&3; kill "$server"; } & watcher=$!
wait "$server"
kill "$watcher" 2>/dev/null
rm -rf -- "$folder"
"""
# These describe some other server, and would lock this client out or take that server's port.
_NOT_INHERITED = ("FOVEA_TLS_", "FOVEA_TOKEN", "FOVEA_METRICS_LISTEN", "FOVEA_PROBE")
_START_SECONDS = 60
_LAST_BYTES = 1000


def _find_server(program: FilePath | None) -> str:
    if sys.platform != "linux":
        raise FailedPreconditionError(
            "fovea.local() needs Linux; run fovea-server in a container, in WSL or on another machine, and connect "
            'with fovea.Client("HOST:PORT")'
        )
    name = os.fspath(program or os.environ.get("FOVEA_SERVER_PROGRAM") or engine_server() or "fovea-server")
    if found := shutil.which(name):
        return found
    raise FailedPreconditionError(
        f"cannot find the program {name}; install fovea's server with the wheel fovea-engine, or give its path as "
        "program= or in FOVEA_SERVER_PROGRAM (in a checkout, scripts/build makes build/release/bin/fovea-server). "
        'fovea.Client("HOST:PORT") uses a server that runs elsewhere'
    )


class LocalServer:
    def __init__(self, program: FilePath | None, flags: Sequence[str]) -> None:
        found = _find_server(program)
        folder = tempfile.mkdtemp(prefix="fovea-")  # Only this user can enter it.
        path = os.path.join(folder, "socket")
        self.address = f"unix:{path}"
        # A notebook may leave a stream alone for as long as it likes.
        settings = ["--listen", self.address, "--log-level=error", "--log-format=text", "--grace-seconds=0"]
        environment = {key: value for key, value in os.environ.items() if not key.startswith(_NOT_INHERITED)}
        self._messages = tempfile.TemporaryFile()  # noqa: SIM115
        self._supervisor = subprocess.Popen(
            ["/bin/sh", "-c", _SUPERVISOR, "fovea-keeper", folder, found, *settings, *flags],
            stdin=subprocess.PIPE,
            stdout=self._messages,
            stderr=self._messages,
            bufsize=0,
            env={"FOVEA_IDLE_SECONDS": "1000000"} | environment,
            start_new_session=True,  # Interrupting a cell signals the whole process group.
        )
        try:
            if not self._await_socket(path):
                raise UnavailableError(f"{found} did not start: {self._last_output()}")
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        with self._messages:
            self._supervisor.communicate(b"\n")  # Closing alone would not do, if a forked child holds the pipe too.

    def explain_end(self) -> UnavailableError:
        return UnavailableError(f"the server of fovea.local() has ended; start another. {self._last_output()}".strip())

    def _last_output(self) -> str:
        size = os.fstat(file := self._messages.fileno()).st_size
        return os.pread(file, _LAST_BYTES, max(0, size - _LAST_BYTES)).decode(errors="replace").strip()

    def _await_socket(self, path: str) -> bool:
        deadline = time.monotonic() + _START_SECONDS
        while self._supervisor.poll() is None and time.monotonic() < deadline:
            with socket.socket(socket.AF_UNIX) as probe, contextlib.suppress(OSError):
                probe.connect(path)
                return True
            time.sleep(0.002)
        return False
