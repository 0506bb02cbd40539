"""A stream that outlives its server."""

import threading
from collections import deque
from dataclasses import dataclass

from .._api import Message, Rpc
from .._plain import plain
from .._scope import Scope
from .._transport.call import Call, open_call
from .._transport.connection import Connection
from ..errors import FoveaError, InternalError, UnavailableError
from ..messages import StreamInfo
from .replay import Parcel, ReplayLog, as_warm_up, hand_over_crop, pin_models

_MOST_FRUITLESS_CALLS = 3  # A frame that brings down every server which it reaches must not be taken to them all.


@dataclass(frozen=True)
class Course:
    rpc: Rpc
    open: Message
    warm_up: int
    """How many answered frames or samples a new server gets first."""
    of_frames: bool = True
    """Otherwise the replies have no index. They come in order, and are handed on unparsed."""
    hands_over: bool = False
    """A new server goes on from the last crop, so that the window does not jump."""


class ResumingCall:
    """One thread may send while another receives."""

    def __init__(self, connection: Connection, course: Course, scope: Scope) -> None:
        self._connection = connection
        self._course = course
        self._scope = scope
        self._resumes = connection.retry_seconds > 0
        self._call, self.info = connection.retrying(self._open, scope)
        pin_models(course.open, list(self.info.models))
        self.calls = 1
        self._fruitless_calls = 0
        self._last_answer: Message | None = None
        self._last_receipt = -1

        self._lock = threading.Lock()  # Guards what follows, and replacing the call.
        self._log = ReplayLog(course.warm_up if self._resumes else None)
        self._in_order: deque[int] = deque()
        self._last_sent = -1
        self._finished = False

    @property
    def under_way(self) -> int:
        """The requests that have neither an answer nor a receipt."""
        return min(len(self._log.unanswered), self._last_sent - self._last_receipt)

    def send(self, parcel: Parcel) -> None:
        with self._lock:
            self._log.add(parcel)
            self._write(parcel)
            if not self._resumes:
                parcel.request = b""

    def finish_sending(self) -> None:
        with self._lock:
            self._finished = True
            self._call.finish_sending()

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
                if response.HasField("notes"):
                    notes = self._course.rpc.request(frame={"index": answer}, notes=response.notes)
                    with self._lock:
                        self._log.note(answer, notes.SerializeToString())
                return None, answer
            status = answer.frame
            index = status.index
        else:
            answer, index = reply, self._in_order.popleft()
        with self._lock:
            parcel = self._log.answer(index)
        if parcel:
            self._fruitless_calls = 0
            if self._course.hands_over and not (status.skipped or status.HasField("error")):
                self._last_answer = answer
        return parcel, answer

    def _open(self) -> tuple[Call, StreamInfo]:
        call, opened = open_call(self._connection, self._course.rpc, self._course.open, self._scope)
        return call, plain(opened)

    def _write(self, parcel: Parcel) -> None:
        self._last_sent = parcel.index
        if not self._course.of_frames:
            self._in_order.append(parcel.index)
        request = as_warm_up(self._course.rpc.request, parcel.request) if parcel.answered else parcel.request
        self._call.send(request + parcel.notes if parcel.notes else request)

    def _next_reply(self) -> bytes | None:
        while True:
            try:
                return self._call.receive_bytes()
            except UnavailableError as outage:
                if self._finished and not self._log.unanswered:
                    return None
                if not self._resumes:
                    raise
                try:
                    self._resume(outage)
                except FoveaError as error:
                    self._scope.check()
                    raise UnavailableError(f"{outage}; the stream could not be resumed: {error}") from None

    def _resume(self, outage: UnavailableError) -> None:
        self._fruitless_calls += bool(self._log.unanswered)
        if self._fruitless_calls > _MOST_FRUITLESS_CALLS:
            raise UnavailableError(f"it broke {self._fruitless_calls} times at the same frame")
        if self._last_answer is not None:
            hand_over_crop(self._last_answer, self._course.open.open)
        call, info = self._connection.retrying(self._open, self._scope, after=outage)
        if info.models != self.info.models:
            raise UnavailableError(f"the server now answers with {', '.join(info.models)}; name the models")
        with self._lock:
            parcels = self._log.parcels()
            if parcels and not parcels[0].starts_afresh:
                raise UnavailableError("its last key frame is too long ago")
            self._call, self.calls = call, self.calls + 1
            self._in_order.clear()
            for parcel in parcels:
                self._write(parcel)
            if self._finished:
                call.finish_sending()
