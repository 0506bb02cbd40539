"""The faces and the sound of the training clips, as the library measures them, with who talks."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from training import places
from training.pictures import Floats
from training.talk import puppets
from training.talk.network import BANDS, CUES

CLIP, VARIANT, TICK, FRAME, ID, X, Y, CUE = range(8)  # The columns of cues.cc. The cues start with `frame_ticks`.
SOUND = CUE + 1 + CUES
OPENING = 1 + np.array([4, 9])  # Among the cues: the mouth's stretch, and the growth of its dark gap.
LAGS = range(-10, 13)  # Half ticks.
SHORTEST = 25  # Ticks.


@dataclass
class Track:
    """One face in one variant of a clip. Each array has a row for each tick."""

    clip: Path
    variant: int
    start: int  # The first tick.
    cues: Floats
    sound: Floats  # The power in two halves of the tick, and in each band.
    talks: Floats  # NaN where it is not known.
    speech: Floats  # Whether anybody talks.
    lag: int | None = None  # By how many half ticks its own voice comes late, if the two are seen to agree.

    @property
    def set(self) -> str:
        return self.clip.parent.name

    @property
    def person(self) -> str:
        """The same for all that show the same people."""
        is_s1 = self.clip.stem.startswith("s1_") or self.clip.stem == "bbaf2n"
        return f"{self.set}/{'s1' if is_s1 else self.clip.stem}"


def _labelled(clip: Path, rows: Floats) -> tuple[Floats, Floats]:
    labels = np.loadtxt(clip.with_suffix(".talk.csv"), delimiter=",", skiprows=1)
    talks, speech = np.full((2, len(rows)), np.nan, np.float32)
    for i, row in enumerate(rows):
        faces = labels[labels[:, 0] == row[FRAME]]
        inside = (np.abs(faces[:, 2:4] + faces[:, 4:6] / 2 - row[[X, Y]]) < 0.7 * faces[:, 4:6]).all(1)
        speech[i] = faces[:, 6].max(initial=0)
        if inside.any():
            talks[i] = faces[inside.argmax(), 6]
    return talks, speech


def _one_sentence(sound: Floats) -> Floats:
    """From the first loud tick to the last. Lips move a little before and after."""
    power = sound[:, :, 1:].sum((1, 2))
    first, last = np.flatnonzero(power > power.max() / 100)[[0, -1]]
    talks = np.zeros(len(sound), np.float32)
    talks[max(first - 6, 0) : last + 8] = np.nan
    talks[first : last + 1] = 1
    return talks


def _correlations(track: Track) -> Floats:
    """Of the mouth's opening with the sound's rise, at each of LAGS."""
    opening = np.tanh(track.cues[:, OPENING] / track.cues[:, OPENING].std(0) / 2).sum(1)
    power = track.sound[:, :, 2:8].sum(2).ravel()
    rise = np.gradient(np.log(power + power.mean() / 100))
    return np.array([np.corrcoef(opening, np.roll(rise, -lag)[::2])[0, 1] for lag in LAGS])


def _find_lags(tracks: list[Track]) -> None:
    """GRID was recorded in step."""
    grid = [track for track in tracks if track.set == "grid"]
    in_step = np.mean([_correlations(track) for track in grid if track.variant == 0], 0).argmax()
    for track in grid:
        track.lag = 0
    for track in tracks:
        if track.set == "find" and len(track.cues) > 200 and (correlations := _correlations(track)).max() > 0.25:
            track.lag = int(correlations.argmax() - in_step)


def _track(clip: Path, rows: Floats) -> Track:
    sound = rows[:, SOUND:].reshape(-1, 2, BANDS)
    if clip.parent.name == "find":
        talks, speech = _labelled(clip, rows)
    elif clip.parent.name == "grid":
        talks = speech = _one_sentence(sound)
    else:
        talks, speech = np.load(clip.with_suffix(".npy"))[rows[:, FRAME].astype(int)], np.zeros(len(rows), np.float32)
    return Track(clip, int(rows[0, VARIANT]), int(rows[0, TICK]), rows[:, CUE:SOUND], sound, talks, speech)


def read_all() -> list[Track]:
    clips = sorted(places.data().glob("talk/train/*/*.mp4")) + puppets.clips()
    cache = places.work("talk/cues.npy")
    if not cache.exists():
        program = places.ROOT / "build/release/bin/talk-cues"
        output = subprocess.run([program, *clips], check=True, stdout=subprocess.PIPE).stdout
        np.save(cache, np.frombuffer(output, np.float32).reshape(-1, SOUND + 2 * BANDS))
    rows = np.load(cache)
    rows = rows[np.lexsort(rows[:, [TICK, ID, VARIANT, CLIP]].T)]
    breaks = np.flatnonzero((np.diff(rows[:, [TICK, ID, VARIANT, CLIP]], axis=0) != [1, 0, 0, 0]).any(1)) + 1
    tracks = [_track(clips[int(run[0, CLIP])], run) for run in np.split(rows, breaks) if len(run) >= SHORTEST]
    _find_lags(tracks)
    return tracks
