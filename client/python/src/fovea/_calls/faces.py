from collections.abc import AsyncIterable, Iterable, Sequence
from typing import Unpack

from .._api import Message
from .._from_proto import from_proto
from .._pictures.encode import as_frame
from .._pictures.frame import Picture, Source
from .._streams.batch import Batch, run_batch
from .._streams.frame_stream import FrameStream
from .._streams.sources import Streaming, blocking
from .._streams.stream import Stream
from .._transport.connection import log
from ..messages import Face, FrameFaces, ModelVersion
from .base import Calls, Reference, guard


def _faces_in(prediction: Message) -> FrameFaces:
    return FrameFaces(frame=from_proto(prediction.frame), faces=list(map(from_proto, prediction.faces)))


class FaceCalls(Calls):
    def detect_faces(
        self,
        source: Source | None = None,
        *,
        model: Reference | None = None,
        min_score: float | None = None,
        smallest_face: float | None = None,
        explain: bool = False,
        **streaming: Unpack[Streaming],
    ) -> Stream[FrameFaces]:
        """The faces in each frame. The options are those of FaceOptions; `explain` adds a rank-order model's firing."""
        stream = FrameStream(source, streaming)
        options = {"model": model, "min_score": min_score, "smallest_face": smallest_face}
        if not explain:
            stream.allow_batches({"analyses": ["faces"], "faces": options}, _faces_in)
        return stream.open(self._connection, "FaceService/Detect", options=options, explain=explain)

    def train_faces(
        self,
        examples: Iterable[tuple[Picture, Sequence[Face]]] | AsyncIterable[tuple[Picture, Sequence[Face]]],
        *,
        name: str,
        etag: str | None = None,
        request_id: str | None = None,
    ) -> ModelVersion:
        """Trains the rank-order network on pictures and their faces, each with its box and landmarks.

        Faces that it cannot learn from are logged as warnings.
        """

        def note(answer: Message) -> None:
            if answer.problem:
                log.warning("example %d: %s", answer.frame.index, answer.problem)

        def train(batch: Batch) -> ModelVersion:
            batch.on_answer = note
            for index, (picture, faces) in enumerate(blocking(examples)):
                batch.send_frame("example.frame", as_frame(picture), index, "examples", example={"faces": faces})
            version: ModelVersion = from_proto(batch.finish("version"))
            return version

        opening = {"name": name, "guard": guard(etag, request_id)}
        return run_batch(
            self._connection, "FaceService/Train", opening, train, repeatable=isinstance(examples, Sequence)
        )
