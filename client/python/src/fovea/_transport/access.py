"""How a client verifies the server and authenticates itself."""

import contextlib
import os
import re
from pathlib import Path
from typing import Any, TypeAlias, TypedDict

import grpc

from ..errors import InvalidArgumentError

FilePath: TypeAlias = str | os.PathLike[str]


class Access(TypedDict, total=False):
    """The command line's flags of the same names. One that is not given is read from FOVEA_TLS_CA and so on."""

    tls: bool
    tls_ca: FilePath
    tls_name: str
    client_cert: FilePath
    client_key: FilePath
    token: str
    token_file: FilePath
    insecure: bool


def with_environment(given: Access) -> Access:
    if unknown := given.keys() - Access.__annotations__.keys():
        raise TypeError(f"there is no option {unknown.pop()!r}; a client takes {', '.join(Access.__annotations__)}")
    merged: Any = {}
    for name, kind in Access.__annotations__.items():
        text = os.environ.get(f"FOVEA_{name.upper()}")
        if text and not (name == "token_file" and given.get("token")):
            merged[name] = text.lower() in ("1", "true", "yes", "on") if kind is bool else text
    access: Access = merged | given
    return access


class Dialer:
    def __init__(self, address: str, access: Access) -> None:
        self._address = address
        self._access = access
        # It judges by the name alone, since what a name resolves to can change.
        self._is_local = re.fullmatch(r"(localhost|127(\.\d+){3}|\[::1\]):\d+|unix:.*", address) is not None
        self._tls = any(access.get(name) for name in ("tls", "tls_ca", "tls_name", "client_cert", "client_key"))
        if bool(access.get("client_cert")) != bool(access.get("client_key")):
            raise InvalidArgumentError("a client certificate needs both client_cert and client_key")
        self._token = self._read_token()
        if self._token and not (self._tls or self._is_local or access.get("insecure")):
            raise InvalidArgumentError(
                f"the token would reach {address} in plain text; give tls=True or tls_ca, "
                "or insecure=True on a network that you trust"
            )

    def dial(self, options: dict[str, int | str]) -> grpc.Channel:
        if self._is_local:
            options = options | {"grpc.enable_http_proxy": 0}
        if not self._tls:
            return grpc.insecure_channel(self._address, list(options.items()))
        if name := self._access.get("tls_name"):
            options = options | {"grpc.ssl_target_name_override": name}
        credentials = grpc.ssl_channel_credentials(
            _read_pem(self._access.get("tls_ca"), "tls_ca", "CERTIFICATE"),
            _read_pem(self._access.get("client_key"), "client_key", "PRIVATE KEY"),
            _read_pem(self._access.get("client_cert"), "client_cert", "CERTIFICATE"),
        )
        return grpc.secure_channel(self._address, credentials, list(options.items()))

    def metadata(self) -> tuple[tuple[str, str], ...] | None:
        """For one call. While the token's file is being replaced, or if it was a pipe, the last token is used."""
        if (path := self._access.get("token_file")) and os.path.isfile(path):
            with contextlib.suppress(InvalidArgumentError):
                self._token = self._read_token()
        return (("authorization", f"Bearer {self._token}"),) if self._token else None

    def _read_token(self) -> str | None:
        path = self._access.get("token_file")
        text = _read_secret(path, "token_file").decode("utf-8-sig", "replace") if path else self._access.get("token")
        if text is not None and not re.fullmatch(r"[!-~]+", text.strip()):
            raise InvalidArgumentError(
                f"{'token_file' if path else 'token'} must hold one token and nothing else, "
                "not a line of the server's --tokens file"
            )
        return text and text.strip()


def _read_secret(path: FilePath, option: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:  # Its own text quotes the path, which by mistake may be the secret itself.
        raise InvalidArgumentError(f"cannot read the file that {option} names: {error.strerror}") from None


def _read_pem(path: FilePath | None, option: str, kind: str) -> bytes | None:
    pem = _read_secret(path, option) if path else None
    if pem is not None and f"{kind}-----".encode() not in pem:
        raise InvalidArgumentError(f"the file that {option} names holds no {kind.lower()} in PEM")
    return pem
