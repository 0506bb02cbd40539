"""Keeps a stream supplied: one thread sends what the source gives, while the caller's reads the answers."""

import contextlib
import contextvars
import queue
import threading
from collections.abc import Callable, Generator, Iterable
from typing import Any, TypeAlias

from .._api import Message
from .._scope import Scope, current_scope, new_scope
from ..errors import CancelledError, InvalidArgumentError
from .replay import PendingRequest
from .resuming_call import ResumingCall
from .still_batches import StillBatches

_MAX_HELD_PACKETS = 32  # What the server's decoder may hold back to reorder.
_SOURCE_GRACE_SECONDS = 1
_ANSWERS_TO_WIDEN = 30

Pack: TypeAlias = Callable[["Pump", Any], Iterable[PendingRequest]]
"""The requests for one item of a source, or for one call of ask()."""


class LiveWindow:
    """How many frames a live source keeps unanswered. It narrows when frames wait, which only makes answers late."""

    def __init__(self, offered: int) -> None:
        self._offered = self.size = offered
        self._answers_since_narrowing = 0

    def narrow(self) -> None:
        self.size = max(1, self.size - 1)
        self._answers_since_narrowing = 0

    def answered(self) -> None:
        self._answers_since_narrowing += 1
        if self._answers_since_narrowing % _ANSWERS_TO_WIDEN == 0:
            self.size = min(self._offered, self.size + 1)


class Pump:
    def __init__(
        self,
        open_call: Callable[[Scope], ResumingCall | StillBatches],
        pack: Pack,
        source: Generator[Any, None, None] | None,
        *,
        live: bool = False,
    ) -> None:
        """Without a source there is no thread, and the caller sends each picture with ask()."""
        self._live = live
        self._scope = new_scope()
        self.call = open_call(self._scope)
        self.has_source = source is not None
        self._dropped = 0  # Here, by the sender.
        self._skipped = 0  # By the server.
        self._window = LiveWindow(self.call.info.window)
        self._receiving = False
        self._source_error: BaseException | None = None
        self._wake_at = -1  # The sender sleeps until no more than so many are under way.
        self._wakeup: queue.SimpleQueue[None] = queue.SimpleQueue()  # Unlike a lock, it is safe in a finalizer.
        self._scope.add(self)
        if source is None:
            self._pack = pack
        else:  # Only the thread holds the source, so a generator's `finally` runs as soon as the stream ends.
            work = (self._send_all, pack, source)
            self._sender = threading.Thread(target=contextvars.copy_context().run, args=work, name="fovea", daemon=True)
            self._sender.start()

    @property
    def skipped(self) -> int:
        return self._dropped + self._skipped

    def admits(self) -> bool:
        """Whether the frame that the source has just given is worth encoding."""
        if not self._live or self.call.in_flight < self._window.size:
            return True
        if not self._receiving:  # It is the caller who is slow, and answers would grow old waiting for it.
            self._window.narrow()
        self._dropped += 1
        return False

    def put(self, question: object) -> None:
        for pending in self._pack(self, question):
            if pending.is_packet:
                raise InvalidArgumentError("a packet's answer may need later packets; give read_packets() as a source")
            self.call.send(pending)

    def receive(self) -> tuple[PendingRequest, Message] | None:
        """The next new answer. After the last one it raises what the source raised, if anything."""
        self._receiving = True
        try:
            while reply := self.call.receive():
                if self.call.in_flight <= self._wake_at:
                    self._wake_at = -1
                    self._wakeup.put(None)
                pending, answer = reply
                if pending and pending.shown and self._live and answer.frame.skipped:
                    self._skipped += 1
                    self._window.narrow()
                elif pending:
                    self._window.answered()
                    return pending, answer
        finally:
            self._receiving = False
        if self._source_error:
            raise self._source_error
        return None

    def cancel(self) -> None:
        """From any thread, and without waiting."""
        if not self._scope.cancelled:
            self._scope.cancel()
        self._wakeup.put(None)

    def close(self) -> None:
        """Also waits a moment for the source's present step, so that the caller can safely release a camera next."""
        self.cancel()
        if self.has_source and threading.current_thread() is not self._sender:
            self._sender.join(_SOURCE_GRACE_SECONDS)

    def _send_all(self, pack: Pack, source: Generator[Any, None, None]) -> None:
        current_scope.set(self._scope)
        try:
            for item in source:
                for pending in pack(self, item):
                    self.call.send(pending)
                    if pending.is_packet:  # These are never dropped here, since later ones need them.
                        self._await_room(self.call.info.window + _MAX_HELD_PACKETS)
                    elif not self._live:
                        self._await_room(self.call.info.window)
                    if self._scope.cancelled:
                        break
                if self._scope.cancelled:
                    break
            source.close()
        except BaseException as error:
            self._source_error = error
        if not self._scope.cancelled:  # Or the server might take the call for finished.
            with contextlib.suppress(CancelledError):  # The client has been closed, as the reader will find.
                self.call.finish_sending()

    def _await_room(self, most: int) -> None:
        """Once it is full, for half a window. Frames that go in a burst cost fewer wake-ups, and find caches warm."""
        if self.call.in_flight >= most:
            enough = most - max(1, self.call.info.window // 2)
            while not self._scope.cancelled:
                self._wake_at = enough
                if self.call.in_flight <= enough:
                    break
                self._wakeup.get()
