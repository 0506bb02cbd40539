"""Blocking calls and streams as asyncio sees them. They run on threads, so decoding never stalls the loop."""

import asyncio
import contextlib
import contextvars
import queue
import threading
import weakref
from collections.abc import AsyncIterator, Callable
from typing import Any, Generic, Self, TypeAlias, TypeVar

from ._scope import Scope, current_scope
from ._stream import Answer, Stream
from .errors import CancelledError, InvalidArgumentError
from .messages import StreamInfo

T = TypeVar("T")
Job: TypeAlias = tuple[Callable[[], Any], asyncio.Future[Any]]


class Worker:
    """A thread that does jobs in order. Unlike an executor's threads it never keeps the program from ending."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self.scope = Scope(self._loop)
        self._jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        threading.Thread(target=contextvars.copy_context().run, args=(self._run,), name="fovea", daemon=True).start()

    def submit(self, job: Callable[[], T]) -> asyncio.Future[T]:
        self._jobs.put((job, future := self._loop.create_future()))
        return future

    def retire(self, last_job: Callable[[], object] = lambda: None) -> None:
        """From any thread."""
        self._last_job = last_job
        self._jobs.put(None)

    def _run(self) -> None:
        current_scope.set(self.scope)
        for job, future in iter(self._jobs.get, None):
            try:
                outcome = future.set_result, job()
            except BaseException as error:
                outcome = future.set_exception, error
            with contextlib.suppress(RuntimeError):  # The loop has been closed.
                self._loop.call_soon_threadsafe(_settle, future, *outcome)
            del job, future, outcome
        self._last_job()


def _settle(future: asyncio.Future[Any], setter: Callable[[Any], None], value: object) -> None:
    if not future.done():
        setter(value)
        future.exception()  # Nobody may be left to ask for it, and asyncio would then log it.


async def in_thread(job: Callable[[], T]) -> T:
    """Cancelling this cancels the calls that the job has started."""
    worker = Worker()
    try:
        return await worker.submit(job)
    except asyncio.CancelledError:
        worker.scope.cancel()
        raise
    finally:
        worker.retire()


class _Opener(Generic[Answer]):
    """What the worker knows of an AsyncStream. If it knew the stream itself, that could never be dropped."""

    def __init__(self, open_stream: Callable[[], Stream[Answer]]) -> None:
        self._open = open_stream
        self.stream: Stream[Answer] | None = None

    def get(self) -> Stream[Answer]:
        self.stream = self.stream or self._open()
        return self.stream

    def next(self) -> tuple[Any, Answer] | None:
        return next(self.get().with_inputs(), None)

    def close(self) -> None:
        if self.stream:
            self.stream.close()


class AsyncStream(Generic[Answer]):
    """As Stream, for `async for`. It opens when it is first used, or entered with `async with`."""

    def __init__(self, open_stream: Callable[[], Stream[Answer]]) -> None:
        self._opener = _Opener(open_stream)
        self._worker: Worker | None = None
        self._coming: asyncio.Future[tuple[Any, Answer] | None] | None = None
        self._entered = False
        self._closed = False

    @property
    def info(self) -> StreamInfo:
        if self._opener.stream is None:
            raise InvalidArgumentError("the stream is not open yet; enter it with `async with`")
        return self._opener.stream.info

    @property
    def skipped(self) -> int:
        return self._opener.stream.skipped if self._opener.stream else 0

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Answer:
        if pair := await self._next():
            return pair[1]
        raise StopAsyncIteration

    async def with_inputs(self) -> AsyncIterator[tuple[Any, Answer]]:
        while pair := await self._next():
            yield pair

    async def ask(self, question: Any) -> Answer:
        opener = self._opener
        return await self._submit(lambda: opener.get().ask(question))

    async def close(self) -> None:
        was_closed, self._closed = self._closed, True
        if self._worker and not was_closed:
            self._worker.scope.cancel()
            closing = self._worker.submit(self._opener.close)
            self._worker.retire()
            await closing

    async def __aenter__(self) -> Self:
        try:
            await self._submit(self._opener.get)
        except BaseException:
            self._drop()
            raise
        self._entered = True
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    def _drop(self) -> None:
        self._closed = True
        if self._worker:
            _abandon(self._worker, self._opener)

    def _submit(self, job: Callable[[], T]) -> asyncio.Future[T]:
        if self._closed:
            raise CancelledError("the stream is closed")
        if self._worker is None:
            self._worker = Worker()
            weakref.finalize(self, _abandon, self._worker, self._opener)
        return self._worker.submit(job)

    async def _next(self) -> tuple[Any, Answer] | None:
        if self._closed:
            return None
        coming = self._coming = self._coming or self._submit(self._opener.next)
        try:
            pair = await asyncio.shield(coming)
        except asyncio.CancelledError:
            # Within `async with`, the next wait takes the answer up. Outside, nothing else would close the stream,
            # since a cancelled task holds on to its frames.
            if not self._entered:
                self._drop()
            raise
        except Exception as error:
            self._coming = None
            if self._closed and isinstance(error, CancelledError):  # Another task has closed it.
                return None
            raise
        self._coming = None
        return pair


def _abandon(worker: Worker, opener: _Opener[Any]) -> None:
    worker.scope.cancel()
    worker.retire(opener.close)
