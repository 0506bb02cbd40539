"""A stream that outlives its call."""

import contextlib
import queue
import random
import threading
import time
from collections import deque
from dataclasses import dataclass

from .._api import Message, Rpc
from .._plain import plain
from .._scope import Scope
from .._transport.call import Call, open_call
from .._transport.connection import Connection, is_refusal_for_now
from ..errors import (
    CancelledError,
    DeadlineExceededError,
    FoveaError,
    InternalError,
    UnavailableError,
    UnimplementedError,
)
from ..messages import StreamInfo
from .replay import Parcel, ReplayLog, as_warm_up

_MOST_FRUITLESS_CALLS = 3  # A frame that brings down every server which it reaches must not be taken to them all.
_CLOSED_CHECK_SECONDS = 0.25  # Closing the client wakes only those who wait on a call.


@dataclass(frozen=True)
class Course:
    rpc: Rpc
    open: Message
    warm_up: int
    """How many answered frames or samples a new server gets first."""
    of_frames: bool = True
    """Otherwise the replies have no index. They come in order, and are handed on unparsed."""


def open_stream(
    connection: Connection, course: Course, scope: Scope, *, again: bool = False
) -> tuple[Call, StreamInfo]:
    """Keeps the server's resume token in the course's opening request."""
    call, opened = open_call(connection, course.rpc, course.open, scope)
    # One that gives no token has ignored these fields, and would answer wrongly.
    if not opened.resume_token and (again or getattr(course.open.open, "stills", False)):
        task = "resume a stream" if again else "take stills"
        raise UnimplementedError(f"the server is too old to {task} for this client; upgrade it")
    course.open.open.resume_token = opened.resume_token
    return call, plain(opened)


class ResumingCall:
    """One thread may send while another receives."""

    def __init__(self, connection: Connection, course: Course, scope: Scope) -> None:
        self._connection = connection
        self._course = course
        self._scope = scope
        self._call, self.info = connection.retrying(lambda: open_stream(connection, course, scope), scope)
        self.calls = 1
        self._fruitless_calls = 0
        self._patient_until: float | None = None  # From a break until the next new answer.
        self._last_receipt = -1

        self._lock = threading.Lock()  # Guards what follows, and replacing the call.
        self._log = ReplayLog(course.warm_up)
        self._in_order: deque[int] = deque()
        self._last_sent = -1
        self._finished = False
        self._call_had_news = False  # It got a request, or gave an answer, that no earlier call did.
        self._awaits_work = False
        self._alarm: queue.SimpleQueue[None] = queue.SimpleQueue()  # Unlike a lock, it is safe in a finalizer.
        scope.add(self)

    @property
    def under_way(self) -> int:
        """The requests that have neither an answer nor a receipt."""
        return min(len(self._log.unanswered), self._last_sent - self._last_receipt)

    def send(self, parcel: Parcel) -> None:
        with self._lock:
            self._log.add(parcel)
            self._write(parcel)
            self._call_had_news = True
            if self._awaits_work:
                self._alarm.put(None)

    def finish_sending(self) -> None:
        with self._lock:
            self._finished = True
            self._call.finish_sending()
        self._alarm.put(None)

    def cancel(self) -> None:
        self._alarm.put(None)

    def receive(self) -> tuple[Parcel | None, Message] | None:
        """The next reply, with its parcel unless it is a receipt or has come before. None after the last."""
        if (reply := self._next_reply()) is None:
            if self._log.unanswered:
                raise InternalError("the server did not give one answer for each frame")
            return None
        if self._course.of_frames:
            response = self._course.rpc.response.FromString(reply)
            step = response.WhichOneof("step")
            answer = getattr(response, step)
            if step == "receipt":
                self._last_receipt = max(self._last_receipt, answer)
                return None, answer
            if token := getattr(response, "resume_token", None):
                self._course.open.open.resume_token = token
            index = answer.frame.index
        else:
            answer, index = reply, self._in_order.popleft()
        with self._lock:
            parcel = self._log.answer(index)
        if parcel:
            self._fruitless_calls, self._patient_until, self._call_had_news = 0, None, True
        return parcel, answer

    def _write(self, parcel: Parcel) -> None:
        self._last_sent = parcel.index
        if not self._course.of_frames:
            self._in_order.append(parcel.index)
        request = as_warm_up(self._course.rpc.request, parcel.request) if parcel.answered else parcel.request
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
        refused = is_refusal_for_now(cause) and time.monotonic() < (self._patient_until or 0)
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
            self._patient_until = time.monotonic() + self._connection.retry_seconds
            self._fruitless_calls += bool(self._log.unanswered) and not silent
        try:
            self._resume(cause if isinstance(cause, UnavailableError) else None)
        except FoveaError as error:
            self._scope.check()
            raise UnavailableError(f"{cause}; the stream could not be resumed: {error}") from None
        return True

    def _await_work(self, *, server_had_nothing_to_do: bool) -> None:
        """A planner and a video decoder hold frames until more come.

        Whether those are all that is unanswered, or a frame was lost as the call ended, shows when they are sent
        again: a call that then falls silent without news has lost nothing.
        """
        while True:
            self._connection.check_open()
            self._scope.check()
            with self._lock:
                owed = self._log.unanswered and (self._call_had_news or not server_had_nothing_to_do)
                self._awaits_work = not (owed or self._finished)
            if not self._awaits_work:
                return
            with contextlib.suppress(queue.Empty):
                self._alarm.get(timeout=_CLOSED_CHECK_SECONDS)

    def _open_again(self) -> Call:
        """The stream had its place, so a server that has filled up since counts as away."""
        try:
            return open_stream(self._connection, self._course, self._scope, again=True)[0]
        except FoveaError as error:
            raise UnavailableError(str(error)) if is_refusal_for_now(error) else error from None

    def _resume(self, outage: UnavailableError | None) -> None:
        if self._fruitless_calls > _MOST_FRUITLESS_CALLS:
            raise UnavailableError(f"it broke {self._fruitless_calls} times at the same frame")
        call = self._connection.retrying(self._open_again, self._scope, after=outage)
        with self._lock:
            parcels = self._log.parcels()
            if parcels and not parcels[0].starts_afresh:
                raise UnavailableError("its last key frame is too long ago")
            self._call, self.calls, self._call_had_news = call, self.calls + 1, False
            self._in_order.clear()
            for parcel in parcels:
                self._write(parcel)
            if self._finished:
                call.finish_sending()
