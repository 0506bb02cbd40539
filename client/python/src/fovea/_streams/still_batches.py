"""A list of stills, several in each call. For small pictures, a message for each costs much of the time."""

import contextlib
import functools
import queue
import threading
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from .._api import Message, find_rpc
from .._scope import Scope
from .._transport.connection import Connection, is_server_full
from ..errors import FoveaError, ResourceExhaustedError, UnavailableError
from ..messages import StreamInfo
from .replay import PendingRequest
from .resuming_call import StreamSpec, open_stream

PREDICT_IMAGES = find_rpc("GazeService/PredictImages")
_MAX_STILLS = 32
_ENOUGH_BYTES = 256 << 10


class _Batch(NamedTuple):
    requests: list[PendingRequest]
    await_reply: Callable[[], Message]


class StillBatches:
    """Stands in for a ResumingCall. Stills wait for the next ones, so their source must not wait for answers."""

    calls = 1

    def __init__(self, connection: Connection, spec: StreamSpec, options: Message, count: int, scope: Scope) -> None:
        """The stream of `spec` is only opened to check the options, and for a resume token and the picture size."""

        def fetch_info() -> StreamInfo:
            call, info = open_stream(connection, spec, scope)
            call.end()
            return info

        self._connection = connection
        self._scope = scope
        self.info = connection.retrying(fetch_info, scope)
        options.resume_token = self.info.resume_token
        self._options: bytes = options.SerializeToString()
        self._size = min(_MAX_STILLS, count // self.info.window)  # A call keeps only one worker busy.
        self._gathered: list[PendingRequest] = []
        self._gathered_bytes = 0
        self._sent: deque[_Batch] = deque()
        self._has_more: queue.SimpleQueue[bool] = queue.SimpleQueue()  # True for each batch, and then False.
        self._sending = threading.Lock()
        self._one_at_a_time = False
        self._answers: deque[tuple[PendingRequest, Message]] = deque()
        self._refused: deque[PendingRequest] = deque()  # They go alone, since their batch may have been too large.
        scope.add(self)

    @property
    def in_flight(self) -> int:
        """In batches."""
        return len(self._sent)

    def send(self, pending: PendingRequest) -> None:
        self._gathered.append(pending)
        self._gathered_bytes += len(pending.request)
        if len(self._gathered) >= self._size or self._gathered_bytes >= _ENOUGH_BYTES:
            self._flush()

    def finish_sending(self) -> None:
        try:
            if self._gathered:
                self._flush()
        finally:
            self._has_more.put(False)

    def cancel(self) -> None:
        self._has_more.put(False)

    def receive(self) -> tuple[PendingRequest, Message] | None:
        self._connection.check_open()
        while not self._answers:
            if self._refused:
                self._ask([self._refused.popleft()])
                continue
            has_more = self._has_more.get()
            self._scope.check()
            if not has_more:
                self._connection.check_open()
                return None
            self._collect(self._sent.popleft())
        return self._answers.popleft()

    def _flush(self) -> None:
        requests, self._gathered, self._gathered_bytes = self._gathered, [], 0
        with self._sending:
            await_reply = functools.partial(self._call, requests) if self._one_at_a_time else self._begin(requests)
            self._sent.append(_Batch(requests, await_reply))
        self._has_more.put(True)

    def _begin(self, requests: list[PendingRequest]) -> Callable[[], Message]:
        request = b"".join([self._options, *(pending.request for pending in requests)])
        return self._connection.begin(PREDICT_IMAGES, request, self._scope)

    def _call(self, requests: list[PendingRequest]) -> Message:
        """A stream would have stayed admitted, so a server that is full now counts as an outage."""
        try:
            return self._begin(requests)()
        except ResourceExhaustedError as error:
            if is_server_full(error):
                raise UnavailableError(str(error)) from None
            raise

    def _collect(self, batch: _Batch) -> None:
        try:
            self._take(batch.requests, batch.await_reply())
        except ResourceExhaustedError:  # A server that has room for a stream may have none for so many calls.
            self._make_room()
            self._refused.extend(batch.requests)
        except UnavailableError:
            self._ask(batch.requests)

    def _ask(self, requests: list[PendingRequest]) -> None:
        self._take(requests, self._connection.retrying(functools.partial(self._call, requests), self._scope))

    def _take(self, requests: list[PendingRequest], reply: Message) -> None:
        self._answers.extend(zip(requests, reply.predictions, strict=True))

    def _make_room(self) -> None:
        with self._sending:
            begun, self._one_at_a_time = [] if self._one_at_a_time else list(self._sent), True
        for batch in begun:
            with contextlib.suppress(FoveaError):  # It comes again in the batch's turn.
                batch.await_reply()
