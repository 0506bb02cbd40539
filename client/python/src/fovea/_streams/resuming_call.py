"""A stream that survives a broken call: it opens another with the resume token, and sends unanswered frames again."""

import contextlib
import queue
import random
import threading
import time
from collections import deque
from dataclasses import dataclass

from .._api import Message, Rpc
from .._from_proto import from_proto
from .._scope import Scope
from .._transport.call import Call, open_call
from .._transport.connection import Connection, is_server_full
from ..errors import (
    CancelledError,
    DeadlineExceededError,
    FoveaError,
    InternalError,
    UnavailableError,
    UnimplementedError,
)
from ..messages import StreamInfo
from .replay import PendingRequest, ReplayLog, as_warm_up

_MAX_STALLED_CALLS = 3  # A poison frame, which crashes any server that gets it, must not reach every replica.
_CLOSED_CHECK_SECONDS = 0.25  # Closing the client wakes only those who wait on a call.


@dataclass(frozen=True)
class StreamSpec:
    """What it takes to open a stream, and to open it again."""

    rpc: Rpc
    open: Message
    warm_up: int
    """How many answered frames or samples a new server gets first."""
    of_frames: bool = True
    """Otherwise the replies have no index. They come in order, and are handed on unparsed."""


def open_stream(
    connection: Connection, spec: StreamSpec, scope: Scope, *, again: bool = False
) -> tuple[Call, StreamInfo]:
    """Keeps the server's resume token in the spec's opening request."""
    call, opened = open_call(connection, spec.rpc, spec.open, scope)
    # One that gives no token has ignored these fields, and would answer wrongly.
    if not opened.resume_token and (again or getattr(spec.open.open, "stills", False)):
        task = "resume a stream" if again else "take stills"
        raise UnimplementedError(f"the server is too old to {task} for this client; upgrade it")
    spec.open.open.resume_token = opened.resume_token
    return call, from_proto(opened)


