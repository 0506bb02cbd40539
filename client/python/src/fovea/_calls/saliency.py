import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Unpack

import numpy as np

from .._from_proto import from_proto
from .._pictures.frame import Source
from .._streams.batch import Batch, run_batch
from .._streams.frame_stream import FrameStream
from .._streams.sources import Reading, Streaming
from .._streams.stream import Stream
from .._tables.watched import Item, Watched, human_gaze, items_of
from ..errors import InvalidArgumentError
from ..messages import Baseline, FittedFusion, FrameMaps, FrameScores, MapKind, Scores, ScoreSummary
from .base import Calls, Reference, SaliencyModel, write_id

# The server's limits, and the command line's way to meet them.
_MAX_ITEM_POINTS = 262_144
_MAX_CENTER_BIAS_ITEMS = 256
_CENTER_BIAS_FRAME_STEP = 10


class _Means(dict[str, Scores]):
    """Also knows the models by the names that were asked for, which `meant` maps to the versions that ran."""

    meant: Mapping[str, str]

    def __missing__(self, name: str) -> Scores:
        return self[self.meant[name]]


@dataclass(slots=True)
class Scoring:
    models: list[str]
    """The order of all lists of scores: the server's models, the outside ones, then "human"."""
    summary: ScoreSummary
    frames: list[FrameScores]
    """Those that had gaze."""
    _meant: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def means(self) -> dict[str, Scores]:
        """By the names in `models`. A name that `score` was given finds its model too."""
        means = _Means(zip(self.models, (each.mean or Scores() for each in self.summary.models), strict=True))
        means.meant = self._meant
        return means


def _send_items(batch: Batch, items: list[Item], sizes: list[tuple[int, int]]) -> None:
    """Each with an even sample of its gaze, which serves the others as negatives for shuffled AUC."""
    share = min(1, (_MAX_ITEM_POINTS - 1) / max(1, sum(len(points) for item in items for points in item.gaze)))
    before = 0
    for item, (width, height) in zip(items, sizes, strict=True):
        points = np.concatenate([points for points in item.gaze if len(points)] or [np.empty((0, 2))])
        due = np.diff(np.floor(share * np.arange(before, before + len(points) + 1))) > 0
        before += len(points)
        batch.send_without_answer(item={"width": width, "height": height, "gaze": human_gaze(points[due])})


def _send_samples(batch: Batch, item: Item, number: int, outside: Sequence[str], *, survey: bool) -> None:
    for name in outside:
        if len(item.maps.get(name, ())) != len(item.gaze):
            raise InvalidArgumentError(f"{item.label} needs maps[{name!r}], with one map for each of its frames")
    for index, frame in item.frames():
        counts = index % _CENTER_BIAS_FRAME_STEP == 0 if survey else len(item.gaze[index]) > 0
        sample = {
            "item": number,
            "survey": survey and counts,
            "gaze": None if survey else human_gaze(item.gaze[index]),
            "maps": [item.maps[name][index] for name in outside if counts],
        }
        batch.send_frame("sample.frame", frame, index, item.label, sample=sample)


class SaliencyCalls(Calls):
    def compute_maps(
        self, source: Source | None = None, *, models: Sequence[SaliencyModel] = (), **streaming: Unpack[Streaming]
    ) -> Stream[FrameMaps]:
        """The densities of several models for each frame. A model that several of them use runs once."""
        return FrameStream(source, streaming).open(self._connection, "SaliencyService/Compute", models=models)

    def score(
        self,
        items: Sequence[Watched],
        *,
        models: Sequence[SaliencyModel] = (),
        outside: Mapping[str, MapKind] | None = None,
        human: bool = False,
        sigma_pixels: float = 0,
        baseline: Baseline = "uniform",
        maps_as_they_are: bool = False,
        return_map: bool = False,
        **reading: Unpack[Reading],
    ) -> Scoring:
        """Scores the server's models, and `outside` ones whose maps the items hold, against human gaze.

        Each item is read more than once, so its source cannot be a generator. The options are those of ScoreOptions.
        """
        known = items_of(items, reading)
        if not all(item.frame_source.is_repeatable for item in known):
            raise InvalidArgumentError("score() reads each source more than once; give paths or lists, not generators")
        kinds = dict(outside or {})
        if outside is None and (name := next((name for item in known for name in item.maps), None)):
            raise InvalidArgumentError(f'say what kind the items\' maps are, as in outside={{{name!r}: "saliency"}}')
        # Only the server knows how large an encoded still is displayed.
        firsts = (frame for item in known for _, frame in itertools.islice(item.frames(), 1))
        sizes = [(a.frame.width, a.frame.height) for a in self.compute_maps(firsts, models=["center"], stills=True)]
        has_density = len(models) > 0 or any(kind != "saliency" for kind in kinds.values())
        surveyed = min(len(known), _MAX_CENTER_BIAS_ITEMS) if has_density and not maps_as_they_are and known[1:] else 0

        def run(batch: Batch) -> Scoring:
            frames: list[FrameScores] = []
            batch.on_answer = lambda answer: frames.extend([from_proto(answer)] if answer.scores else [])
            _send_items(batch, known, sizes)
            for number in (place * len(known) // surveyed for place in range(surveyed)):
                _send_samples(batch, known[number], number, list(kinds), survey=True)
            for number, item in enumerate(known):
                _send_samples(batch, item, number, list(kinds), survey=False)
            ran = list(batch.info.models)
            meant = {asked: each for asked, each in zip(models, ran, strict=False) if isinstance(asked, str)}
            return Scoring(ran, from_proto(batch.finish("summary", commit=False)), frames, meant)

        opening = {"models": models, "outside_models": list(kinds.items()), "human": human, "baseline": baseline}
        opening |= {"sigma_pixels": sigma_pixels, "maps_as_they_are": maps_as_they_are, "return_map": return_map}
        return run_batch(self._connection, "SaliencyService/Score", opening, run, repeatable=True)

    def fit_fusion(
        self,
        items: Sequence[Watched],
        *,
        name: str,
        members: Sequence[Reference] = (),
        shrinkage: float | None = None,
        on_progress: Callable[[float], object] | None = None,
        request_id: str | None = None,
        **reading: Unpack[Reading],
    ) -> FittedFusion:
        """Fits a fusion to your own viewers, and stores it as a new version of `name`."""
        known = items_of(items, reading)

        def fit(batch: Batch) -> FittedFusion:
            for item in known:
                batch.send_without_answer(item={"set": item.set})
                for index, frame in item.frames():
                    step = {"gaze": human_gaze(item.gaze[index])}
                    batch.send_frame("frame.frame", frame, index, item.label, frame=step)
            fitted: FittedFusion = from_proto(batch.finish("fitted", on_progress=on_progress))
            return fitted

        opening = {"name": name, "members": members, "shrinkage": shrinkage}
        opening["request_id"] = write_id(request_id)
        repeatable = all(item.frame_source.is_repeatable for item in known)
        return run_batch(self._connection, "SaliencyService/FitFusion", opening, fit, repeatable=repeatable)
