"""Python that runs once between two frames finds the processor's caches cold, and takes about four times as long."""

import itertools
from collections.abc import Iterator
from typing import TypeVar

T = TypeVar("T")
BURST = 8


def in_bursts(items: Iterator[T], size: int) -> Iterator[T]:
    """Takes `size` items before it gives the first of them, so `items` must not wait for its reader.

    What it raises comes after the items before that.
    """
    while True:
        burst: list[T] = []
        try:
            burst.extend(itertools.islice(items, size))
        except Exception:
            yield from burst
            raise
        if not burst:
            return
        yield from burst