class ResumingCall:
    """One thread may send while another receives."""

    def __init__(self, connection: Connection, spec: StreamSpec, scope: Scope) -> None:
        self._connection = connection
        self._spec = spec
        self._scope = scope
        self._call, self.info = connection.retrying(lambda: open_stream(connection, spec, scope), scope)
        self.calls = 1
        self._stalled_calls = 0  # Consecutive calls that failed without a new answer.
        self._retry_until: float | None = None  # From a break until the next new answer.
        self._last_receipt = -1

        self._lock = threading.Lock()  # Guards what follows, and replacing the call.
        self._log = ReplayLog(spec.warm_up)
        self._in_order: deque[int] = deque()
        self._last_sent = -1
        self._finished = False
        self._call_made_progress = False  # It got a request, or gave an answer, that no earlier call did.
        self._awaits_work = False
        self._wakeup: queue.SimpleQueue[None] = queue.SimpleQueue()  # Unlike a lock, it is safe in a finalizer.
        scope.add(self)

    @property
    def in_flight(self) -> int:
        """The requests that have neither an answer nor a receipt."""
        return min(len(self._log.unanswered), self._last_sent - self._last_receipt)

    def send(self, pending: PendingRequest) -> None:
        with self._lock:
            self._write(pending)
            self._log.add(pending)
            self._call_made_progress = True
            if self._awaits_work:
                self._wakeup.put(None)

    def finish_sending(self) -> None:
        with self._lock:
            self._finished = True
            self._call.finish_sending()
        self._wakeup.put(None)

    def cancel(self) -> None:
        self._wakeup.put(None)

    def receive(self) -> tuple[PendingRequest | None, Message] | None:
        """The next reply, with its request unless it is a receipt or has come before. None after the last."""
        if (reply := self._next_reply()) is None:
            if self._log.unanswered:
                raise InternalError("the server did not give one answer for each frame")
            return None
        if self._spec.of_frames:
            response = self._spec.rpc.response.FromString(reply)
            step = response.WhichOneof("step")
            answer = getattr(response, step)
            if step == "receipt":
                self._last_receipt = max(self._last_receipt, answer)
                return None, answer
            if token := getattr(response, "resume_token", None):
                self._spec.open.open.resume_token = token
            index = answer.frame.index
        else:
            answer, index = reply, self._in_order.popleft()
        with self._lock:
            pending = self._log.answer(index)
        if pending:
            self._stalled_calls, self._retry_until, self._call_made_progress = 0, None, True
        return pending, answer

    def _write(self, pending: PendingRequest) -> None:
        self._last_sent = pending.index
        if not self._spec.of_frames:
            self._in_order.append(pending.index)
        request = as_warm_up(self._spec.rpc.request, pending.request) if pending.answered else pending.request
        self._call.send(request)

    def _next_reply(self) -> bytes | None:
        while True:
            try:
                return self._call.receive_bytes()
            except FoveaError as cause:
                if not self._recover(cause):
                    return None

    def _recover(self, cause: FoveaError) -> bool:
        """Opens another call, or raises. False if the stream is over, and has lost nothing."""
        silent = isinstance(cause, DeadlineExceededError) and "--idle-seconds" in str(cause)
        # The server cancels an idle call whose answers are not read, since a status would wait behind them.
        idle = silent or isinstance(cause, CancelledError)
        # A server may find that it is full only at the first frame of a call that was opened again.
        refused = is_server_full(cause) and time.monotonic() < (self._retry_until or 0)
        if not (idle or refused or isinstance(cause, UnavailableError)):
            raise cause
        if idle:
            self._await_work(server_had_nothing_to_do=silent)
        if self._finished and not self._log.unanswered:
            return False
        if not idle and self._connection.retry_seconds <= 0:
            raise cause
        if refused:
            self._scope.sleep(random.SystemRandom().uniform(0.5, 1))
        else:
            self._retry_until = time.monotonic() + self._connection.retry_seconds
            self._stalled_calls += bool(self._log.unanswered) and not silent
        try:
            self._resume(cause if isinstance(cause, UnavailableError) else None)
        except FoveaError as error:
            self._scope.check()
            raise UnavailableError(f"{cause}; the stream could not be resumed: {error}") from None
        return True

    def _await_work(self, *, server_had_nothing_to_do: bool) -> None:
        """A planner and a video decoder hold frames until more come.

        Whether those are all that is unanswered, or a frame was lost as the call ended, shows when they are sent
        again: a call that then falls silent without progress has lost nothing.
        """
        while True:
            self._connection.check_open()
            self._scope.check()
            with self._lock:
                owed = self._log.unanswered and (self._call_made_progress or not server_had_nothing_to_do)
                self._awaits_work = not (owed or self._finished)
            if not self._awaits_work:
                return
            with contextlib.suppress(queue.Empty):
                self._wakeup.get(timeout=_CLOSED_CHECK_SECONDS)

    def _open_again(self) -> Call:
        """The stream was admitted once, so a server that is full now counts as an outage."""
        try:
            return open_stream(self._connection, self._spec, self._scope, again=True)[0]
        except FoveaError as error:
            raise UnavailableError(str(error)) if is_server_full(error) else error from None

    def _resume(self, outage: UnavailableError | None) -> None:
        if self._stalled_calls > _MAX_STALLED_CALLS:
            raise UnavailableError(f"it broke {self._stalled_calls} times at the same frame")
        call = self._connection.retrying(self._open_again, self._scope, after=outage)
        with self._lock:
            requests = self._log.requests()
            if requests and not requests[0].decodes_alone:
                raise UnavailableError("its last key frame is too far back")
            if not all(pending.kept for pending in requests):
                raise UnavailableError("its frames were too large to keep")
            self._call, self.calls, self._call_made_progress = call, self.calls + 1, False
            self._in_order.clear()
            for pending in requests:
                self._write(pending)
            if self._finished:
                call.finish_sending()
