"""A blocking stream as asyncio sees it."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable
from typing import Any, Generic, Self, TypeVar

from .._process import finalizer
from .._streams.stream import Answer, Stream
from ..errors import CancelledError, InvalidArgumentError
from ..messages import StreamInfo
from .worker import Worker

T = TypeVar("T")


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
        self._abandoned: deque[asyncio.Future[tuple[Any, Answer] | None]] = deque()  # Their waits were cancelled.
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
            finalizer(self, _abandon, self._worker, self._opener)
        return self._worker.submit(job)

    async def _next(self) -> tuple[Any, Answer] | None:
        if self._closed:
            return None
        coming = self._abandoned.popleft() if self._abandoned else self._submit(self._opener.next)
        try:
            return await (asyncio.shield(coming) if self._entered else coming)
        except asyncio.CancelledError:
            if self._entered:  # The next wait takes the answer up.
                self._abandoned.append(coming)
            else:  # Nothing else would close the stream, since a cancelled task holds on to its frames.
                self._drop()
            raise
        except CancelledError:
            if self._closed:  # Another task has closed it.
                return None
            raise


def _abandon(worker: Worker, opener: _Opener[Any]) -> None:
    worker.scope.cancel()
    worker.retire(opener.close)
