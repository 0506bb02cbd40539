"""Cancelling, from another thread, whatever a piece of blocking code has under way."""

import asyncio
import threading
import weakref
from contextvars import ContextVar
from typing import Protocol

from .errors import CancelledError


class Cancellable(Protocol):
    def cancel(self) -> object: ...


class Scope:
    def __init__(self, loop: asyncio.AbstractEventLoop | None = None) -> None:
        self.loop = loop
        """Where asynchronous sources run, under an AsyncClient."""
        self._cancelled = threading.Event()
        self._lock = threading.RLock()  # The garbage collector may cancel while this thread adds.
        self._members: weakref.WeakSet[Cancellable] = weakref.WeakSet()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def add(self, member: Cancellable) -> None:
        with self._lock:
            self._members.add(member)
        if self.cancelled:
            member.cancel()

    def cancel(self) -> None:
        self._cancelled.set()
        with self._lock:
            members = list(self._members)
        for member in members:
            member.cancel()

    def check(self) -> None:
        if self.cancelled:
            raise CancelledError("the call was cancelled")

    def sleep(self, seconds: float) -> None:
        self._cancelled.wait(seconds)
        self.check()


current_scope: ContextVar[Scope | None] = ContextVar("fovea_scope", default=None)


def new_scope() -> Scope:
    """One that is cancelled along with the current one, if there is any."""
    parent = current_scope.get()
    scope = Scope(parent.loop if parent else None)
    if parent:
        parent.add(scope)
    return scope
