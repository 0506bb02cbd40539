from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
from support import Server, certificate

import fovea

USER, KEEPER = "u" * 32, "k" * 32


def models(server: Server, **access: object) -> list[fovea.Model]:
    with fovea.Client(server.address, **access) as client:
        return client.list_models()


def test_tokens(
    start_server: Callable[..., Server], tmp_path: Path, photo: np.ndarray, monkeypatch: pytest.MonkeyPatch
) -> None:
    (tmp_path / "tokens").write_text(f"user use {USER}\nkeeper change {KEEPER}\n")
    server = start_server("--tokens", tmp_path / "tokens")
    with pytest.raises(fovea.UnauthenticatedError):
        models(server)
    (tmp_path / "mine").write_text(f"\ufeff{USER}\r\n")
    with fovea.Client(server.address, token_file=tmp_path / "mine") as client:
        assert next(client.predict(photo)).gaze
        with pytest.raises(fovea.PermissionDeniedError):
            client.memorize(photo, [(202, 101)], name="eye")
        (tmp_path / "mine").write_text(KEEPER)
        assert client.memorize(photo, [(202, 101)], name="eye").version
    monkeypatch.setenv("FOVEA_TOKEN", USER)
    monkeypatch.setenv("FOVEA_SERVER", server.address)
    assert fovea.Client().list_models()


def test_tls_and_client_certificates(start_server: Callable[..., Server], tmp_path: Path) -> None:
    (pem, key), (mine, my_key) = certificate(tmp_path, "gaze"), certificate(tmp_path, "camera")
    server = start_server("--tls-cert", pem, "--tls-key", key, "--tls-client-ca", mine)
    right = {"tls_ca": pem, "tls_name": "gaze", "client_cert": mine, "client_key": my_key}
    assert models(server, **right)
    for wrong, words in [
        (right | {"tls_ca": mine}, "give its authority"),
        (right | {"tls_name": "other"}, "another name"),
        ({}, "whether it uses TLS"),
    ]:
        with pytest.raises(fovea.UnavailableError, match=words):
            models(server, **wrong)
    with pytest.raises(fovea.UnauthenticatedError):
        models(server, tls_ca=pem, tls_name="gaze")


@pytest.mark.parametrize(
    ("access", "words"),
    [
        ({"token": USER}, "in plain text"),
        ({"token": f"user use {USER}", "tls": True}, "one token"),
        ({"token_file": USER}, "cannot read"),
        ({"client_cert": __file__}, "both"),
        ({"tls_ca": __file__}, "no certificate"),
    ],
)
def test_what_is_refused_before_connecting(access: dict, words: str, monkeypatch: pytest.MonkeyPatch) -> None:
    for dial in ("grpc.insecure_channel", "grpc.secure_channel"):
        monkeypatch.setattr(dial, lambda *_: pytest.fail("a channel was made"))
    with pytest.raises(fovea.InvalidArgumentError, match=words) as caught:
        fovea.Client("gaze.invalid:50051", **access)
    assert USER not in str(caught.value)
