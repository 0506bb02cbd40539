"""Tables in the wrong units, and trackers' marks for a blink."""

import dataclasses
from typing import Literal

import numpy as np
import pytest

import fovea

TIMES = np.arange(50) / 50
BOUNCES = np.column_stack([0.5 * TIMES, 1 + 0 * TIMES, 1.3 - 4.9 * (TIMES % 0.6 - 0.3) ** 2])
IN_PIXELS = 100 * BOUNCES[:, ::2]


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        (fovea.Samples(1000 * TIMES, IN_PIXELS), "a second or more apart"),
        (fovea.Samples(TIMES / 1000, IN_PIXELS), "tenth of a millisecond"),
        (fovea.Samples(TIMES, IN_PIXELS / 200), "not pixels"),
        (fovea.Samples(TIMES, 1000 * BOUNCES), "too fast"),
        (fovea.Samples(TIMES, 100 * BOUNCES), "too fast"),
        (fovea.Samples(TIMES, 3.281 * BOUNCES), "too fast"),
        (fovea.Samples(TIMES, BOUNCES / 1000), "too little"),
    ],
)
def test_wrong_units_are_refused_unless_trusted(client: fovea.Client, samples: fovea.Samples, cause: str) -> None:
    space: Literal["pixels", "metres"] = "metres" if np.shape(samples.position)[1] == 3 else "pixels"
    with pytest.raises(fovea.InvalidArgumentError, match=cause):
        client.anticipate_table(samples, space=space)
    with pytest.raises(fovea.InvalidArgumentError, match=cause):
        client.train_trajectory([samples], name="wrong-units", space=space)
    assert len(client.anticipate_table(dataclasses.replace(samples, trust_units=True), space=space)) == len(TIMES)


def test_tracks_that_take_turns_are_judged_apart(client: fovea.Client) -> None:
    times = np.column_stack([TIMES, TIMES + 100]).ravel()
    places = np.stack([BOUNCES, BOUNCES + 50], axis=1).reshape(-1, 3)
    table = client.anticipate_table(fovea.Samples(times, places, np.tile([1, 2], 50)), space="metres")
    assert [ball.use for ball in table[:20]] == ["used"] * 20


def test_blinks_are_no_gaze(client: fovea.Client, photo: np.ndarray) -> None:
    def nss(gaze: list[tuple[float, float]]) -> float | None:
        return client.score([fovea.Watched(photo, gaze)], models=["center"]).frames[0].scores[0].nss

    assert nss([(200, 100), (0, 0), (np.nan, np.nan)]) == nss([(200, 100)])
