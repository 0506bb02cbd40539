"""The server is killed, and another takes its place."""

import dataclasses
import shutil
import threading
import tracemalloc
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pytest
from scenes import throws
from support import CLIP, H264, ROOT, Server, ffmpeg

import fovea
from fovea._streams.replay import PendingRequest, ReplayLog


def through_restart(server: Server, stream: fovea.Stream, after: int) -> list:
    """The first server may answer up to a window more than `after`, so sources are longer than that."""
    answers = [next(stream) for _ in range(after)]
    server.restart()
    return answers + list(stream)


def test_a_stream_resumes(server: Server, frames: np.ndarray) -> None:
    with fovea.Client(server.address) as client:
        unbroken = list(client.predict(frames, model="gbvs", fps=30))
        answers = through_restart(server, client.predict(frames, model="gbvs", fps=30), 12)
    assert [answer.frame.index for answer in answers] == list(range(len(frames)))
    assert [answer.frame.reset for answer in answers].count("resumed") == 1
    assert all(np.array_equal(mine.map, theirs.map) for mine, theirs in zip(answers, unbroken, strict=True))


def test_frames_under_way_are_sent_again(server: Server, frames: np.ndarray) -> None:
    frozen, sent = threading.Event(), threading.Event()

    def source() -> Iterator[np.ndarray]:
        assert frozen.wait(30)
        yield from frames[:3]
        sent.set()

    with fovea.Client(server.address) as client:
        stream = client.predict(source(), fps=30)
        server.freeze()
        frozen.set()
        assert sent.wait(30)
        answers = through_restart(server, stream, 0)
        assert [answer.gaze for answer in answers] == [answer.gaze for answer in client.predict(frames[:3], fps=30)]


def test_a_stream_leaves_a_server_that_drains(start_server: Callable[..., Server], frames: np.ndarray) -> None:
    server = start_server("--grace-seconds", 0)
    with fovea.Client(server.address) as client, client.predict(frames, fps=30) as stream:
        first = next(stream)
        server.process.terminate()
        server.process.wait()
        server.start()
        assert [answer.frame.index for answer in (first, *stream)] == list(range(len(frames)))


def test_packets_resume_from_their_key_frame(server: Server, tmp_path: Path) -> None:
    path = ffmpeg(CLIP, f"-an -vf loop=3:36,setpts=N/30/TB -r 30 -g 25 {H264}", tmp_path / "long.mp4")
    with fovea.Client(server.address) as client:
        unbroken = list(client.predict(path, model="gbvs"))
        answers = through_restart(server, client.predict(fovea.read_packets(path), model="gbvs"), 45)
    assert "resumed" in [answer.frame.reset for answer in answers]
    assert all(np.array_equal(mine.map, theirs.map) for mine, theirs in zip(answers, unbroken, strict=True))


def test_versions_stay_and_track_ids_do_not(server: Server, photo: np.ndarray) -> None:
    with fovea.Client(server.address) as client:
        client.memorize(photo, [(202, 101, "old")], name="marks")
        stream = client.predict([photo] * 20, remembered="marks", faces=fovea.FaceOptions(), fps=30)
        client.memorize(photo, [(240, 104, "new")], name="marks")
        answers = through_restart(server, stream, 3)
    assert {answer.points[0].label for answer in answers} == {"old"}
    assert answers[-1].faces[0].id > answers[0].faces[0].id


def test_a_deleted_version_ends_the_stream(server: Server, photo: np.ndarray) -> None:
    with fovea.Client(server.address) as client:
        stream = client.locate(client.memorize(photo, [(202, 101)], name="marks"), [photo] * 20, fps=30)
        client.delete_model("marks", all_versions=True)
        with pytest.raises(fovea.UnavailableError, match="could not be resumed.*marks"):
            through_restart(server, stream, 1)


def test_a_live_crop_does_not_jump(server: Server, photo: np.ndarray) -> None:
    """The face creeps to the right, which a window at rest ignores, and a new one would be centred on."""
    pictures = [np.roll(photo[:288], step, axis=1) for step in range(30)]
    with fovea.Client(server.address) as client, client.predict(crop="1:1", fps=30) as stream:
        before = [stream.ask(picture) for picture in pictures[:-1]][-1]
        server.restart()
        after = stream.ask(pictures[-1])
    assert after.frame.reset == "resumed" and abs(after.crop.x - before.crop.x) <= 2


def test_a_planned_crop_resumes_with_the_frames_that_were_held_back(server: Server, tmp_path: Path) -> None:
    """The first answer comes once the planner is full, when hundreds of frames are unanswered."""
    path = ffmpeg(CLIP, f"-an -vf scale=96:64,loop=499:1,setpts=N/30/TB -r 30 -frames:v 500 {H264}", tmp_path / "a.mp4")
    with fovea.Client(server.address) as client:
        unbroken = list(client.plan_crop(path, 1, model="pqft", maps=True))
        answers = through_restart(server, client.plan_crop(path, 1, model="pqft", maps=True), 1)
    assert [answer.frame.index for answer in answers] == list(range(500))
    assert "resumed" in [answer.frame.reset for answer in answers]
    assert all(np.array_equal(mine.map, theirs.map) for mine, theirs in zip(answers, unbroken, strict=True))


