"""A source or a reader pauses for longer than the server lets a call be idle."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator

import numpy as np
import pytest
from support import Server, eventually

import fovea


@pytest.fixture
def impatient(start_server: Callable[..., Server]) -> Server:
    return start_server("--idle-seconds", 0.5)


@pytest.fixture
def client(impatient: Server, caplog: pytest.LogCaptureFixture) -> Iterator[fovea.Client]:
    with fovea.Client(impatient.address, retry_seconds=0) as client:  # A pause is no outage.
        yield client
    assert not caplog.get_records("call")


def idle_endings(server: Server, rpc: str = "GazeService/Predict") -> int:
    return sum(call["rpc"] == rpc and call["code"] == "DEADLINE_EXCEEDED" for call in server.ended_calls())


def test_questions_go_on_with_their_versions(impatient: Server, client: fovea.Client, photo: np.ndarray) -> None:
    client.memorize(photo, [(202, 101, "old")], name="marks")
    with client.predict(remembered="marks", faces=fovea.FaceOptions(), fps=30) as stream:
        client.memorize(photo, [(240, 104, "new")], name="marks")
        answers = [stream.ask(photo)]
        for _ in range(5):  # More often than a stream may break at one frame.
            eventually(lambda: idle_endings(impatient) >= len(answers))
            answers.append(stream.ask(photo))
    assert {answer.points[0].label for answer in answers} == {"old"}
    assert answers[-1].frame.reset == "resumed" and answers[-1].faces[0].id > answers[0].faces[0].id


@pytest.mark.parametrize("planned", [False, True])
def test_a_silent_source_is_not_reopened_again_and_again(
    impatient: Server, client: fovea.Client, frames: np.ndarray, planned: bool
) -> None:
    rpc, needed = ("GazeService/PlanCrop", 2) if planned else ("GazeService/Predict", 1)

    def source() -> Iterator[np.ndarray]:
        yield from frames[:10]
        before = idle_endings(impatient, rpc)
        eventually(lambda: idle_endings(impatient, rpc) >= needed)
        time.sleep(1.5)
        assert idle_endings(impatient, rpc) <= before + needed
        yield from frames[10:14]

    stream = client.plan_crop(source(), 1, fps=30) if planned else client.predict(source(), fps=30)
    assert [answer.frame.index for answer in stream] == list(range(14))


def test_a_reader_may_pause(impatient: Server, client: fovea.Client, frames: np.ndarray) -> None:
    """The unread answers are more than the connection buffers."""
    stream = client.compute_maps([frames[0, :64, :64]] * 30, models=["center"] * 32, fps=30)
    eventually(lambda: idle_endings(impatient, "SaliencyService/Compute"))
    assert [answer.frame.index for answer in stream] == list(range(30))


def test_a_server_that_has_filled_up_is_waited_for(start_server: Callable[..., Server], photo: np.ndarray) -> None:
    server = start_server("--idle-seconds", 0.5, "--max-streams", 1)
    with fovea.Client(server.address) as client, client.predict(fps=30) as stream:
        eventually(lambda: idle_endings(server))
        with client.predict():  # It stays until it is ended as idle too.
            assert stream.ask(photo).frame.width == 512


def test_positions_go_on(impatient: Server, client: fovea.Client) -> None:
    times = np.arange(31) / 50
    places = np.column_stack([200 * times, 0 * times + 100])
    with client.anticipate_samples() as stream:
        stream.ask(fovea.Samples(times[:-1], places[:-1]))
        eventually(lambda: idle_endings(impatient, "TrajectoryService/Anticipate"))
        (ball,) = stream.ask(fovea.Samples(times[-1], places[-1]))
    assert ball.velocity.x == pytest.approx(200, abs=10)


def test_an_asynchronous_camera_goes_on_and_can_be_left(
    impatient: Server, client: fovea.Client, photo: np.ndarray
) -> None:
    async def camera() -> AsyncIterator[np.ndarray]:
        yield photo
        await asyncio.to_thread(eventually, lambda: idle_endings(impatient, "FaceService/Detect"))
        yield photo
        await asyncio.Event().wait()

    async def watch() -> list[fovea.FrameFaces]:
        async with fovea.AsyncClient(client).detect_faces(camera(), live=True) as stream:
            answers = [await anext(stream), await anext(stream)]
            waiting = asyncio.ensure_future(anext(stream, None))
            await asyncio.to_thread(eventually, lambda: idle_endings(impatient, "FaceService/Detect") > 1)
        assert await waiting is None
        return answers

    before, after = asyncio.run(watch())
    assert after.faces[0].id > before.faces[0].id
