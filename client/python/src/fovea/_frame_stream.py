"""The RPCs that take `open` and then frames, and answer each frame."""

import os
from collections.abc import Generator, Mapping
from typing import Any

from ._api import Message, Rpc, find_rpc
from ._connection import Connection
from ._encode import with_frame
from ._frame import Packet, Source
from ._plain import filled, plain
from ._pump import Course, Pump
from ._replay import Parcel, TrackIds
from ._sources import Footage, Streaming
from ._stream import Questions, Stream
from .errors import FoveaError

# Enough for the models that look back, for the cut detector and for the gaze to settle.
_WARM_UP_FRAMES = 8


def named(error: Exception, what: object, index: int) -> Exception:
    """Says in a frame's error which frame it was."""
    is_path = isinstance(what, str | os.PathLike)
    if not isinstance(error, FoveaError) or (is_path and str(what) in str(error)):
        return error
    return type(error)(f"{what if is_path else f'frame {index}'}: {error}")


class FrameStream:
    """Splits a method's keywords into those of the source and the rest, and then opens the stream."""

    def __init__(
        self,
        source: Source | None,
        keywords: Mapping[str, Any],
        *,
        needs_true_times: bool = False,
        keeps_inputs: bool = True,
    ) -> None:
        self._keeps_inputs = keeps_inputs
        streaming: Any = {name: value for name, value in keywords.items() if name in Streaming.__annotations__}
        self.options = {name: value for name, value in keywords.items() if name not in streaming}
        self._live = bool(streaming.get("live"))
        self._keep_going = bool(streaming.get("keep_going"))
        self._source = Questions() if source is None else source
        self.footage = Footage(self._source, streaming, needs_true_times=needs_true_times)

    def open(self, connection: Connection, name: str, **fields: object) -> Stream[Any]:
        if self.options:
            raise TypeError(f"there is no option {next(iter(self.options))!r}")
        rpc = find_rpc(name)
        request = filled(rpc.request(), open={"overload": "latest" if self._live else "lossless", **fields})
        warm_up = 0 if self._live or self.footage.is_stills else _WARM_UP_FRAMES
        course = Course(rpc, request, warm_up, self._live, hands_over=not self.footage.is_stills)
        pump = Pump(connection, course, lambda pump: _parcels(rpc, self.footage, pump, self._keeps_inputs))
        return Stream(pump, _AnswerReader(pump, self._keep_going), self._source)


def _parcels(rpc: Rpc, footage: Footage, pump: Pump, keeps_inputs: bool) -> Generator[Parcel, None, None]:
    for index, (origin, frame) in enumerate(footage):
        parcel = Parcel(index, b"", origin if keeps_inputs or isinstance(origin, str | os.PathLike) else None)
        if isinstance(frame.image, Packet):
            parcel.is_packet, parcel.starts_afresh = True, frame.image.key_frame
            parcel.shown = (frame.time_seconds or 0) >= 0
        elif pump.cancelled:
            return
        elif not pump.admits():
            continue
        try:
            parcel.request = with_frame(rpc.request(frame={"index": index}), "frame", frame, pump.info.long_side)
        except (FoveaError, OSError) as error:
            # The server answers an empty frame with an error, in its turn.
            parcel.error, parcel.request = error, rpc.request(frame={"index": index}).SerializeToString()
        yield parcel


class _AnswerReader:
    def __init__(self, pump: Pump, keep_going: bool) -> None:
        self._pump = pump
        self._keep_going = keep_going
        self._tracks = TrackIds()
        self._calls = 1
        self._owes_reset = False
        self._shown_packets = 0

    def __call__(self, parcel: Parcel, origin: object, message: Message) -> Any:
        if self._calls != self._pump.calls:
            self._calls, self._owes_reset = self._pump.calls, True
            self._tracks.start_new_call()
        if not parcel.shown:
            return None
        answer = plain(message)
        status = answer.frame
        if parcel.is_packet:  # They went out in the order of decoding.
            status.index, self._shown_packets = self._shown_packets + self._pump.skipped, self._shown_packets + 1
        if status.error:
            status.error = named(parcel.error or status.error, origin, status.index)
            if not self._keep_going:
                raise status.error
        elif self._owes_reset:
            status.reset, self._owes_reset = status.reset or "resumed", False
        self._tracks.renumber(answer)
        return answer