def test_a_planned_crop_keeps_thumbnails_that_give_the_same_maps(server: Server, photo: np.ndarray) -> None:
    """The shot is too short to be settled before its end, so all of its frames are held."""
    count, wide = 60, np.tile(photo[:360], (2, 3, 1))[:, :1280]
    held = []

    def source(*, breaks: bool) -> Iterator[np.ndarray]:
        for step in range(count):
            if breaks and step == count - 2:
                held.append(tracemalloc.get_traced_memory()[0])
                server.restart()
            yield np.roll(wide, step, axis=1)

    with fovea.Client(server.address) as client:
        unbroken = list(client.plan_crop(source(breaks=False), "9:16", maps=True, fps=30))
        tracemalloc.start()
        try:
            answers = list(client.plan_crop(source(breaks=True), "9:16", maps=True, fps=30))
        finally:
            tracemalloc.stop()
    assert held[0] < count * wide.nbytes / 2
    assert all(np.array_equal(mine.map, theirs.map) for mine, theirs in zip(answers, unbroken, strict=True))
    assert all(abs(mine.window.x - theirs.window.x) < 32 for mine, theirs in zip(answers, unbroken, strict=True))


def test_unanswered_frames_are_kept_up_to_a_gibibyte() -> None:
    log, request = ReplayLog(warm_up=0), bytes(10 << 20)
    for index in range(110):
        log.add(PendingRequest(index, request))
    assert sum(len(pending.request) for pending in log.requests()) == 102 * len(request)
    assert not log.requests()[-1].kept
    for index in range(110):
        log.answer(index)
    for index in range(110, 210):
        log.add(PendingRequest(index, request))
    assert all(pending.kept for pending in log.unanswered.values())


def test_a_move_is_commanded_once(server: Server, photo: np.ndarray) -> None:
    def saccade(time: float, head: fovea.HeadState) -> fovea.SaccadeDecision:
        return stream.ask(fovea.Frame(photo[:192, 160:416], time_seconds=time, head=head)).decision.saccade

    with fovea.Client(server.address) as client:
        client.import_model((ROOT / "tests/fixtures/motor-maps/sparse.fovea").read_bytes(), name="head")
        stream = client.predict(decision=fovea.DecisionOptions(motor_map="head"))
        assert saccade(1, fovea.HeadState(fovea.Motion())).move.number == 1
        server.restart()
        assert saccade(1.1, fovea.HeadState(fovea.Motion())).hold == "unsettled"
        assert saccade(3, fovea.HeadState(fovea.Motion(), last_move=1, stopped_seconds=2)).move.number == 2


def test_a_list_of_stills_goes_on_with_its_versions(server: Server, photo: np.ndarray) -> None:
    with fovea.Client(server.address) as client:
        examples = [(photo, next(client.detect_faces(photo)).faces)] * 3
        client.train_faces(examples, name="mine")
        stream = client.detect_faces([photo[20:200:2, 140:320:2]] * 600, stills=True, model="mine", min_score=0)
        client.train_faces([(photo[::-1], examples[0][1])] * 3, name="mine")
        answers = through_restart(server, stream, 1)
    assert [answer.frame.index for answer in answers] == list(range(600))
    assert answers[0].faces and all(answer.faces == answers[0].faces for answer in answers)


def test_positions_resume(server: Server) -> None:
    samples, truth = throws(1)
    with fovea.Client(server.address) as client, client.anticipate_samples(space="metres") as stream:
        stream.ask(fovea.Samples(samples.time_seconds[:-1], samples.position[:-1]))
        server.restart()
        (ball,) = stream.ask(fovea.Samples(samples.time_seconds[-1], samples.position[-1]))
    assert dataclasses.astuple(ball.ahead.position) == pytest.approx(truth[-1], abs=0.05)


def test_training_starts_again_only_if_its_input_can(server: Server, photo: np.ndarray) -> None:
    class Examples(list):
        restarts = 1

        def __iter__(self) -> Iterator:
            yield self[0]
            if self.restarts:
                self.restarts = 0
                server.restart()
            yield from self[1:]

    with fovea.Client(server.address) as client:
        examples = [(photo, next(client.detect_faces(photo)).faces)] * 3
        assert client.train_faces(Examples(examples), name="faces-of-mine").version == 1
        with pytest.raises(fovea.UnavailableError, match="only once"):
            client.train_faces(iter(Examples(examples)), name="faces-of-mine")
        assert len(client.list_versions("faces-of-mine")) == 1


def test_patience_ends(server: Server, photo: np.ndarray) -> None:
    with fovea.Client(server.address, retry_seconds=0.2) as client, client.predict(fps=30) as stream:
        server.kill()
        with pytest.raises(fovea.UnavailableError, match="could not be resumed"):
            stream.ask(photo)
        with pytest.raises(ConnectionError, match="does not answer"):
            client.list_models()


def test_a_server_that_was_never_there_is_not_waited_for(server: Server, caplog: pytest.LogCaptureFixture) -> None:
    server.kill()
    with fovea.Client(server.address) as client, pytest.raises(fovea.UnavailableError, match="check the address"):
        client.list_models()
    assert not caplog.records


def test_a_restored_namesake_ends_the_stream(server: Server, photo: np.ndarray) -> None:
    with fovea.Client(server.address) as client:
        client.memorize(photo, [(202, 101)], name="marks")
        with client.locate("marks", fps=30) as stream:
            assert [model.role for model in stream.info.pinned_models] == ["points"]
            server.kill()
            shutil.rmtree(server.socket.with_name("state"))
            server.start()
            assert client.memorize(photo, [(240, 104)], name="marks").version.version == 1
            with pytest.raises(fovea.UnavailableError, match="marks@1 has other content"):
                stream.ask(photo)
