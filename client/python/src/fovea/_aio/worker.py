"""Blocking code as asyncio sees it. It runs on threads, so decoding never stalls the loop."""

import asyncio
import contextlib
import contextvars
import functools
import queue
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

from .._process import start_thread
from .._scope import Scope, current_scope

T = TypeVar("T")
Job: TypeAlias = tuple[Callable[[], Any], asyncio.Future[Any]]


class Worker:
    """A thread that does jobs in order."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self.scope = Scope(self._loop)
        self._jobs: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        start_thread(functools.partial(contextvars.copy_context().run, self._run))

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
            except StopIteration as error:  # A future refuses it, and would never be done.
                outcome = future.set_exception, RuntimeError(f"a callback raised {error!r}")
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
    result = worker.submit(job)
    worker.retire()
    try:
        return await result
    except asyncio.CancelledError:
        worker.scope.cancel()
        raise
