"""The stream that users hold."""

import queue
import weakref
from collections.abc import Callable, Iterator
from typing import Any, Generic, Self, TypeAlias, TypeVar

from ._api import Message
from ._pump import Pump
from ._replay import Parcel
from .errors import CancelledError, InvalidArgumentError
from .messages import StreamInfo

Answer = TypeVar("Answer")
Reader: TypeAlias = Callable[[Parcel, object, Message], Answer | None]  # None for an answer that is not shown.
_END = object()


class Questions:
    """The source of a stream that was opened without one."""

    def __init__(self) -> None:
        self._queue: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.put = self._queue.put

    def __iter__(self) -> Iterator[Any]:
        while (question := self._queue.get()) is not _END:
            yield question


class Stream(Generic[Answer]):
    """The answers to a source, in order. Closing it, or dropping it as leaving a `for` loop does, cancels it.

    The source is read on a thread of its own, a few frames ahead. One thread at a time may read the answers.
    """

    def __init__(self, pump: Pump, read: Reader[Answer], source: object) -> None:
        self._pump = pump
        self._read = read
        self._questions = source if isinstance(source, Questions) else None
        self._close = weakref.finalize(self, _close, pump, self._questions)

    @property
    def info(self) -> StreamInfo:
        """Among other things, the versions of the models that answer."""
        return self._pump.info

    @property
    def skipped(self) -> int:
        """How many frames of a live source were passed over so far. They get no answer."""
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
        if self._questions is None:
            raise InvalidArgumentError("this stream has a source; iterate over it, or open one without")
        self._questions.put(question)
        if pair := self._next():
            return pair[1]
        raise CancelledError("the stream is closed")

    def close(self) -> None:
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _next_of_source(self) -> tuple[Any, Answer] | None:
        if self._questions:
            raise InvalidArgumentError("this stream has no source to iterate over; give one, or use ask()")
        try:
            return self._next()
        except BaseException:
            self.close()
            raise

    def _next(self) -> tuple[Any, Answer] | None:
        while received := self._receive():
            parcel, message = received
            origin, parcel.origin = parcel.origin, None  # The parcel is kept for a while yet.
            if (answer := self._read(parcel, origin, message)) is not None:
                return origin, answer
        self.close()
        return None

    def _receive(self) -> tuple[Parcel, Message] | None:
        try:
            return self._pump.receive() if self._close.alive else None
        except BaseException as error:
            if isinstance(error, CancelledError) and not self._close.alive:  # Another thread has closed it.
                return None
            self.close()
            raise


def _close(pump: Pump, questions: Questions | None) -> None:
    pump.cancel()
    if questions:
        questions.put(_END)
    pump.close()
