import dataclasses
from collections.abc import AsyncIterable, Generator, Iterable, Iterator, Sequence
from typing import Any, Unpack

import numpy as np

from .._api import Message, find_rpc
from .._ball_tables import MOST_SAMPLES, BallTable, Samples, sample_requests
from .._batch import Batch, guard, run_batch
from .._frame import Source
from .._frame_stream import FrameStream
from .._plain import filled, plain
from .._pump import Course, Pump
from .._replay import Parcel
from .._sources import Footage, Reading, Streaming, blocking
from .._stream import Questions, Stream
from ..errors import InvalidArgumentError
from ..messages import AnticipatedBalls, ModelVersion, TrajectoryMethod, TrajectorySpace
from .base import Calls, Reference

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
        stream = FrameStream(source, streaming, needs_true_times=True)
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
        request = filled(rpc.request(), open={"options": {"forecast": forecast}, "space": space})
        given = Questions() if source is None else [source] if isinstance(source, Samples) else source
        batches: list[tuple[bytes, int]] = []

        def parcels(_: Pump) -> Generator[Parcel, None, None]:
            index = 0
            for samples in blocking(given):
                parts, error = [], None
                try:
                    parts = list(sample_requests(rpc.request(), samples.rows(space)))
                except InvalidArgumentError as problem:
                    error = problem
                parts = parts or [(rpc.request(samples={}).SerializeToString(), 0)]
                for left, (encoded, count) in enumerate(parts, start=1 - len(parts)):
                    yield Parcel(index, encoded, samples, error, weight=count, shown=left == 0)
                    index += 1

        def read(parcel: Parcel, _: object, answer: Message) -> BallTable | None:
            if parcel.error:
                raise parcel.error
            batches.append((answer.SerializeToString(), parcel.weight))  # Parsed, it takes three times the memory.
            if not parcel.shown:
                return None
            table = BallTable(batches, 3 if space == "metres" else 2)
            batches.clear()
            return table

        return Stream(Pump(self._connection, Course(rpc, request, warm_up=MOST_SAMPLES), parcels), read, given)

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
        parts: list[Any] = [
            part if isinstance(part, Samples) else Footage(part, reading, needs_true_times=True) for part in data
        ]
        rpc_name = "TrajectoryService/Train"

        def train(batch: Batch) -> ModelVersion:
            for number, part in enumerate(_with_tracks_apart(parts)):
                if isinstance(part, Samples):
                    for encoded, _ in sample_requests(find_rpc(rpc_name).request(), part.rows(space)):
                        batch.send(encoded, f"data[{number}]")
                else:
                    for index, (_, frame) in enumerate(part):
                        batch.send_frame("frame", frame, index, f"data[{number}]")
            version: ModelVersion = plain(batch.conclude("trained"))
            return version

        opening = {"name": name, "space": space, "method": method, "parent": parent, "effort": effort}
        opening |= {"smallest_ball": smallest_ball}
        repeatable = all(isinstance(part, Samples) or part.is_repeatable for part in parts)
        return run_batch(
            self._connection, rpc_name, {**opening, "guard": guard(etag, request_id)}, train, repeatable=repeatable
        )
