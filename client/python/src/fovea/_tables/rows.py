"""Long lists, kept as the server sent them."""

import bisect
import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar, overload

from .._api import Message, message_class
from .._from_proto import from_proto

Row = TypeVar("Row")
_MAX_ROWS_SHOWN = 20


class Rows(Sequence[Row]):
    """A list that cannot be changed. A row is made only when it is asked for."""

    def __init__(self, pages: Iterable[tuple[bytes, int]], reply: str, path: str) -> None:
        """Each page is a serialised `reply`, and how many rows it has in the field at `path`."""
        self._pages = list(pages)
        self._reply = reply
        self._path = path
        self._starts = [0, *itertools.accumulate(count for _, count in self._pages)]
        self._parsed: tuple[int, Message] = (-1, None)  # Parsed, a page takes three times the memory.

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[Row]:
        return map(from_proto, self._messages())

    @overload
    def __getitem__(self, row: int) -> Row: ...
    @overload
    def __getitem__(self, row: slice) -> list[Row]: ...
    def __getitem__(self, row: int | slice) -> Row | list[Row]:
        place = range(len(self))[row]
        if isinstance(place, range):
            return [self[each] for each in place]
        page = bisect.bisect_right(self._starts, place) - 1
        made: Row = from_proto(self._page(page)[place - self._starts[page]])
        return made

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rows | list) and len(self) == len(other) and list(self) == list(other)

    def __repr__(self) -> str:
        if len(self) <= _MAX_ROWS_SHOWN:
            return repr(list(self))
        return f"<fovea.{type(self).__name__} of {len(self)} rows>"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_parsed": (-1, None)}

    def _messages(self) -> Iterator[Message]:
        return itertools.chain.from_iterable(map(self._page, range(len(self._pages))))

    def _page(self, number: int) -> Message:
        if (parsed := self._parsed)[0] != number:
            reply = message_class(self._reply).FromString(self._pages[number][0])
            parsed = self._parsed = number, functools.reduce(getattr, self._path.split("."), reply)
        return parsed[1]
