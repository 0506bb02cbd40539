"""Folds of the training clips, and scores on them, for choosing settings."""

import numpy as np
import torch
from scipy.stats import mannwhitneyu
from torch import Tensor

from training.talk import batches
from training.talk.network import NOBODY, Talk
from training.talk.tracks import Track

FOLDS = 2
PAIR_TICKS = 32


def split(tracks: list[Track], fold: int) -> tuple[list[Track], list[Track]]:
    """To train on, and to judge. No person is in both."""
    out: set[str] = set()
    for name in ("find", "grid", "puppets"):
        out.update(sorted({track.person for track in tracks if track.set == name})[fold::FOLDS])
    return [track for track in tracks if track.person not in out], [track for track in tracks if track.person in out]


def auc(scores: Tensor, labels: Tensor) -> float:
    talk, quiet = scores[labels == 1].numpy(), scores[labels == 0].numpy()
    return float(mannwhitneyu(talk, quiet, method="asymptotic").statistic / len(talk) / len(quiet))


@torch.no_grad()
def by_tick(model: Talk, tracks: list[Track]) -> Tensor:
    """Rows for `talking` without sound and with it, and for the labels."""
    results = []
    for clip in sorted({track.clip for track in tracks}):
        faces = [track for track in tracks if track.clip == clip]
        ticks = max(face.start + len(face.cues) for face in faces)
        evidence, labels = torch.full((len(faces), ticks, 4), NOBODY), torch.full((len(faces), ticks), torch.nan)
        for i, face in enumerate(faces):
            batch = batches.stacked([batches.window(face, 0, len(face.cues))])
            span = slice(face.start, face.start + len(face.cues))
            evidence[i, span], labels[i, span] = model.evidence(batch.cues, batch.sound)[0], batch.talks[0]
        results.append(torch.stack([evidence[..., 0].sigmoid(), model.mix(evidence), labels]).flatten(1))
    return torch.cat(results, 1)


@torch.no_grad()
def pairs(model: Talk, tracks: list[Track]) -> float:
    """The share of pairs of talkers, 1.3 seconds each, in which the one that is heard has the higher mean."""
    windows = [
        batches.window(track, start, PAIR_TICKS)
        for track in tracks
        if track.lag is not None
        for start in range(0, len(track.cues) - PAIR_TICKS, PAIR_TICKS // 4)
        if np.nan_to_num(track.talks[start : start + PAIR_TICKS]).mean() > 0.75
    ]
    batch = batches.stacked(windows)
    heard, other = np.nonzero(~np.eye(len(windows), dtype=bool))
    own, rival = model.evidence(batch.cues, batch.sound)[heard], model.evidence(batch.cues[other], batch.sound[heard])
    means = model.mix(torch.stack([own, rival])).mean(2)
    return float((means[0] > means[1]).float().mean())
