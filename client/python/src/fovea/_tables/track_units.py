"""Tells from a ball's motion that its times or positions are in the wrong unit, as the command line does."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InvalidArgumentError

_LONGEST_STEP, _SHORTEST_STEP = 0.9, 1.1e-4  # Seconds.
_MAX_PIXELS_A_SECOND, _MAX_METRES_A_SECOND = 50_000, 150
_MIN_PIXELS, _MIN_METRES = 25, 0.1
_ACCELERATION_SPACING = 0.08  # Seconds between samples that show an acceleration through their noise.
_MAX_ACCELERATION, _MAX_GRAVITY, _GRAVITY_IN_FEET = 150, 26, 32.2
_MIN_HITS, _MIN_MOVES, _LONG_RUN = 3, 7, 10


def check_units(times: NDArray[Any], positions: NDArray[Any], tracks: NDArray[Any]) -> None:
    """Raises InvalidArgumentError. Two axes are pixels and three are metres."""
    if len(times) > _MIN_HITS and (finding := _finding(times, positions, np.broadcast_to(tracks, times.shape))):
        raise InvalidArgumentError(f"{finding}. If the samples are right as they are, give trust_units=True")


def _finding(times: NDArray[Any], positions: NDArray[Any], tracks: NDArray[Any]) -> str | None:
    order = np.argsort(tracks, kind="stable")
    order = order[np.isfinite(times + positions.sum(axis=1))[order]]
    times, positions, tracks = times[order], positions[order], tracks[order]
    steps, distances = np.diff(times), np.linalg.norm(np.diff(positions, axis=0), axis=1)
    follows = (tracks[1:] == tracks[:-1]) & (steps > 0)
    if _shows(steps[follows] >= _LONGEST_STEP, _LONG_RUN):
        return "samples are a second or more apart, which is too far to follow a flight; time_seconds takes seconds"
    if _shows(steps[follows] < _SHORTEST_STEP, _LONG_RUN):
        return "samples are a tenth of a millisecond apart or less; time_seconds takes seconds"
    moves = follows & (distances > 0)
    speeds = distances[moves] / steps[moves]
    farthest = abs(positions).max() if len(speeds) >= _MIN_MOVES else np.inf
    if positions.shape[1] == 2:
        if _shows(speeds > _MAX_PIXELS_A_SECOND):
            return "the positions move by over 50,000 pixels a second; time_seconds takes seconds"
        if farthest < _MIN_PIXELS:
            return f"no position is more than {farthest:.3g} from zero, so they are not pixels; convert them"
        return None
    accelerations = _accelerations(times, positions, tracks)
    strengths = np.linalg.norm(accelerations, axis=1)
    in_feet = (abs(strengths / _GRAVITY_IN_FEET - 1) < 0.06) | (accelerations[:, 2] < -_MAX_GRAVITY)
    signs = speeds > _MAX_METRES_A_SECOND, strengths > _MAX_ACCELERATION, in_feet
    if farthest < _MIN_METRES or any(map(_shows, signs)):
        return f"the positions move too {'little' if farthest < _MIN_METRES else 'fast'} to be metres; convert them"
    return None


def _accelerations(times: NDArray[Any], positions: NDArray[Any], tracks: NDArray[Any]) -> NDArray[Any]:
    """The accelerations, a row for each."""
    spaced = (np.diff(times // _ACCELERATION_SPACING, prepend=np.nan) != 0) | (np.diff(tracks, prepend=tracks[:1]) != 0)
    times, positions, tracks = times[spaced], positions[spaced], tracks[spaced]
    steps = np.where((np.diff(tracks) == 0) & (np.diff(times) > 0), np.diff(times), np.nan)
    velocities = np.diff(positions, axis=0) / steps[:, None]
    accelerations = 2 * np.diff(velocities, axis=0) / (steps[1:] + steps[:-1])[:, None]
    return np.compress(~np.isnan(accelerations[:, 0]), accelerations, axis=0)


def _shows(hits: NDArray[Any], long_run: int = 4 * _LONG_RUN) -> bool:
    """Whether most are hits, or many in a row, as when tables in different units were joined."""
    sums = np.cumsum(np.append(0, hits))
    in_a_row = (sums[long_run:] - sums[:-long_run] == long_run).any()
    return bool(in_a_row or (sums[-1] >= _MIN_HITS and 2 * sums[-1] > len(hits)))
