"""An exception for each of gRPC's status codes."""

import os
from typing import ClassVar

__all__ = [
    "AbortedError",
    "AlreadyExistsError",
    "CancelledError",
    "DataLossError",
    "DeadlineExceededError",
    "FailedPreconditionError",
    "FoveaError",
    "InternalError",
    "InvalidArgumentError",
    "NotFoundError",
    "OutOfRangeError",
    "PermissionDeniedError",
    "ResourceExhaustedError",
    "UnauthenticatedError",
    "UnavailableError",
    "UnimplementedError",
]


class FoveaError(Exception):
    """Any failure that the server or the client reports. By itself it stands for the code UNKNOWN."""

    code: ClassVar[int] = 2
    stream_id: str | None = None
    """The id under which the server's log has the call, if the server ended it."""


class CancelledError(FoveaError):
    """The stream or the client was closed."""

    code = 1


class InvalidArgumentError(FoveaError, ValueError):
    """An option, a picture or a file cannot be used."""

    code = 3


class DeadlineExceededError(FoveaError, TimeoutError):
    """A session or a training was idle for longer than the server allows. Other streams go on by themselves."""

    code = 4


class NotFoundError(FoveaError, LookupError):
    """There is no such model, version, alias or upload."""

    code = 5


class AlreadyExistsError(FoveaError):
    """The request id was used for another request."""

    code = 6


class PermissionDeniedError(FoveaError):
    """The caller's role may not change models."""

    code = 7


class ResourceExhaustedError(FoveaError):
    """The input is past a limit, or the server is full."""

    code = 8


class FailedPreconditionError(FoveaError):
    """The request conflicts with the server's state, as with a model of another kind."""

    code = 9


class AbortedError(FoveaError):
    """The etag is stale."""

    code = 10


class OutOfRangeError(FoveaError):
    code = 11


class UnimplementedError(FoveaError):
    """The server is older than the client."""

    code = 12


class InternalError(FoveaError):
    code = 13


class UnavailableError(FoveaError, ConnectionError):
    """The server or its database cannot be reached."""

    code = 14


class DataLossError(FoveaError):
    """A file is truncated or damaged."""

    code = 15


class UnauthenticatedError(FoveaError):
    """The token or the certificate is missing or unknown."""

    code = 16


_BY_CODE = {kind.code: kind for kind in FoveaError.__subclasses__()}


def error_for(code: int, message: str) -> FoveaError:
    return _BY_CODE.get(code, FoveaError)(message)


def with_frame_name(error: Exception, what: object, index: int) -> Exception:
    """Says in a frame's error which frame it was."""
    is_path = isinstance(what, str | os.PathLike) and "://" not in str(what)  # A URL may hold a password.
    if not isinstance(error, FoveaError) or (is_path and str(what) in str(error)):
        return error
    return type(error)(f"{what if is_path else f'frame {index}'}: {error}")
