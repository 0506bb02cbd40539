"""The stream that users hold."""

import threading
from collections.abc import Callable, Iterator
from typing import Any, Generic, Self, TypeAlias, TypeVar

from .._api import Message
from .._process import finalizer
from ..errors import CancelledError, FoveaError, InvalidArgumentError
from ..messages import StreamInfo
from .pump import Pump
from .replay import PendingRequest

Answer = TypeVar("Answer")
Reader: TypeAlias = Callable[[PendingRequest, object, Message], Answer | None]  # None for an answer that is not shown.


class Stream(Generic[Answer]):
    """The answers to a source, in order. Closing it, or dropping it as leaving a `for` loop does, cancels it.

    The source is read on a thread of its own, a few frames ahead. Threads that share a stream take turns.
    """

    def __init__(self, pump: Pump, read: Reader[Answer]) -> None:
        self._pump = pump
        self._read = read
        self._turn = threading.Lock()
        self._close = finalizer(self, pump.close)

    @property
    def info(self) -> StreamInfo:
        """Among other things, the versions of the models that answer."""
        return self._pump.call.info

    @property
    def skipped(self) -> int:
        """How many frames of a live source were skipped so far. They get no answer."""
        return self._pump.skipped

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Answer:
        if pair := self._next_of_source():
            return pair[1]
        raise StopIteration

    def with_inputs(self) -> Iterator[tuple[Any, Answer]]:
        """Pairs each answer with what the source gave. For a video file, that is a fovea.Frame with a PyAV frame."""
        return iter(self._next_of_source, None)

    def ask(self, question: Any) -> Answer:
        """On a stream that was opened without a source: sends one picture, and waits for its answer.

        A bad picture raises its error, and the stream goes on.
        """
        if self._pump.has_source:
            raise InvalidArgumentError("this stream has a source; iterate over it, or open one without")
        with self._turn:
            try:
                if self._close.alive:
                    self._pump.put(question)
                pair = self._next()
            except (FoveaError, OSError):
                raise
            except BaseException:  # After KeyboardInterrupt, the next ask() might get this one's answer.
                self.close()
                raise
        if pair is None:
            raise CancelledError("the stream is closed; open another")
        return pair[1]

    def close(self) -> None:
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> str:
        raise TypeError("a stream cannot be pickled, but its answers can; give list(stream)")

    def _next_of_source(self) -> tuple[Any, Answer] | None:
        if not self._pump.has_source:
            raise InvalidArgumentError("this stream has no source to iterate over; give one, or use ask()")
        try:
            with self._turn:
                return self._next()
        except BaseException:
            self.close()
            raise

    def _next(self) -> tuple[Any, Answer] | None:
        while received := self._receive():
            pending, message = received
            origin, pending.origin = pending.origin, None  # The request stays in the replay log for a while.
            if (answer := self._read(pending, origin, message)) is not None:
                return origin, answer
        self.close()
        return None

    def _receive(self) -> tuple[PendingRequest, Message] | None:
        try:
            return self._pump.receive() if self._close.alive else None
        except BaseException as error:
            if isinstance(error, CancelledError) and not self._close.alive:  # Another thread has closed it.
                return None
            self.close()
            raise
