import functools
import itertools
import pickle
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from support import CLIP, PHOTO, Server, eventually

import fovea


def test_times_and_inputs(client: fovea.Client, frames: np.ndarray) -> None:
    given = list(frames[:5])
    pairs = list(client.predict(given, fps=10).with_inputs())
    assert all(picture is original for (picture, _), original in zip(pairs, given, strict=True))
    assert [answer.frame.time_seconds for _, answer in pairs] == pytest.approx([0, 0.1, 0.2, 0.3, 0.4])
    assert [answer.frame.reset for _, answer in pairs] == ["first_frame", None, None, None, None]
    assert len(list(client.predict(frames[:5], fps=30))) == 5
    assert len(list(client.predict(frames[0]))) == 1
    assert list(client.predict([])) == []
    assert next(client.predict([fovea.Frame(frames[0], time_seconds=np.float32(7))])).frame.time_seconds == 7


def test_a_source_may_fill_one_buffer_again_and_again(client: fovea.Client, frames: np.ndarray) -> None:
    def refilled() -> Iterator[np.ndarray]:
        buffer = np.empty_like(frames[0])
        for frame in frames:
            buffer[:] = frame
            yield buffer

    assert [a.gaze for a in client.predict(refilled(), fps=30)] == [a.gaze for a in client.predict(frames, fps=30)]


def test_stills_are_answered_as_if_alone(client: fovea.Client, frames: np.ndarray) -> None:
    pictures = [PHOTO, frames[0], frames[1], PHOTO.read_bytes()]
    for source in (pictures, iter(pictures)):  # In batches, and on a stream.
        for picture, answer in client.predict(source, stills=True, analyses=["map", "faces"]).with_inputs():
            alone = client.predict_image(picture, analyses=["map", "faces"])
            assert np.array_equal(answer.map, alone.map)
            assert (answer.faces, answer.frame.reset) == (alone.faces, "first_frame")


def test_no_rate_is_guessed(client: fovea.Client, frames: np.ndarray) -> None:
    attempts: list[Callable[[], object]] = [
        lambda: list(client.predict([PHOTO, PHOTO])),
        lambda: list(client.predict(frames)),
        lambda: list(client.anticipate(iter(frames))),
        lambda: list(client.plan_crop(frames, 1)),
        lambda: client.detect_faces().ask(frames[0]),
        lambda: client.score([fovea.Watched(frames[:2], [[(9, 9)], [(9, 9)]])], models=["center"]),
    ]
    for attempt in attempts:
        with pytest.raises(fovea.InvalidArgumentError, match="no times; give fps .* stills=True"):
            attempt()
    assert len(list(client.predict(frames[:1]))) == 1


@pytest.mark.parametrize("method", ["predict", "detect_faces"])
@pytest.mark.parametrize("most_calls", [3, 100])
def test_a_list_of_stills_goes_in_batches(
    start_server: Callable[..., Server], photo: np.ndarray, method: str, most_calls: int
) -> None:
    def gist(stream: fovea.Stream) -> list:
        return [
            (answer.frame.index, answer.frame.width, str(answer.frame.error), getattr(answer, "fixations", None))
            + tuple(face.landmarks for face in answer.faces)
            for answer in stream
        ]

    server = start_server("--log-level", "debug", "--max-streams", most_calls)
    stills = [photo[:200:2, 140 : 300 + 2 * wider : 2] for wider in range(50)]
    stills[7:9] = None, b"text"
    with fovea.Client(server.address) as client:
        run = functools.partial(getattr(client, method), stills=True, keep_going=True)
        assert gist(run(stills)) == gist(run(iter(stills)))
        stream = run(stills * 100)
        next(stream)
    with pytest.raises(fovea.CancelledError, match="closed"):
        list(stream)
    eventually(lambda: "GazeService/PredictImages" in [call["rpc"] for call in server.ended_calls()])


def test_stills_that_fit_a_message_only_alone(start_server: Callable[..., Server], photo: np.ndarray) -> None:
    server = start_server("--max-message-bytes", "32KiB")
    stills = [photo[:64, : 64 + wider] for wider in range(50)]
    with fovea.Client(server.address) as client:
        stream = client.predict([*stills, photo[:128, :128]], stills=True, model="center")
        assert [next(stream).frame.width for _ in stills] == [still.shape[1] for still in stills]
        with pytest.raises(fovea.ResourceExhaustedError, match="shrink it"):
            next(stream)


