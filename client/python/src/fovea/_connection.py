"""The channel to one server, its calls, and riding out a server that stops or lacks its database."""

import logging
import queue
import random
import time
import weakref
from collections.abc import Callable
from typing import Any, Self, TypeVar

import grpc

from ._access import Access, Dialer
from ._api import Message, Rpc
from ._scope import Scope, current_scope, new_scope
from .errors import CancelledError, FoveaError, InternalError, ResourceExhaustedError, UnavailableError, error_for

T = TypeVar("T")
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
_LONG_ATTEMPT_SECONDS = 10
_MOST_OUTAGES = 4


class Connection:
    def __init__(self, address: str, access: Access, retry_seconds: float) -> None:
        self.address = address
        self.retry_seconds = retry_seconds
        self.reached = False  # Until a server has answered once, a failure more likely means a wrong address.
        self._dialer = Dialer(address, access)
        self._channel = self._dialer.dial(_CHANNEL_OPTIONS)
        self._unary: dict[str, Any] = {}
        self._finalizers: list[Callable[[], object]] = [self._channel.close]
        self._closed = False

    def own(self, close: Callable[[], object]) -> None:
        """Calls `close` once, when the connection is closed or forgotten, or else when the program ends."""
        self._finalizers.append(weakref.finalize(self, close))

    def close(self) -> None:
        self._closed = True
        for finalize in self._finalizers:
            finalize()

    def start(self, rpc: Rpc, outbox: "queue.SimpleQueue[bytes | None]") -> Any:
        self._check_open()
        method: Any = self._channel.stream_stream(rpc.path)
        return method(iter(outbox.get, None), metadata=self._dialer.metadata())

    def ask(self, rpc: Rpc, request: bytes) -> Message:
        """A unary call, with retries. It must only read, or write under a request id."""
        return self.retrying(lambda: self._ask_once(rpc, request))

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
                passing = isinstance(error, UnavailableError) or failures and isinstance(error, ResourceExhaustedError)
                if now - began > _LONG_ATTEMPT_SECONDS and outages < _MOST_OUTAGES:  # As a fit runs: a new outage.
                    failures, outages = 0, outages + 1
                if not failures:
                    give_up = now + self.retry_seconds
                if not passing or not self.reached or now >= give_up:
                    raise
                if not failures:
                    log.warning("trying again for up to %g s: %s", self.retry_seconds, error)
            after, scope = None, scope or new_scope()
            # Of random length, so that the clients of a lost server do not all come back at once.
            scope.sleep(0.025 * 2 ** min(failures, 5) * random.SystemRandom().uniform(0.5, 1))
            failures += 1

    def explain(self, failure: Any) -> FoveaError:
        """The exception for a grpc.RpcError."""
        words = failure.details() or ""
        stream_id = dict(failure.trailing_metadata() or ()).get("fovea-stream-id")
        error = error_for(failure.code().value[0], words)
        if self._closed:
            error = CancelledError("the client is closed")
        elif stream_id:
            self.reached = True
        elif isinstance(error, UnavailableError) or any(sign in words for sign in _BROKEN):
            fits = (text for signs, text in _ADVICE.items() if any(sign in words.lower() for sign in signs.split("|")))
            error = UnavailableError(f"the server at {self.address} {next(fits, 'went away')}: {words}")
        error.stream_id = stream_id
        return error

    def _check_open(self) -> None:
        if self._closed:
            raise CancelledError("the client is closed")

    def _ask_once(self, rpc: Rpc, request: bytes) -> Message:
        self._check_open()
        method = self._unary.get(rpc.path) or self._unary.setdefault(rpc.path, self._channel.unary_unary(rpc.path))
        try:
            if scope := current_scope.get():
                scope.add(future := method.future(request, metadata=self._dialer.metadata()))
                reply = future.result()
            else:  # Quicker, since it runs on this thread alone.
                reply = method(request, metadata=self._dialer.metadata())
        except grpc.RpcError as failure:
            raise self.explain(failure) from None
        self.reached = True
        return rpc.response.FromString(reply)


class Call:
    """One call of any RPC. Sending never blocks, so the caller bounds what is unanswered. Dropping it cancels it."""

    def __init__(self, connection: Connection, rpc: Rpc, scope: Scope | None = None) -> None:
        self._connection = connection
        self._parse = rpc.response.FromString
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._replies = connection.start(rpc, self._outbox)
        self.cancel = weakref.finalize(self, _cancel, self._replies, self._outbox)
        if scope := scope or current_scope.get():
            scope.add(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.cancel()

    def send(self, request: bytes) -> None:
        self._outbox.put(request)

    def finish_sending(self) -> None:
        self._outbox.put(None)

    def receive(self) -> Message | None:
        """None once the call has ended well."""
        try:
            reply = next(self._replies, None)
        except BaseException as failure:  # After KeyboardInterrupt too, nobody knows which reply comes next.
            self.cancel()
            if isinstance(failure, grpc.RpcError):
                raise self._connection.explain(failure) from None
            raise
        self._connection.reached = True
        return None if reply is None else self._parse(reply)

    def expect(self) -> Message:
        if (response := self.receive()) is None:
            raise InternalError("the server ended the stream without an answer")
        return response

    def exchange(self, request: Message) -> Message:
        self.send(request.SerializeToString())
        return self.expect()


def _cancel(replies: Any, outbox: "queue.SimpleQueue[bytes | None]") -> None:
    replies.cancel()
    outbox.put(None)  # Ends the thread on which gRPC waits for requests.
