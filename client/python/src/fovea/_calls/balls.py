import dataclasses
import functools
import itertools
from collections.abc import AsyncIterable, Iterable, Iterator, Sequence
from typing import Any, Unpack

import numpy as np

from .._api import find_rpc
from .._from_proto import from_proto
from .._pictures.frame import Source
from .._streams.batch import Batch, run_batch
from .._streams.frame_stream import FrameStream
from .._streams.pump import Pump
from .._streams.replay import PendingRequest
from .._streams.resuming_call import ResumingCall, StreamSpec
from .._streams.sources import FrameSource, Reading, Streaming, blocking
from .._streams.stream import Stream
from .._tables.ball_table import BallTable
from .._tables.samples import MAX_SAMPLES, Samples, sample_requests
from .._to_proto import with_fields
from ..errors import InvalidArgumentError
from ..messages import AnticipatedBalls, ModelVersion, TrajectoryMethod, TrajectorySpace
from .base import Calls, Reference, guard

_ANTICIPATE = "TrajectoryService/Anticipate"


def _with_tracks_apart(parts: list[Any]) -> Iterator[Any]:
    """Each table numbers its own tracks, but the server would take equal numbers for one track."""
    next_free = None
    for part in parts:
        if isinstance(part, Samples) and (tracks := np.asarray(part.track)).dtype.kind in "iu" and tracks.size:
            tracks = tracks.astype(np.int64)
            if next_free is not None:
                tracks = tracks - tracks.min() + next_free
            part, next_free = dataclasses.replace(part, track=tracks), tracks.max() + 1
        yield part


class BallCalls(Calls):
    """The options are those of ForecastOptions and BallOptions."""

    def anticipate(
        self,
        source: Source | None = None,
        *,
        horizon_seconds: float | None = None,
        model: Reference | None = None,
        path_points: int = 0,
        smallest_ball: float | None = None,
        trails: bool = False,
        **streaming: Unpack[Streaming],
    ) -> Stream[AnticipatedBalls]:
        """Finds the balls in each frame, and forecasts where they will be."""
        forecast = {"model": model, "horizon_seconds": horizon_seconds, "path_points": path_points}
        options = {"forecast": forecast, "smallest_ball": smallest_ball, "trails": trails}
        stream = FrameStream(source, streaming)
        return stream.open(self._connection, _ANTICIPATE, options=options)

    def anticipate_samples(
        self,
        source: Iterable[Samples] | AsyncIterable[Samples] | None = None,
        *,
        space: TrajectorySpace = "pixels",
        horizon_seconds: float | None = None,
        model: Reference | None = None,
        path_points: int = 0,
    ) -> Stream[BallTable]:
        """Forecasts from positions as they are measured: a table for each Samples. With no source, use ask()."""
        rpc = find_rpc(_ANTICIPATE)
        forecast = {"model": model, "horizon_seconds": horizon_seconds, "path_points": path_points}
        request = with_fields(rpc.request(), open={"options": {"forecast": forecast}, "space": space})
        indices, pages = itertools.count(), list[tuple[bytes, int]]()

        def pack(_: Pump, samples: Samples) -> Iterator[PendingRequest]:
            parts = itertools.chain(sample_requests(rpc.request(), samples, space), [None])
            for part, following in itertools.pairwise(parts):
                assert part
                yield PendingRequest(next(indices), part[0], samples, weight=part[1], shown=following is None)

        def read(pending: PendingRequest, _: object, reply: bytes) -> BallTable | None:
            pages.append((reply, pending.weight))
            if not pending.shown:
                return None
            table = BallTable(pages, 3 if space == "metres" else 2)
            pages.clear()
            return table

        spec = StreamSpec(rpc, request, warm_up=MAX_SAMPLES, of_frames=False)
        given = None if source is None else blocking([source] if isinstance(source, Samples) else source)
        return Stream(Pump(functools.partial(ResumingCall, self._connection, spec), pack, given), read)

    def anticipate_table(
        self,
        samples: Samples,
        *,
        space: TrajectorySpace = "pixels",
        horizon_seconds: float | None = None,
        model: Reference | None = None,
        path_points: int = 0,
    ) -> BallTable:
        """Forecasts for a whole table of measured positions. Each row's uses that row and earlier ones only."""
        with self.anticipate_samples(
            [samples], space=space, horizon_seconds=horizon_seconds, model=model, path_points=path_points
        ) as stream:
            (table,) = stream
        return table

    def train_trajectory(
        self,
        data: Sequence[Samples | Source],
        *,
        name: str,
        space: TrajectorySpace = "pixels",
        method: TrajectoryMethod = "physics",
        parent: Reference | None = None,
        effort: float | None = None,
        smallest_ball: float | None = None,
        etag: str | None = None,
        request_id: str | None = None,
        **reading: Unpack[Reading],
    ) -> ModelVersion:
        """Learns how balls fly and bounce from a list of tables, or a list of videos."""
        if isinstance(data, str) or not isinstance(data, Sequence):
            raise InvalidArgumentError("data takes a list of fovea.Samples or of videos, even for one")
        parts: list[Any] = [part if isinstance(part, Samples) else FrameSource(part, reading) for part in data]
        rpc_name = "TrajectoryService/Train"

        def train(batch: Batch) -> ModelVersion:
            for number, part in enumerate(_with_tracks_apart(parts)):
                if isinstance(part, Samples):
                    for encoded, _ in sample_requests(find_rpc(rpc_name).request(), part, space):
                        batch.send(encoded, f"data[{number}]")
                else:
                    for index, (_, frame) in enumerate(part):
                        batch.send_frame("frame", frame, index, f"data[{number}]")
            version: ModelVersion = from_proto(batch.finish("trained"))
            return version

        opening = {"name": name, "space": space, "method": method, "parent": parent, "effort": effort}
        opening |= {"smallest_ball": smallest_ball}
        repeatable = all(isinstance(part, Samples) or part.is_repeatable for part in parts)
        return run_batch(
            self._connection, rpc_name, {**opening, "guard": guard(etag, request_id)}, train, repeatable=repeatable
        )