def test_a_list_of_stills_waits_for_a_server_that_fills_up(
    start_server: Callable[..., Server], photo: np.ndarray
) -> None:
    filled = threading.Event()

    class Late:
        def __array__(self, *_: object, **__: object) -> np.ndarray:
            assert filled.wait(30)
            return photo[:64, :64]

    def refusals() -> int:
        return [call["code"] for call in server.ended_calls()].count("RESOURCE_EXHAUSTED")

    server = start_server("--max-streams", 1)
    with fovea.Client(server.address) as client, ThreadPoolExecutor(1) as thread:
        answers = thread.submit(list, client.predict([Late()], stills=True))
        with client.predict(fps=30):
            filled.set()
            eventually(lambda: refusals() >= 3 or answers.done())
        assert len(answers.result()) == 1


def test_leaving_a_loop_cancels_the_call_and_ends_the_source(server: Server, frames: np.ndarray) -> None:
    ended, taken = threading.Event(), itertools.count()

    def endless() -> Iterator[np.ndarray]:
        try:
            while True:
                yield frames[next(taken) % len(frames)]
        finally:
            ended.set()

    with fovea.Client(server.address) as client:
        window = client.predict([]).info.window
        eventually(server.ended_calls)
        before = set(threading.enumerate())
        for answer in client.predict(endless(), fps=30):
            if answer.frame.index == 3:
                break
        assert ended.wait(30)
        assert next(taken) <= 4 + window
        eventually(lambda: [call["code"] for call in server.ended_calls()[1:]] == ["CANCELLED"])
        eventually(lambda: set(threading.enumerate()) <= before)


def test_closing_from_another_thread_ends_the_loop(client: fovea.Client, frames: np.ndarray) -> None:
    release = threading.Event()

    def stalling() -> Iterator[np.ndarray]:
        yield frames[0]
        release.wait()

    stream = client.predict(stalling(), fps=30)
    next(stream)
    threading.Timer(0.05, stream.close).start()
    assert list(stream) == []
    release.set()


def test_the_sources_exception_comes_after_its_frames(client: fovea.Client, frames: np.ndarray) -> None:
    mine = ZeroDivisionError("mine")

    def failing() -> Iterator[np.ndarray]:
        yield from frames[:10]
        raise mine

    answers = []
    with pytest.raises(ZeroDivisionError) as caught:
        answers.extend(client.predict(failing(), fps=30))
    assert caught.value is mine and len(answers) == 10


def test_bad_frames(client: fovea.Client, frames: np.ndarray, tmp_path: Path) -> None:
    (tmp_path / "cut.png").write_bytes(PHOTO.read_bytes()[:5000])
    pictures = [frames[0], tmp_path / "cut.png", tmp_path / "gone.png", np.zeros(3), frames[1]]
    stream = client.predict(pictures, stills=True)
    next(stream)
    with pytest.raises(fovea.InvalidArgumentError, match="cut.png: .*truncated"):
        next(stream)
    assert list(stream) == []

    errors = [answer.frame.error for answer in client.predict(pictures, stills=True, keep_going=True)]
    invalid = fovea.InvalidArgumentError
    assert [error and type(error) for error in errors] == [None, invalid, FileNotFoundError, invalid, None]
    assert "frame 3" in str(errors[3])


def test_asking_one_frame_at_a_time(client: fovea.Client, frames: np.ndarray) -> None:
    with client.predict(fps=30) as stream:
        asked = [stream.ask(frame).gaze for frame in frames[:8]]
        with pytest.raises(fovea.InvalidArgumentError):
            stream.ask(None)
        assert stream.ask(frames[8]).frame.index == 9
    assert asked == [answer.gaze for answer in client.predict(frames[:8], fps=30)]
    with pytest.raises(fovea.CancelledError):
        stream.ask(frames[0])


def test_a_live_source_never_waits_for_the_reader(client: fovea.Client, frames: np.ndarray) -> None:
    finished = threading.Event()

    def camera() -> Iterator[np.ndarray]:
        yield from itertools.islice(itertools.cycle(frames), 500)
        finished.set()

    stream = client.predict(camera(), live=True)
    assert finished.wait(30)
    answers = list(stream)
    assert 1 <= len(answers) <= stream.info.window
    assert len(answers) + stream.skipped == 500
    assert all(answer.gaze and not answer.frame.skipped for answer in answers)


