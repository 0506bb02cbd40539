"""What belongs to this process. A forked child has copies of its parent's calls, but none of their threads."""

import os
import queue
import threading
import weakref
from collections.abc import Callable
from typing import Any, TypeAlias

_IDLE_SECONDS = 0.5
_Inbox: TypeAlias = queue.SimpleQueue[Callable[[], object]]
_idle: list[_Inbox] = []
if hasattr(os, "register_at_fork"):  # Windows does not fork.
    os.register_at_fork(after_in_child=_idle.clear)


def finalizer(owner: object, finish: Callable[..., object], *arguments: object) -> "weakref.finalize[Any, Any]":
    """Calls `finish` once: when called, when `owner` is forgotten, or when the program ends. Never in a child."""
    process = os.getpid()
    return weakref.finalize(owner, lambda: os.getpid() == process and finish(*arguments))


def start_thread(work: Callable[[], object]) -> None:
    """Takes one that has just finished, if any. Unlike an executor's threads, none keeps the program from ending."""
    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = queue.SimpleQueue()
        threading.Thread(target=_serve, args=(inbox,), name="fovea", daemon=True).start()
    inbox.put(work)


def _serve(inbox: _Inbox) -> None:
    while True:
        try:
            work = inbox.get(timeout=_IDLE_SECONDS)
        except queue.Empty:
            try:
                return _idle.remove(inbox)
            except ValueError:  # It has been taken, and its work is on the way.
                continue
        work()
        del work
        _idle.append(inbox)
