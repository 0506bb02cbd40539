import os
import shlex
from collections.abc import Sequence
from typing import Self, Unpack

from ._calls.balls import BallCalls
from ._calls.faces import FaceCalls
from ._calls.models import ModelCalls
from ._calls.points import PointCalls
from ._calls.reframe import ReframeCalls
from ._calls.saccades import SaccadeCalls
from ._calls.saliency import SaliencyCalls
from ._calls.uploads import UploadCalls
from ._transport.access import Access, FilePath, with_environment
from ._transport.connection import WORKERS_REMEDY, Connection
from ._transport.local import LocalServer


class Client(ReframeCalls, SaliencyCalls, FaceCalls, BallCalls, PointCalls, SaccadeCalls, UploadCalls, ModelCalls):
    """A connection to one server, made when it is first used. Threads may share it; forked processes may not."""

    def __init__(self, address: str | None = None, *, retry_seconds: float = 30, **access: Unpack[Access]) -> None:
        """
        address: "HOST:PORT" or "unix:PATH". Without it, FOVEA_SERVER or else "127.0.0.1:50051".
        retry_seconds: how long to retry if the server goes away. One that was never reached fails at once.
        """
        address = address or os.environ.get("FOVEA_SERVER") or "127.0.0.1:50051"
        self._connection = Connection(address, with_environment(access), retry_seconds)

    @property
    def address(self) -> str:
        return self._connection.address

    def close(self) -> None:
        """Cancels what is under way, and stops the server if local() started it."""
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> str:
        raise TypeError(f"a client cannot be pickled; {WORKERS_REMEDY}")

    def __repr__(self) -> str:
        return f"fovea.Client({self.address!r})"


def local(
    *,
    state: FilePath | None = None,
    threads: int | None = None,
    program: FilePath | None = None,
    flags: Sequence[str] = (),
) -> Client:
    """Starts a server on a private socket. It stops when its client is closed or forgotten, or this process ends.

    state: the folder for what is learned. By default the one that the command line uses.
    threads: how many workers. By default one for each core.
    program: the path of fovea-server. Without it, FOVEA_SERVER_PROGRAM, the wheel fovea-engine, or else the PATH.
    flags: more of the server's flags.
    """
    flags = shlex.split(flags) if isinstance(flags, str) else flags
    named = {"--state": state and os.fspath(state), "--threads": threads}
    server = LocalServer(program, [*(f"{flag}={value}" for flag, value in named.items() if value is not None), *flags])
    client = Client.__new__(Client)  # The environment's TLS and token are meant for other servers.
    client._connection = Connection(server.address, {}, retry_seconds=0, own=server)
    return client
