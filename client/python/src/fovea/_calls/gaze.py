from collections.abc import Mapping, Sequence
from typing import Any, Unpack, get_args

from .._api import find_rpc
from .._from_proto import from_proto
from .._pictures.encode import encode
from .._pictures.frame import Picture, PixelFormat, Source
from .._streams.frame_stream import FrameStream
from .._streams.sources import Hearing, Streaming
from .._streams.stream import Stream
from .._to_proto import with_fields
from ..errors import InvalidArgumentError
from ..messages import (
    Analysis,
    AnalysisOptions,
    CropOptions,
    DecisionOptions,
    FaceOptions,
    FrameCrop,
    Prediction,
)
from .base import Calls, Points, SaliencyModel
from .points import POINTS_LONG_SIDE

_MAP_LONG_SIDE = 352


class Predicting(AnalysisOptions, total=False):
    """The fields of PredictOptions."""

    analyses: Sequence[Analysis]
    """The default is "map" and "fixations". Giving an analysis's options, such as `faces`, adds it."""
    model: SaliencyModel
    max_fixations: int
    remembered: Points
    decision: DecisionOptions
    crop: str | float | tuple[float, float] | CropOptions
    """An aspect such as "9:16", for a live crop, which does not look ahead."""


class PredictingStream(Predicting, Streaming, total=False):
    pass


def _analyses(options: Mapping[str, Any]) -> list[str]:
    asked = options.get("analyses") or ["map", "fixations"]
    asked = [asked] if isinstance(asked, str) else list(asked)
    return list(dict.fromkeys(asked + [name for name in get_args(Analysis) if options.get(name) is not None]))


class GazeCalls(Calls):
    def predict(self, source: Source | None = None, **options: Unpack[PredictingStream]) -> Stream[Prediction]:
        """Where people look in each frame of a video file, or of any iterable of pictures.

        Without a source, the stream answers one picture at a time through ask().
        """
        analyses = _analyses(options)
        streaming = {name: value for name, value in options.items() if name in Streaming.__annotations__}
        fields = {name: value for name, value in options.items() if name not in streaming} | {"analyses": analyses}
        stream = FrameStream(source, streaming)
        # Other options are too slow to set up anew for each batch.
        if fields.keys() <= {"analyses", "model", "max_fixations", "faces", "text"} and "balls" not in analyses:
            stream.allow_batches(fields)
        return stream.open(self._connection, "GazeService/Predict", options=fields)

    def plan_crop(
        self,
        source: Source,
        aspect: str | float | tuple[float, float],
        *,
        model: SaliencyModel | None = None,
        faces: FaceOptions | None = None,
        maps: bool = False,
        keep_going: bool = False,
        **reading: Unpack[Hearing],
    ) -> Stream[FrameCrop]:
        """The window of an aspect such as "9:16" for each frame, planned a shot at a time.

        Answers lag by up to 360 frames, so the pictures are not kept for with_inputs(). For a camera, use
        predict(crop=...).
        """
        if source is None:
            raise InvalidArgumentError('plan_crop() needs a source; predict(crop="9:16") answers frame by frame')
        stream = FrameStream(source, {**reading, "keep_going": keep_going}, keeps_inputs=False)
        fields = {"crop": aspect, "model": model, "faces": faces, "maps": maps, "receipts": True}
        return stream.open(self._connection, "GazeService/PlanCrop", **fields)

    def predict_image(
        self, picture: Picture, *, format: PixelFormat | None = None, **options: Unpack[Predicting]
    ) -> Prediction:
        """Where people look in one picture."""
        rpc = find_rpc("GazeService/PredictImage")
        analyses = _analyses(options)
        request = with_fields(rpc.request(), options={**options, "analyses": analyses}) if options else rpc.request()
        # No StreamInfo tells the size that is needed. If the usual one is too small, the answer says so.
        needs_detail = not {"faces", "text", "scene"}.isdisjoint(analyses) or options.get("crop") is not None
        usual = 0 if needs_detail else POINTS_LONG_SIDE if options.get("remembered") else _MAP_LONG_SIDE
        for long_side in (usual, 0):
            encoded = encode(picture, long_side, layout=format)
            answer = self._connection.ask(rpc, encoded.within(request, "frame")).prediction
            if not (encoded.is_shrunk and answer.frame.too_small):
                break
        prediction: Prediction = from_proto(answer)
        return prediction
