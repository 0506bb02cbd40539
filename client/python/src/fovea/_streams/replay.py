"""What a stream needs in order to go on with another call. docs/replicas.md gives the rules."""

import collections
from dataclasses import dataclass
from typing import Any

_MOST_SETTLED_BYTES = 64 << 20
_MOST_SETTLED_REQUESTS = 4096


@dataclass(slots=True)
class Parcel:
    """One request, which gets one answer."""

    index: int
    request: bytes
    origin: object = None  # What the caller gave.
    error: Exception | None = None  # It could not be encoded. The request only holds its place among the answers.
    weight: int = 1  # Frames or samples.
    is_packet: bool = False
    starts_afresh: bool = True  # It can be decoded without those before it.
    shown: bool = True  # An edit list may hide packets that later ones need.
    answered: bool = False


class ReplayLog:
    """The requests that are unanswered, a warm-up before them, and for packets all since a key frame."""

    def __init__(self, warm_up: int) -> None:
        self._warm_up = warm_up
        self._waiting: collections.deque[Parcel] = collections.deque()  # From the oldest unanswered one on.
        self._settled: collections.deque[Parcel] = collections.deque()
        self._settled_bytes = 0
        self.unanswered: dict[int, Parcel] = {}

    def add(self, parcel: Parcel) -> None:
        self.unanswered[parcel.index] = parcel
        self._waiting.append(parcel)

    def answer(self, index: int) -> Parcel | None:
        """None if it has been answered before."""
        if parcel := self.unanswered.pop(index, None):
            parcel.answered = True
        while self._waiting and self._waiting[0].answered:
            self._settled.append(self._waiting.popleft())
            self._settled_bytes += len(self._settled[-1].request)
            self._trim()
        return parcel

    def parcels(self) -> list[Parcel]:
        return [*self._settled, *self._waiting]

    def _trim(self) -> None:
        needed, weight = 0, 0
        for parcel in reversed(self._settled):
            needed, weight = needed + 1, weight + parcel.weight
            if weight >= self._warm_up and parcel.starts_afresh:
                break
            if weight > self._warm_up and parcel.is_packet:  # The key frame is the oldest that is kept.
                needed = len(self._settled)
                break
        while len(self._settled) > min(needed, _MOST_SETTLED_REQUESTS) or self._settled_bytes > _MOST_SETTLED_BYTES:
            self._settled_bytes -= len(self._settled.popleft().request)


def as_warm_up(request_class: Any, request: bytes) -> bytes:
    """Without the head's state, or the new server would command moves that nobody makes, and wait for them."""
    message = request_class.FromString(request)
    if not message.frame.HasField("head"):
        return request
    message.frame.ClearField("head")
    return bytes(message.SerializeToString())
