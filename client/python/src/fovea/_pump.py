"""A stream that outlives its server: one thread sends what the source gives, while the caller's reads the answers."""

import contextvars
import threading
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import TypeAlias

from ._api import Message, Rpc
from ._connection import Call, Connection
from ._plain import plain
from ._replay import Parcel, ReplayLog, as_warm_up, hand_over_crop, pin_models
from ._scope import current_scope, new_scope
from ._window import LiveWindow
from .errors import FoveaError, InternalError, UnavailableError
from .messages import StreamInfo

_MOST_HELD_PACKETS = 32  # What the server's decoder may hold back to reorder.
_MOST_FRUITLESS_CALLS = 3  # A frame that brings down every server which it reaches must not be taken to them all.
_SOURCE_GRACE_SECONDS = 1

Supply: TypeAlias = Callable[["Pump"], Generator[Parcel, None, None]]


@dataclass(frozen=True)
class Course:
    rpc: Rpc
    open: Message
    warm_up: int
    """How many answered frames or samples a new server gets first."""
    live: bool = False
    hands_over: bool = False
    """A new server goes on from the last crop, so that the window does not jump."""


class Pump:
    def __init__(self, connection: Connection, course: Course, supply: Supply) -> None:
        self._connection = connection
        self._course = course
        self._scope = new_scope()
        self._resumes = connection.retry_seconds > 0
        self._call, self.info = connection.retrying(self._open, self._scope)
        pin_models(course.open, list(self.info.models))
        self.skipped = 0
        self.calls = 1
        self._fruitless_calls = 0
        self._next_in_order = 0
        self._last_answer: Message | None = None
        self._receiving = False
        self._source_error: BaseException | None = None

        self._changed = threading.Condition()  # Guards what follows, and replacing the call.
        self._log = ReplayLog(course.warm_up if self._resumes else None)
        self._window = LiveWindow(self.info.window)
        self._source_ended = False
        self._scope.add(self)
        context = contextvars.copy_context()
        self._sender = threading.Thread(target=context.run, args=(self._send_all, supply), name="fovea", daemon=True)
        self._sender.start()

    def admits(self) -> bool:
        """Whether the frame that the source has just given is worth encoding."""
        with self._changed:
            if not self._course.live or len(self._log.unanswered) < self._window.size:
                return True
            if not self._receiving:  # It is the caller who is slow, and answers would grow old waiting for it.
                self._window.narrow()
            self.skipped += 1
            return False

    def receive(self) -> tuple[Parcel, Message] | None:
        """The next new answer. After the last one it raises what the source raised, if anything."""
        while (response := self._next_response()) is not None:
            answer = getattr(response, response.WhichOneof("step"))
            # The answers to samples have no index, and come in order.
            index = answer.frame.index if answer.HasField("frame") else self._next_in_order
            self._next_in_order += 1
            with self._changed:
                parcel = self._log.answer(index)
                if parcel and answer.frame.skipped:
                    self.skipped += 1
                    self._window.narrow()
                elif parcel:
                    self._window.answered()
                self._changed.notify()
            if parcel:
                self._fruitless_calls = 0
                if not answer.frame.skipped:
                    if self._course.hands_over and not answer.frame.HasField("error"):
                        self._last_answer = answer
                    return parcel, answer
        if self._source_error:
            raise self._source_error
        if self._log.unanswered:
            raise InternalError("the server did not give one answer for each frame")
        return None

    def cancel(self) -> None:
        """From any thread, and without waiting."""
        if not self._scope.cancelled:
            self._scope.cancel()
        with self._changed:
            self._changed.notify()

    def close(self) -> None:
        """Also waits a moment for the source's present step, so that the caller can safely release a camera next."""
        self.cancel()
        if threading.current_thread() is not self._sender:
            self._sender.join(_SOURCE_GRACE_SECONDS)

    def _open(self) -> tuple[Call, StreamInfo]:
        call = Call(self._connection, self._course.rpc, self._scope)
        return call, plain(call.exchange(self._course.open).opened)

    def _send_all(self, supply: Supply) -> None:
        current_scope.set(self._scope)
        parcels = supply(self)
        try:
            for parcel in parcels:
                # Packets are never dropped here, since later ones need them.
                room = self.info.window + (_MOST_HELD_PACKETS if parcel.is_packet else 0)
                waits = parcel.is_packet or not self._course.live
                with self._changed:
                    self._log.add(parcel)
                    self._call.send(parcel.request)
                    while waits and len(self._log.unanswered) >= room and not self._scope.cancelled:
                        self._changed.wait()
                if self._scope.cancelled:
                    break
            parcels.close()
        except BaseException as error:
            self._source_error = error
        with self._changed:
            self._source_ended = True
            self._call.finish_sending()

    @property
    def cancelled(self) -> bool:
        return self._scope.cancelled

    def _next_response(self) -> Message | None:
        self._receiving = True
        try:
            while True:
                try:
                    return self._call.receive()
                except UnavailableError as outage:
                    if self._source_ended and not self._log.unanswered:
                        return None
                    if not self._resumes:
                        raise
                    self._resume(outage)
        finally:
            self._receiving = False

    def _resume(self, outage: UnavailableError) -> None:
        def failure(why: object) -> UnavailableError:
            return UnavailableError(f"{outage}; the stream could not be resumed: {why}")

        self._fruitless_calls += bool(self._log.unanswered)
        if self._fruitless_calls > _MOST_FRUITLESS_CALLS:
            raise failure(f"it broke {self._fruitless_calls} times at the same frame") from None
        if self._last_answer is not None:
            hand_over_crop(self._last_answer, self._course.open.open)
        try:
            call, info = self._connection.retrying(self._open, self._scope, after=outage)
        except FoveaError as error:
            raise failure(error) from None
        if info.models != self.info.models:
            raise failure(f"the server now answers with {', '.join(info.models)}; name the models") from None
        with self._changed:
            parcels = self._log.parcels()
            if parcels and not parcels[0].starts_afresh:
                raise failure("its last key frame is too long ago") from None
            self._call, self.calls = call, self.calls + 1
            self._next_in_order = parcels[0].index if parcels else 0
            for parcel in parcels:
                call.send(as_warm_up(self._course.rpc.request, parcel.request) if parcel.answered else parcel.request)
            if self._source_ended:
                call.finish_sending()
