import itertools
import tempfile
from collections.abc import Iterator, Sequence
from typing import IO, Any, TypeAlias, Unpack

from .._api import Message, find_rpc, message_class
from .._from_proto import from_proto
from .._pictures.frame import Source
from .._streams.sources import FrameSource, Hearing
from .._to_proto import parse_aspect, with_fields
from .._transport.call import open_call
from ..errors import InvalidArgumentError
from ..messages import Backdrop, EditPlan, FaceOptions, Layout, Margins, Subject, TextOptions
from .base import SaliencyModel
from .gaze import GazeCalls

Aspect: TypeAlias = str | float | tuple[float, float]

_PLAN_EDIT = find_rpc("ReframeService/PlanEdit")
_BATCH_SCENES = 64
_UNANSWERED_BATCHES = 4
_BYTES_IN_MEMORY = 16 << 20


class Directing(Hearing, total=False):
    layouts: Sequence[Layout]
    """Those that the director may choose. The default is all of them."""
    margins: Margins | dict[str, float] | tuple[float, float, float, float]
    """The shares of the output that a platform's buttons cover: top, right, bottom and left."""
    backdrop: Backdrop
    follow: Sequence[Subject | int | tuple[float, float, float]]
    """Subjects to keep in view: the id of a face, or (x, y, seconds) for whatever is there."""
    model: SaliencyModel
    faces: FaceOptions
    text: TextOptions
    keep_going: bool
    """A bad frame is framed like its neighbour, rather than raise its error."""


class ReframeCalls(GazeCalls):
    def plan_edit(self, source: Source, aspect: Aspect, **options: Unpack[Directing]) -> EditPlan:
        """How to show a video, a still or any iterable of pictures at an aspect such as "9:16".

        save_plan() writes the file that `fovea reframe --plan` renders.
        """
        return self.plan_edits(source, [aspect], **options)[0]

    def plan_edits(self, source: Source, aspects: Sequence[Aspect], **options: Unpack[Directing]) -> list[EditPlan]:
        """A plan for each of up to 16 aspects, from one analysis."""
        if unknown := options.keys() - Directing.__annotations__.keys():
            raise TypeError(f"there is no option {unknown.pop()!r}")
        if source is None or options.get("stills"):
            raise InvalidArgumentError("a plan is of one video or one still; give that as the source")
        if isinstance(aspects, str):
            aspects = aspects.split(",")
        director = {name: options.get(name) for name in ("layouts", "margins", "backdrop")}
        plans = [{"aspect": parse_aspect(aspect), **director} for aspect in aspects]
        opening = with_fields(_PLAN_EDIT.request(), open={"plans": plans, "still": FrameSource(source, {}).is_single})
        # Bad options fail now, and not after the analysis.
        self._connection.retrying(lambda: open_call(self._connection, _PLAN_EDIT, opening)[0].cancel())

        analysis: dict[str, Any] = {name: value for name, value in options.items() if name not in director}
        analysis |= {"analyses": ["scene"], "scene": {"follow": analysis.pop("follow", None)}}
        # Predict resumes after an outage, but the director has to start again. So the scenes are kept until the end.
        with tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY) as spool:
            with self.predict(source, **analysis) as predictions:
                sizes = [spool.write(batch) for batch in _batches(answer.scene for answer in predictions)]
            return self._connection.retrying(lambda: self._direct(opening, spool, sizes))

    def _direct(self, opening: Message, spool: IO[bytes], sizes: list[int]) -> list[EditPlan]:
        plans = [message_class("EditPlan")() for _ in opening.open.plans]
        spool.seek(0)
        with open_call(self._connection, _PLAN_EDIT, opening)[0] as call:
            for sent, size in enumerate(sizes):
                if sent >= _UNANSWERED_BATCHES:
                    call.expect()
                call.send(spool.read(size))
            call.finish_sending()
            while (response := call.receive()) is not None:
                if response.HasField("part"):
                    plans[response.part.index].MergeFrom(response.part.plan)
        return [from_proto(plan) for plan in plans]


def _batches(scenes: Iterator[bytes]) -> Iterator[bytes]:
    while batch := list(itertools.islice(scenes, _BATCH_SCENES)):
        yield _PLAN_EDIT.request(scenes={"scenes": batch}).SerializeToString()
