"""A list of stills, several in each call. Beside a thumbnail's analysis, a message for each costs much."""

import contextlib
import functools
import queue
import threading
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from .._api import Message, find_rpc
from .._scope import Scope
from .._transport.connection import Connection, is_refusal_for_now
from ..errors import FoveaError, ResourceExhaustedError, UnavailableError
from ..messages import StreamInfo
from .replay import Parcel
from .resuming_call import Course, open_stream

PREDICT_IMAGES = find_rpc("GazeService/PredictImages")
_MOST_STILLS = 32
_ENOUGH_BYTES = 256 << 10


class _Batch(NamedTuple):
    parcels: list[Parcel]
    await_reply: Callable[[], Message]


class StillBatches:
    """Stands in for a ResumingCall. Stills wait for the next ones, so their source must not wait for answers."""

    calls = 1

    def __init__(self, connection: Connection, course: Course, options: Message, count: int, scope: Scope) -> None:
        """The stream of `course` is only opened to check the options, and for a resume token and the picture size."""

        def consult() -> StreamInfo:
            call, info = open_stream(connection, course, scope)
            call.end()
            return info

        self._connection = connection
        self._scope = scope
        self.info = connection.retrying(consult, scope)
        options.resume_token = self.info.resume_token
        self._options: bytes = options.SerializeToString()
        self._size = min(_MOST_STILLS, count // self.info.window)  # A call keeps only one worker busy.
        self._gathered: list[Parcel] = []
        self._gathered_bytes = 0
        self._sent: deque[_Batch] = deque()
        self._has_more: queue.SimpleQueue[bool] = queue.SimpleQueue()  # True for each batch, and then False.
        self._sending = threading.Lock()
        self._one_at_a_time = False
        self._answers: deque[tuple[Parcel, Message]] = deque()
        self._refused: deque[Parcel] = deque()  # They go alone, since their batch may have been too large.
        scope.add(self)

    @property
    def under_way(self) -> int:
        """In batches."""
        return len(self._sent)

    def send(self, parcel: Parcel) -> None:
        self._gathered.append(parcel)
        self._gathered_bytes += len(parcel.request)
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

    def receive(self) -> tuple[Parcel, Message] | None:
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
        parcels, self._gathered, self._gathered_bytes = self._gathered, [], 0
        with self._sending:
            await_reply = functools.partial(self._call, parcels) if self._one_at_a_time else self._begin(parcels)
            self._sent.append(_Batch(parcels, await_reply))
        self._has_more.put(True)

    def _begin(self, parcels: list[Parcel]) -> Callable[[], Message]:
        request = b"".join([self._options, *(parcel.request for parcel in parcels)])
        return self._connection.begin(PREDICT_IMAGES, request, self._scope)

    def _call(self, parcels: list[Parcel]) -> Message:
        """A stream would have kept its place, so a server that has filled up since counts as away."""
        try:
            return self._begin(parcels)()
        except ResourceExhaustedError as error:
            if is_refusal_for_now(error):
                raise UnavailableError(str(error)) from None
            raise

    def _collect(self, batch: _Batch) -> None:
        try:
            self._take(batch.parcels, batch.await_reply())
        except ResourceExhaustedError:  # A server that has room for a stream may have none for so many calls.
            self._make_room()
            self._refused.extend(batch.parcels)
        except UnavailableError:
            self._ask(batch.parcels)

    def _ask(self, parcels: list[Parcel]) -> None:
        self._take(parcels, self._connection.retrying(functools.partial(self._call, parcels), self._scope))

    def _take(self, parcels: list[Parcel], reply: Message) -> None:
        self._answers.extend(zip(parcels, reply.predictions, strict=True))

    def _make_room(self) -> None:
        with self._sending:
            begun, self._one_at_a_time = [] if self._one_at_a_time else list(self._sent), True
        for batch in begun:
            with contextlib.suppress(FoveaError):  # It comes again in the batch's turn.
                batch.await_reply()
