import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pytest
from support import CLIP, CLIP_FRAMES, PHOTO, PROGRAMS, Server, decoded

import fovea


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory: pytest.TempPathFactory) -> None:
    """No test may reach the developer's own server or state."""
    for name in [name for name in os.environ if name.startswith("FOVEA_")]:
        del os.environ[name]
    os.environ["FOVEA_STATE"] = str(tmp_path_factory.mktemp("state"))
    os.environ["FOVEA_SERVER_PROGRAM"] = str(PROGRAMS / "fovea-server")


@pytest.fixture(scope="session")
def client(environment: None) -> Iterator[fovea.Client]:
    with fovea.local(threads=2) as client:
        yield client


@pytest.fixture
def start_server() -> Iterator[Callable[..., Server]]:
    servers: list[Server] = []
    with tempfile.TemporaryDirectory() as folder:  # pytest's own paths can be too long for a socket.

        def start(*flags: object) -> Server:
            servers.append(Server(Path(tempfile.mkdtemp(dir=folder)), *flags))
            return servers[-1]

        yield start
        for server in servers:
            server.kill()


@pytest.fixture
def server(start_server: Callable[..., Server]) -> Server:
    return start_server()


@pytest.fixture(scope="session")
def photo() -> np.ndarray:
    return decoded(PHOTO, 512, 512)[0]


@pytest.fixture(scope="session")
def frames() -> np.ndarray:
    return decoded(CLIP, 320, 240, frames=CLIP_FRAMES)