def test_a_slow_reader_of_a_camera_gets_fresh_answers(client: fovea.Client, frames: np.ndarray) -> None:
    ticks, captured = threading.Semaphore(10), []

    def camera() -> Iterator[np.ndarray]:
        while ticks.acquire(timeout=30):
            yield frames[0]
            captured.append(None)

    ages = []
    with client.predict(camera(), live=True) as stream:
        eventually(lambda: len(captured) == 10)
        for turn in range(1, 13):  # Ten frames pass while each answer is worked on.
            ages.append(len(captured) - next(stream).frame.index)
            ticks.release(10)
            eventually(lambda: len(captured) == 10 + 10 * turn)  # noqa: B023
        ticks.release(10)
    assert ages[-1] <= 10


def test_threads_share_a_client(client: fovea.Client) -> None:
    results = []
    threads = [threading.Thread(target=lambda: results.append([a.gaze for a in client.predict(CLIP)])) for _ in "123"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results[0] == results[1] == results[2]


def test_wrong_options(client: fovea.Client, photo: np.ndarray) -> None:
    with pytest.raises(fovea.NotFoundError, match="nonesuch") as caught:
        client.predict(photo, model="nonesuch")
    assert pickle.loads(pickle.dumps(caught.value)).stream_id == caught.value.stream_id is not None
    with pytest.raises(ValueError, match="map, fixations, faces, balls, text, scene, not 'face'"):
        client.predict(photo, analyses=["face"])
    with pytest.raises(ValueError, match="max_fixations"):
        client.predict_image(photo, max_fixations=-1)
    for method in (client.predict, client.predict_image, client.detect_faces):
        with pytest.raises(TypeError, match="modle"):
            method(photo, modle="gbvs")


def test_an_array_of_paths_is_a_list(client: fovea.Client) -> None:
    for paths in (np.array([str(PHOTO)] * 2), np.array([PHOTO] * 2)):
        assert [len(answer.faces) for answer in client.detect_faces(paths, stills=True)] == [1, 1]


def test_the_callers_frames_stay_as_they_are(client: fovea.Client, frames: np.ndarray) -> None:
    frame = fovea.Frame(frames[0])
    assert [answer.frame.time_seconds for answer in client.predict([frame] * 2, fps=2, format="bgr")] == [0, 0.5]
    assert (frame.time_seconds, frame.format) == (None, None)


def test_a_packet_is_no_question(client: fovea.Client, photo: np.ndarray) -> None:
    with client.predict(fps=30) as stream:
        with pytest.raises(fovea.InvalidArgumentError, match="as a source"):
            stream.ask(next(fovea.read_packets(CLIP)))
        assert stream.ask(photo).gaze


def test_threads_that_ask_one_stream_get_their_own_answers(client: fovea.Client, photo: np.ndarray) -> None:
    widths = list(range(64, 128))
    with client.detect_faces(stills=True) as stream, ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda width: stream.ask(photo[:64, :width]).frame.width, widths)) == widths


@pytest.mark.parametrize("way", ["loop", "ask", "call"])
def test_an_interrupt_ends_the_wait_but_not_the_client(
    server: Server, photo: np.ndarray, way: str, request: pytest.FixtureRequest
) -> None:
    class Interrupting:
        """The alarm is set once the call has begun, and the server cannot answer before it rings."""

        def __array__(self, *_: object, **__: object) -> np.ndarray:
            server.freeze()
            alarm.start()
            return photo

    # A shell makes the programs that it starts in the background ignore the signal.
    request.addfinalizer(functools.partial(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT)))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    alarm = threading.Timer(0.05, signal.pthread_kill, (threading.main_thread().ident, signal.SIGINT))
    with fovea.Client(server.address) as client:
        stream = client.predict(fps=30)
        with pytest.raises(KeyboardInterrupt):
            if way == "loop":
                list(client.predict([Interrupting()]))
            (stream.ask if way == "ask" else client.predict_image)(Interrupting())
        server.process.send_signal(signal.SIGCONT)
        assert client.predict_image(photo).gaze
        if way == "ask":
            with pytest.raises(fovea.CancelledError, match="open another"):
                stream.ask(photo)


def test_answers_can_be_pickled_but_clients_and_streams_cannot(client: fovea.Client, photo: np.ndarray) -> None:
    stream = client.predict(photo, faces=fovea.FaceOptions())
    answer = next(stream)
    copy = pickle.loads(pickle.dumps(answer))
    assert np.array_equal(copy.map, answer.map) and copy.faces == answer.faces != []
    for rows in (client.anticipate_table(fovea.Samples([0, 1], [(0, 0), (5, 5)])), client.list_versions("center")):
        assert rows[-1] == pickle.loads(pickle.dumps(rows))[-1]
    for thing, remedy in ((client, "client.address"), (stream, "list")):
        with pytest.raises(TypeError, match=remedy):
            pickle.dumps(thing)
