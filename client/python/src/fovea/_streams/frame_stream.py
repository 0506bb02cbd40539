"""The RPCs that take `open` and then frames, and answer each frame."""

import os
from collections.abc import Mapping
from typing import Any

from .._api import Message, Rpc, find_rpc
from .._pictures.encode import encode
from .._pictures.frame import Frame, Packet, Source
from .._plain import filled, plain
from .._scope import Scope
from .._transport.connection import Connection
from ..errors import DataLossError, FoveaError, named
from ..messages import StreamInfo
from .pump import Pump
from .replay import Parcel, TrackIds
from .resuming_call import Course, Refill
from .sources import Footage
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
        needs_true_times: bool = False,
        trails: bool = False,
    ) -> None:
        """`trails`: answers come hundreds of frames late, so as little as possible is kept of a frame."""
        self._has_source = source is not None
        self._trails = trails
        self._live = bool(streaming.get("live"))
        self._keep_going = bool(streaming.get("keep_going"))
        self.footage = Footage(() if source is None else source, streaming, needs_true_times=needs_true_times)

    def open(self, connection: Connection, name: str, **fields: object) -> Stream[Any]:
        rpc, footage = find_rpc(name), self.footage
        request = filled(rpc.request(), open={"overload": "latest" if self._live else "lossless", **fields})
        packer = _Packer(rpc, footage, keeps_inputs=not self._trails)
        course = Course(
            rpc,
            request,
            warm_up=0 if self._live or footage.is_stills else _WARM_UP_FRAMES,
            live=self._live,
            hands_over=not footage.is_stills,
            refill=packer.refill_from(footage.video_file) if self._trails and footage.video_file else None,
        )
        pump = Pump(connection, course, packer, footage.items() if self._has_source else None)
        return Stream(pump, _AnswerReader(pump, self._keep_going))


class _Packer:
    def __init__(self, rpc: Rpc, footage: Footage, *, keeps_inputs: bool) -> None:
        self._blank = rpc.request()
        self._footage = footage
        self._keeps_inputs = keeps_inputs
        self._count = 0

    def __call__(self, pump: Pump, item: Any) -> list[Parcel]:
        frame = self._footage.frame_of(item, self._count)
        parcel = Parcel(self._count, b"", item if self._keeps_inputs or isinstance(item, str | os.PathLike) else None)
        self._count += 1
        if isinstance(frame.image, Packet):
            parcel.is_packet, parcel.starts_afresh = True, frame.image.key_frame
            parcel.shown = (frame.time_seconds or 0) >= 0
        elif not pump.admits():
            return []
        self._fill(parcel, frame, pump.call.info.long_side)
        return [parcel]

    def refill_from(self, video_file: str | os.PathLike[str]) -> Refill:
        opened = _identity(video_file)

        def refill(parcels: dict[int, Parcel], info: StreamInfo, scope: Scope) -> None:
            if _identity(video_file) != opened:
                raise DataLossError(f"{video_file} has changed since it was opened")
            for index, (_, frame) in zip(range(max(parcels, default=-1) + 1), self._footage, strict=False):
                scope.check()
                if index in parcels:
                    self._fill(parcels[index], frame, info.long_side)

        return refill

    def _fill(self, parcel: Parcel, frame: Frame, long_side: int) -> None:
        try:
            parcel.request = encode(frame, long_side, index=parcel.index).within(self._blank, "frame")
        except (FoveaError, OSError) as error:
            # The server answers an empty frame with an error, in its turn.
            parcel.error, parcel.request = error, type(self._blank)(frame={"index": parcel.index}).SerializeToString()


def _identity(path: str | os.PathLike[str]) -> tuple[int, ...]:
    facts = os.stat(path)
    return facts.st_ino, facts.st_size, facts.st_mtime_ns


class _AnswerReader:
    def __init__(self, pump: Pump, keep_going: bool) -> None:
        self._pump = pump
        self._keep_going = keep_going
        self._tracks = TrackIds()
        self._calls = 1
        self._owes_reset = False
        self._shown_packets = 0

    def __call__(self, parcel: Parcel, origin: object, message: Message) -> Any:
        if self._calls != self._pump.call.calls:
            self._calls, self._owes_reset = self._pump.call.calls, True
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
