"""The RPCs that take `open` and then frames, and answer each frame."""

import functools
import os
from collections.abc import Callable, Mapping
from typing import Any

from .._api import Message, Rpc, find_rpc, message_class
from .._from_proto import from_proto
from .._pictures.encode import Encoded, encode
from .._pictures.frame import Packet, Source
from .._scope import Scope
from .._to_proto import with_fields
from .._transport.connection import Connection
from ..errors import FoveaError, with_frame_name
from .pump import Pump
from .replay import PendingRequest
from .resuming_call import ResumingCall, StreamSpec
from .sources import FrameSource
from .still_batches import PREDICT_IMAGES, StillBatches
from .stream import Stream

# Enough for the models that look back, for the cut detector and for the gaze to settle.
_WARM_UP_FRAMES = 8
# A planned crop leaves hundreds of frames unanswered, so it keeps each at the least size that gives the same maps.
# If one is sent again, its faces are found at that size too.
_THUMBNAIL_SIDE = 352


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
        self.frame_source = FrameSource(() if source is None else source, streaming)

    def allow_batches(self, options: Mapping[str, Any], read: Callable[[Message], Any] = from_proto) -> None:
        """A list of stills may go to PredictImages with these options. `read` makes an answer of its Prediction."""
        if self.frame_source.listed_stills and not self._live:
            self._batching = with_fields(PREDICT_IMAGES.request(), options=options), read

    def open(self, connection: Connection, name: str, **fields: object) -> Stream[Any]:
        rpc, frame_source = find_rpc(name), self.frame_source
        request = with_fields(rpc.request(), open={"overload": "latest" if self._live else "lossless", **fields})
        if frame_source.is_stills and hasattr(request.open, "stills"):
            request.open.stills = True
        spec = StreamSpec(rpc, request, warm_up=0 if self._live or frame_source.is_stills else _WARM_UP_FRAMES)
        source = frame_source.items() if self._has_source else None
        if self._batching:
            options, read = self._batching
            batches = functools.partial(StillBatches, connection, spec, options, frame_source.listed_stills)
            pump = Pump(batches, _Packer(PREDICT_IMAGES, "frames", frame_source, self._keeps_inputs), source)
        else:
            call, read = functools.partial(self._open_call, connection, spec), from_proto
            pump = Pump(call, _Packer(rpc, "frame", frame_source, self._keeps_inputs), source, live=self._live)
        return Stream(pump, _AnswerReader(pump, read, self._keep_going))

    def _open_call(self, connection: Connection, spec: StreamSpec, scope: Scope) -> ResumingCall:
        call = ResumingCall(connection, spec, scope)
        self.frame_source.sounds.span_seconds = call.info.sound_seconds
        return call


class _Packer:
    def __init__(self, rpc: Rpc, field: str, frame_source: FrameSource, keeps_inputs: bool) -> None:
        self._blank = rpc.request()
        self._field = field
        self._frame_source = frame_source
        self._keeps_inputs = keeps_inputs
        self._thumbnail_side = _THUMBNAIL_SIDE if rpc is find_rpc("GazeService/PlanCrop") else 0
        self._count = 0

    def __call__(self, pump: Pump, item: Any) -> list[PendingRequest]:
        frame = self._frame_source.frame_of(item, self._count)
        pending = PendingRequest(
            self._count, b"", item if self._keeps_inputs or isinstance(item, str | os.PathLike) else None
        )
        self._count += 1
        if isinstance(frame.image, Packet):
            pending.is_packet, pending.decodes_alone = True, frame.image.key_frame
            pending.shown = not frame.image.hidden
        elif not pump.admits():
            self._frame_source.sounds.hold_back(frame)
            return []
        try:
            thumbnail_side = 0 if self._frame_source.is_stills else self._thumbnail_side
            encoded = encode(frame, pump.call.info.long_side, index=pending.index, thumbnail_side=thumbnail_side)
            if sound := self._frame_source.sounds.field_for(frame):
                encoded = encoded.with_field(sound)
        except (FoveaError, OSError) as error:  # The server answers an empty frame with an error, in its turn.
            pending.error, encoded = error, Encoded([message_class("Frame")(index=pending.index).SerializeToString()])
        pending.request = encoded.within(self._blank, self._field)
        if encoded.thumbnail:
            pending.thumbnail = encoded.thumbnail.within(self._blank, self._field)
        return [pending]


class _AnswerReader:
    def __init__(self, pump: Pump, read: Callable[[Message], Any], keep_going: bool) -> None:
        self._read = read
        self._pump = pump
        self._keep_going = keep_going
        self._calls = 1
        self._reset_pending = False
        self._shown_packets = 0

    def __call__(self, pending: PendingRequest, origin: object, message: Message) -> Any:
        if self._calls != self._pump.call.calls:
            self._calls, self._reset_pending = self._pump.call.calls, True
        if not pending.shown:
            return None
        answer = self._read(message)
        status = answer.frame
        if pending.is_packet:  # They went out in the order of decoding.
            status.index, self._shown_packets = self._shown_packets + self._pump.skipped, self._shown_packets + 1
        if status.error:
            status.error = with_frame_name(pending.error or status.error, origin, status.index)
            if not self._keep_going:
                raise status.error
        elif self._reset_pending:
            status.reset, self._reset_pending = status.reset or "resumed", False
        return answer
