"""One call of a streaming RPC."""

import contextlib
from collections.abc import Iterator
from typing import Any, Self

import grpc

from .._api import Message, Rpc
from .._process import finalizer
from .._scope import Scope, current_scope
from ..errors import FoveaError, InternalError
from .connection import Connection, Outbox


class Call:
    """Sending never blocks, so the caller bounds what is unanswered. Dropping it cancels it."""

    def __init__(self, connection: Connection, rpc: Rpc, scope: Scope | None = None) -> None:
        self._connection = connection
        self._parse = rpc.response.FromString
        self._outbox = Outbox()
        self._replies: Iterator[bytes] = connection.start(rpc, self._outbox)
        self.cancel = finalizer(self, _cancel, self._replies, self._outbox)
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

    def end(self) -> None:
        """Once all is answered. Waiting for the server keeps the call from counting as cancelled."""
        self.finish_sending()
        with contextlib.suppress(FoveaError):
            self.receive_bytes()
        self.cancel()

    def receive_bytes(self) -> bytes | None:
        """None once the call has ended without an error."""
        self._connection.check_process()
        try:
            reply = next(self._replies, None)
        except BaseException as failure:  # After KeyboardInterrupt too, nobody knows which reply comes next.
            self.cancel()
            if isinstance(failure, grpc.RpcError):
                raise self._connection.explain(failure) from None
            raise
        self._connection.reached = True
        return reply

    def receive(self) -> Message | None:
        reply = self.receive_bytes()
        return None if reply is None else self._parse(reply)

    def expect(self) -> Message:
        if (response := self.receive()) is None:
            raise InternalError("the server ended the stream without an answer")
        return response


def open_call(connection: Connection, rpc: Rpc, opening: Message, scope: Scope | None = None) -> tuple[Call, Message]:
    """Sends the request that opens a stream. Gives the call, and the `opened` of its reply."""
    call = Call(connection, rpc, scope)
    call.send(opening.SerializeToString())
    return call, call.expect().opened


def _cancel(replies: Any, outbox: Outbox) -> None:
    replies.cancel()
    outbox.put(None)  # Ends the thread on which gRPC waits for requests.
