"""What a stream needs in order to go on with another server. docs/replicas.md gives the rules."""

import collections
from dataclasses import dataclass
from typing import Any

from .._api import Message

_MOST_SETTLED_BYTES = 64 << 20
_MOST_SETTLED_REQUESTS = 4096
_MODEL_FIELDS = {"SaliencyModel.name", "PointSearch.name", "FaceOptions.model", "ForecastOptions.model"}
_MODEL_FIELDS |= {"DecisionOptions.motor_map"}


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
    notes: bytes = b""  # A request with what a planner has found in the frame. It is merged into `request`.


class ReplayLog:
    """The requests that are unanswered, a warm-up before them, and for packets all since a key frame."""

    def __init__(self, warm_up: int | None) -> None:
        self._warm_up = warm_up  # None if nothing will be sent again.
        self._waiting: collections.deque[Parcel] = collections.deque()  # From the oldest unanswered one on.
        self._settled: collections.deque[Parcel] = collections.deque()
        self._settled_bytes = 0
        self.unanswered: dict[int, Parcel] = {}

    def add(self, parcel: Parcel) -> None:
        self.unanswered[parcel.index] = parcel
        self._waiting.append(parcel)

    def note(self, index: int, notes: bytes) -> None:
        """Notes stand in for a frame's pixels, unless those are the warm-up for the next frame without any."""
        if (parcel := self.unanswered.get(index)) and not parcel.is_packet:  # A decoder needs every packet.
            parcel.notes = notes
            if (older := self.unanswered.get(index - (self._warm_up or 0))) and older.notes:
                older.request = b""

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
        for parcel in reversed(self._settled) if self._warm_up is not None else ():
            needed, weight = needed + 1, weight + parcel.weight
            if weight >= (self._warm_up or 0) and parcel.starts_afresh:
                break
            if weight > (self._warm_up or 0) and parcel.is_packet:  # The key frame is the oldest that is kept.
                needed = len(self._settled)
                break
        while len(self._settled) > min(needed, _MOST_SETTLED_REQUESTS) or self._settled_bytes > _MOST_SETTLED_BYTES:
            self._settled_bytes -= len(self._settled.popleft().request)


def pin_models(request: Message, unclaimed: list[str]) -> None:
    """Makes an opening request name the very versions that the server reported, which it takes out of the list."""
    for field, value in request.ListFields():
        if field.full_name.removeprefix("fovea.v1.") in _MODEL_FIELDS:
            if pinned := next((model for model in unclaimed if model.split("@")[0] == value.split("@")[0]), None):
                setattr(request, field.name, pinned)
                unclaimed.remove(pinned)
        elif field.message_type:
            for part in [value] if hasattr(value, "ListFields") else value:
                pin_models(part, unclaimed)


def as_warm_up(request_class: Any, request: bytes) -> bytes:
    """Without the head's state, or the new server would command moves that nobody makes, and wait for them."""
    message = request_class.FromString(request)
    if not message.frame.HasField("head"):
        return request
    message.frame.ClearField("head")
    return bytes(message.SerializeToString())


def hand_over_crop(answer: Message, opening: Message) -> None:
    if answer.DESCRIPTOR.name == "FrameCrop":
        handover, window = opening.crop.handover, answer.window
    elif answer.DESCRIPTOR.name == "Prediction" and answer.HasField("crop"):
        handover, window = opening.options.crop.handover, answer.crop
    else:
        return
    handover.time_seconds = answer.frame.time_seconds
    handover.window.CopyFrom(window)


class TrackIds:
    """Keeps the ids of faces and balls apart across the calls of one stream, each of which counts from the start.

    It also sees that a move which one call has commanded does not come again from the next.
    """

    def __init__(self) -> None:
        self._offset = 0
        self._next_free = 0
        self._last_move = 0
        self._last_move_of_earlier_calls = 0

    def start_new_call(self) -> None:
        self._offset, self._last_move_of_earlier_calls = self._next_free, self._last_move

    def renumber(self, answer: Any) -> None:
        places = [(face, "id") for face in getattr(answer, "faces", ())]
        places += [(ball, "track") for ball in getattr(answer, "balls", ())]
        if decision := getattr(answer, "decision", None):
            places += [(decision, name) for name in ("face", "ball") if getattr(decision, name) is not None]
            if (saccade := decision.saccade) and saccade.move:
                self._last_move = max(self._last_move, saccade.move.number)
                if 0 < saccade.move.number <= self._last_move_of_earlier_calls:
                    saccade.move, saccade.hold = None, "unsettled"
        for owner, name in places:
            setattr(owner, name, getattr(owner, name) + self._offset)
            self._next_free = max(self._next_free, getattr(owner, name) + 1)
