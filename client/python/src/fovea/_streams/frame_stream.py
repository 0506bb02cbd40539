"""The RPCs that take `open` and then frames, and answer each frame."""

import functools
import os
from collections.abc import Callable, Mapping
from typing import Any

from .._api import Message, Rpc, find_rpc, message_class
from .._filling import filled
from .._pictures.encode import Encoded, encode
from .._pictures.frame import Packet, Source
from .._plain import plain
from .._transport.connection import Connection
from ..errors import FoveaError, named
from .pump import Pump
from .replay import Parcel
from .resuming_call import Course, ResumingCall
from .sources import Footage
from .still_batches import PREDICT_IMAGES, StillBatches
from .stream import Stream

# Enough for the models that look back, for the cut detector and for the gaze to settle.
_WARM_UP_FRAMES = 8


class FrameStream:
    """Takes a method's keywords for the source, and then opens the stream."""

    def __init__(
        self,
        source: Source | None,
        streaming: Mapping[str, Any],
        *,
        keeps_inputs: bool = True,
    ) -> None:
        self._has_source = source is not None
        self._keeps_inputs = keeps_inputs
        self._live = bool(streaming.get("live"))
        self._keep_going = bool(streaming.get("keep_going"))
        self._batching: tuple[Message, Callable[[Message], Any]] | None = None
        self.footage = Footage(() if source is None else source, streaming)

    def allow_batches(self, options: Mapping[str, Any], read: Callable[[Message], Any] = plain) -> None:
        """A list of stills may go to PredictImages with these options. `read` makes an answer of its Prediction."""
        if self.footage.listed_stills and not self._live:
            self._batching = filled(PREDICT_IMAGES.request(), options=options), read

    def open(self, connection: Connection, name: str, **fields: object) -> Stream[Any]:
        rpc, footage = find_rpc(name), self.footage
        request = filled(rpc.request(), open={"overload": "latest" if self._live else "lossless", **fields})
        if footage.is_stills and hasattr(request.open, "stills"):
            request.open.stills = True
        course = Course(rpc, request, warm_up=0 if self._live or footage.is_stills else _WARM_UP_FRAMES)
        source = footage.items() if self._has_source else None
        if self._batching:
            options, read = self._batching
            batches = functools.partial(StillBatches, connection, course, options, footage.listed_stills)
            pump = Pump(batches, _Packer(PREDICT_IMAGES, "frames", footage, self._keeps_inputs), source)
        else:
            call, read = functools.partial(ResumingCall, connection, course), plain
            pump = Pump(call, _Packer(rpc, "frame", footage, self._keeps_inputs), source, live=self._live)
        return Stream(pump, _AnswerReader(pump, read, self._keep_going))


class _Packer:
    def __init__(self, rpc: Rpc, field: str, footage: Footage, keeps_inputs: bool) -> None:
        self._blank = rpc.request()
        self._field = field
        self._footage = footage
        self._keeps_inputs = keeps_inputs
        self._count = 0

    def __call__(self, pump: Pump, item: Any) -> list[Parcel]:
        frame = self._footage.frame_of(item, self._count)
        parcel = Parcel(self._count, b"", item if self._keeps_inputs or isinstance(item, str | os.PathLike) else None)
        self._count += 1
        if isinstance(frame.image, Packet):
            parcel.is_packet, parcel.starts_afresh = True, frame.image.key_frame
            parcel.shown = not frame.image.hidden
        elif not pump.admits():
            return []
        try:
            encoded = encode(frame, pump.call.info.long_side, index=parcel.index)
        except (FoveaError, OSError) as error:  # The server answers an empty frame with an error, in its turn.
            parcel.error, encoded = error, Encoded([message_class("Frame")(index=parcel.index).SerializeToString()])
        parcel.request = encoded.within(self._blank, self._field)
        return [parcel]


class _AnswerReader:
    def __init__(self, pump: Pump, read: Callable[[Message], Any], keep_going: bool) -> None:
        self._read = read
        self._pump = pump
        self._keep_going = keep_going
        self._calls = 1
        self._owes_reset = False
        self._shown_packets = 0

    def __call__(self, parcel: Parcel, origin: object, message: Message) -> Any:
        if self._calls != self._pump.call.calls:
            self._calls, self._owes_reset = self._pump.call.calls, True
        if not parcel.shown:
            return None
        answer = self._read(message)
        status = answer.frame
        if parcel.is_packet:  # They went out in the order of decoding.
            status.index, self._shown_packets = self._shown_packets + self._pump.skipped, self._shown_packets + 1
        if status.error:
            status.error = named(parcel.error or status.error, origin, status.index)
            if not self._keep_going:
                raise status.error
        elif self._owes_reset:
            status.reset, self._owes_reset = status.reset or "resumed", False
        return answer
