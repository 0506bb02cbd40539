"""The channel to one server, with retries while the server or its database is down."""

import logging
import os
import queue
import random
import time
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import grpc

from .._api import Message, Rpc
from .._process import finalizer
from .._scope import Scope, current_scope, new_scope
from ..errors import (
    CancelledError,
    FailedPreconditionError,
    FoveaError,
    ResourceExhaustedError,
    UnavailableError,
    error_for,
)
from .access import Access, Dialer
from .local import LocalServer

T = TypeVar("T")
Outbox: TypeAlias = queue.SimpleQueue[bytes | None]
log = logging.getLogger("fovea")

_CHANNEL_OPTIONS: dict[str, int | str] = {
    "grpc.max_receive_message_length": 256 << 20,
    # Pings find a server whose machine or network is gone.
    "grpc.keepalive_time_ms": 60_000,
    "grpc.dns_min_time_between_resolutions_ms": 1000,  # A server may come back at another IP address.
    "grpc.http2.max_pings_without_data": 0,
    "grpc.use_local_subchannel_pool": 1,  # Otherwise all clients of one address would share a socket.
    "grpc.max_reconnect_backoff_ms": 1000,  # A restarted server is found at once.
    "grpc.min_reconnect_backoff_ms": 5000,  # Despite its name, how long connecting may take.
    "grpc.enable_retries": 0,  # This package retries, and gRPC would keep copies of the requests besides.
}
# A proxy that loses its server resets the stream or ends it without a status, which gRPC reports under other codes.
_BROKEN = ("RST_STREAM", "Stream removed", "No status received")
# gRPC gives every broken connection one code, so only its words tell the causes apart.
_ADVICE = {
    "certificate_verify_failed|certificate verify failed": "has a certificate that is not trusted here, or has "
    "expired; give its authority as tls_ca",
    "not in peer certificate|hostname verification": "has a certificate for another name; give that name as tls_name",
    "connection refused|no such file|resolv|resolution|timed out|timeout": "does not answer; check the address, and "
    "that it runs",
    "failed to connect": "closed the connection; check whether it uses TLS, and whether it needs client_cert",
}
WORKERS_REMEDY = 'start workers with "spawn", and let each make a fovea.Client for client.address'
_LONG_ATTEMPT_SECONDS = 10
_MAX_OUTAGES = 4


def is_server_full(error: FoveaError) -> bool:
    """Whether the server is full, rather than the request past a limit."""
    return isinstance(error, ResourceExhaustedError) and "try again later" in str(error)


class Connection:
    def __init__(self, address: str, access: Access, retry_seconds: float, own: LocalServer | None = None) -> None:
        """`own` is a server that stops when this is closed or forgotten."""
        self.address = address
        self.retry_seconds = retry_seconds
        self.reached = False  # Until a server has answered once, a failure more likely means a wrong address.
        self._dialer = Dialer(address, access)
        self._channel = self._dialer.dial(_CHANNEL_OPTIONS)
        self._unary: dict[str, Any] = {}
        self._own = own
        self._stop_own = own and finalizer(self, own.stop)
        self._process = os.getpid()
        self._closed = False

    def close(self) -> None:
        self._closed = True
        if os.getpid() == self._process:
            self._channel.close()
        if self._stop_own:
            self._stop_own()

    def check_process(self) -> None:
        if os.getpid() != self._process:
            raise FailedPreconditionError(f"a forked process cannot use its parent's client; {WORKERS_REMEDY}")

    def check_open(self) -> None:
        self.check_process()
        if self._closed:
            raise CancelledError("the client is closed")

    def start(self, rpc: Rpc, outbox: Outbox) -> Any:
        self.check_open()
        method: Any = self._channel.stream_stream(rpc.path)
        return method(iter(outbox.get, None), metadata=self._dialer.metadata())

    def ask(self, rpc: Rpc, request: bytes) -> Message:
        """A unary call, with retries. It must only read, or write under a request id."""
        if scope := current_scope.get():
            return self.retrying(lambda: self.begin(rpc, request, scope)())

        def exchange() -> Any:  # Nothing could cancel it, so it runs on this thread alone, which is quicker.
            return self._unary_method(rpc)(request, metadata=self._dialer.metadata())

        return self.retrying(lambda: self._reply(rpc, exchange))

    def begin(self, rpc: Rpc, request: bytes, scope: Scope) -> Callable[[], Message]:
        """Starts a unary call, without retries. The result waits for its reply."""
        scope.add(future := self._unary_method(rpc).future(request, metadata=self._dialer.metadata()))
        return lambda: self._reply(rpc, future.result)

    def retrying(self, attempt: Callable[[], T], scope: Scope | None = None, after: FoveaError | None = None) -> T:
        """Repeats `attempt` through an outage. `after` is the one that has just begun, if any."""
        failures, outages, give_up = 0, 0, 0.0
        while True:
            began = time.monotonic()
            try:
                if after and not failures:
                    raise after
                return attempt()
            except FoveaError as error:
                now = time.monotonic()
                # In an outage the servers that are left may be full for a while.
                transient = (
                    isinstance(error, UnavailableError) or failures and isinstance(error, ResourceExhaustedError)
                )
                if now - began > _LONG_ATTEMPT_SECONDS and outages < _MAX_OUTAGES:  # A long call met a new outage.
                    failures, outages = 0, outages + 1
                if not failures:
                    give_up = now + self.retry_seconds
                if not transient or not self.reached or now >= give_up:
                    raise
                if not failures:
                    log.warning("trying again for up to %g s: %s", self.retry_seconds, error)
            after, scope = None, scope or new_scope()
            # The backoff has jitter, so that the clients of a lost server do not all come back at once.
            scope.sleep(0.025 * 2 ** min(failures, 5) * random.SystemRandom().uniform(0.5, 1))
            failures += 1

    def explain(self, failure: Any) -> FoveaError:
        """The exception for a grpc.RpcError."""
        words = failure.details() or ""
        stream_id = dict(failure.trailing_metadata() or ()).get("fovea-stream-id")
        if "Received message larger than max" in words:
            words += "; if it is a picture, shrink it first"
        error = error_for(failure.code().value[0], words)
        if self._closed:
            error = CancelledError("the client is closed")
        elif stream_id:
            self.reached = True
        elif isinstance(error, UnavailableError) or any(sign in words for sign in _BROKEN):
            fits = (text for signs, text in _ADVICE.items() if any(sign in words.lower() for sign in signs.split("|")))
            error = UnavailableError(f"the server at {self.address} {next(fits, 'went away')}: {words}")
            error = self._own.explain_end() if self._own else error
        error.stream_id = stream_id
        return error

    def _unary_method(self, rpc: Rpc) -> Any:
        self.check_open()
        return self._unary.get(rpc.path) or self._unary.setdefault(rpc.path, self._channel.unary_unary(rpc.path))

    def _reply(self, rpc: Rpc, wait: Callable[[], bytes]) -> Message:
        try:
            reply = wait()
        except grpc.FutureCancelledError:
            raise CancelledError("the call was cancelled") from None
        except grpc.RpcError as failure:
            raise self.explain(failure) from None
        self.reached = True
        return rpc.response.FromString(reply)
