"""What a stream needs in order to go on with another call. docs/replicas.md gives the rules."""

import collections
from dataclasses import dataclass
from typing import Any

_MAX_ANSWERED_BYTES = 64 << 20
_MAX_ANSWERED_REQUESTS = 4096
# A planned crop leaves hundreds of frames unanswered. Past both limits a request is sent, but not kept.
_ALWAYS_KEPT_REQUESTS = 64
_MAX_WAITING_BYTES = 1 << 30


@dataclass(slots=True)
class PendingRequest:
    """One request, which gets one answer."""

    index: int
    request: bytes
    origin: object = None  # What the caller gave.
    error: Exception | None = None  # It could not be encoded. The request only holds its place among the answers.
    weight: int = 1  # Frames or samples.
    is_packet: bool = False
    decodes_alone: bool = True  # It can be decoded without those before it.
    shown: bool = True  # An edit list may hide packets that later ones need.
    answered: bool = False
    thumbnail: bytes | None = None  # The request with a smaller picture, to keep in its place once it has been sent.
    kept: bool = True


class ReplayLog:
    """The requests that are unanswered, a warm-up before them, and for packets all since a key frame."""

    def __init__(self, warm_up: int) -> None:
        self._warm_up = warm_up
        self._waiting: collections.deque[PendingRequest] = collections.deque()  # From the oldest unanswered one on.
        self._answered: collections.deque[PendingRequest] = collections.deque()
        self._waiting_bytes = self._answered_bytes = 0
        self.unanswered: dict[int, PendingRequest] = {}

    def add(self, pending: PendingRequest) -> None:
        """Takes a request that has just been sent."""
        pending.request = pending.thumbnail or pending.request
        too_many_bytes = self._waiting_bytes + len(pending.request) > _MAX_WAITING_BYTES
        if too_many_bytes and len(self.unanswered) >= _ALWAYS_KEPT_REQUESTS:
            pending.request, pending.thumbnail, pending.kept = b"", None, False
        self._waiting_bytes += len(pending.request)
        self.unanswered[pending.index] = pending
        self._waiting.append(pending)

    def answer(self, index: int) -> PendingRequest | None:
        """None if it has been answered before."""
        if pending := self.unanswered.pop(index, None):
            pending.answered = True
        while self._waiting and self._waiting[0].answered:
            self._answered.append(self._waiting.popleft())
            self._waiting_bytes -= len(self._answered[-1].request)
            self._answered_bytes += len(self._answered[-1].request)
            self._trim()
        return pending

    def requests(self) -> list[PendingRequest]:
        return [*self._answered, *self._waiting]

    def _trim(self) -> None:
        needed, weight = 0, 0
        for pending in reversed(self._answered):
            needed, weight = needed + 1, weight + pending.weight
            if weight >= self._warm_up and pending.decodes_alone:
                break
            if weight > self._warm_up and pending.is_packet:  # The key frame is the oldest that is kept.
                needed = len(self._answered)
                break
        while len(self._answered) > min(needed, _MAX_ANSWERED_REQUESTS) or self._answered_bytes > _MAX_ANSWERED_BYTES:
            self._answered_bytes -= len(self._answered.popleft().request)


def as_warm_up(request_class: Any, request: bytes) -> bytes:
    """Without the head's state, or the new server would command moves that nobody makes, and wait for them."""
    message = request_class.FromString(request)
    if not message.frame.HasField("head"):
        return request
    message.frame.ClearField("head")
    return bytes(message.SerializeToString())
