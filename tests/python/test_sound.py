"""The sound that the clients send, as a proxy before the server sees it."""

import asyncio
import logging
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import grpc
import numpy as np
import pytest
from support import command_line

import fovea
from fovea._api import find_rpc
from fovea._streams.pump import Pump

CLICK = 0.52
WAVE = f"0.8*exp(-pow((t-{CLICK})*4000,2))"
PICTURES = np.zeros((20, 48, 64, 3), np.uint8)


class Tap(grpc.GenericRpcHandler):
    """Passes streams on, and keeps the frames of the latest."""

    def __init__(self, channel: grpc.Channel, address: str) -> None:
        self.address = address
        self.frames: list[Any] = []
        self.is_old = False  # It answers as a server that knows no sound.
        self.break_at: int | None = None  # The call fails once, at this answer.
        self._channel = channel

    def service(self, details: Any) -> Any:
        rpc = find_rpc(details.method.removeprefix("/fovea.v1."))

        def kept(requests: Iterable[bytes]) -> Iterator[bytes]:
            frames = self.frames = []
            for request in requests:
                if (parsed := rpc.request.FromString(request)).HasField("frame"):
                    frames.append(parsed.frame)
                yield request

        def relay(requests: Iterable[bytes], context: Any) -> Iterator[bytes]:
            for count, reply in enumerate(self._channel.stream_stream(details.method)(kept(requests))):
                response = rpc.response.FromString(reply)
                if self.is_old and response.HasField("opened"):
                    response.opened.ClearField("sound_seconds")
                if count == self.break_at:
                    self.break_at = None
                    context.abort(grpc.StatusCode.UNAVAILABLE, "gone")
                yield response.SerializeToString()

        return grpc.stream_stream_rpc_method_handler(relay)

    def clicks(self) -> dict[int, float]:
        """When each frame that brings the click has it, by the frame's time in milliseconds."""
        found = {}
        for frame in self.frames:
            sound = frame.sound
            samples = np.frombuffer(sound.samples, "<i2").reshape(-1, sound.channels or 1)[:, 0]
            if samples.max(initial=0) > 5000:
                found[round(1000 * frame.time_seconds)] = sound.start_seconds + samples.argmax() / sound.rate
        return found

    def has_sound(self) -> bool:
        assert len(self.frames) == 20
        return any(frame.HasField("sound") for frame in self.frames)


@pytest.fixture
def tap(client: fovea.Client) -> Iterator[Tap]:
    with tempfile.TemporaryDirectory() as folder, grpc.insecure_channel(client.address) as channel:
        tap = Tap(channel, f"unix:{folder}/tap")
        proxy = grpc.server(ThreadPoolExecutor(4), handlers=[tap])
        proxy.add_insecure_port(tap.address)
        proxy.start()
        yield tap
        proxy.stop(None).wait()


@pytest.fixture
def tapped(tap: Tap) -> Iterator[fovea.Client]:
    with fovea.Client(tap.address) as client:
        yield client


def click_clip(path: Path, options: str = "-c:a aac", wave: str = f"'{WAVE}':s=48000:d=1") -> Path:
    command = f"ffmpeg -v error -f lavfi -i testsrc=s=1440x96:r=20:d=1 -f lavfi -i aevalsrc={wave}"
    command += f" -c:v libx264 -preset ultrafast -pix_fmt yuv420p -bf 3 {options}"
    subprocess.run([*command.split(), path], check=True)
    return path


@pytest.fixture(scope="module")
def clip(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return click_clip(tmp_path_factory.mktemp("sound") / "click.mp4")


def click_on(frames: Iterable[int], click: float = CLICK) -> Any:
    return pytest.approx(dict.fromkeys(frames, click), abs=1.01 / 16000)


HEARD = click_on([550, 600, 650, 700])


@pytest.mark.parametrize(
    ("name", "options", "wave"),
    [
        ("primed.mp4", "-c:a aac", f"'{WAVE}':s=44100:d=1"),
        ("opposite.ts", "-c:a mp2", f"'{WAVE}|-{WAVE}':s=48000:d=1"),
        ("centre.mov", "-c:a pcm_s24le", f"'0|0|{WAVE}|0|0|0':s=48000:d=0.6:c=5.1"),
        ("unnamed.mkv", "-c:a pcm_s16le", f"'0|0|{WAVE}':s=48000:d=0.6"),
        ("gap.mkv", r"-c:a pcm_s16le -af aselect=not(between(t\,0.1\,0.4))", f"'{WAVE}':s=16000:d=1"),
        (
            "second.mkv",
            "-c:a pcm_s16le -map 0 -map 1 -map 1 -filter:a:0 volume=0 -disposition:a:0 0 -disposition:a:1 default",
            f"'{WAVE}':s=32000:d=1",
        ),
    ],
)
def test_both_clients_send_the_same_sound(
    tap: Tap, tapped: fovea.Client, tmp_path: Path, name: str, options: str, wave: str
) -> None:
    path = click_clip(tmp_path / name, options, wave)
    command_line(tap.address, "faces", path)
    assert tap.clicks() == HEARD
    theirs = tap.frames
    list(tapped.detect_faces(path))
    assert tap.clicks() == HEARD
    for mine, other in zip(tap.frames, theirs, strict=True):
        assert mine.pixels.width == other.pixels.width == 720
        assert mine.sound.start_seconds == pytest.approx(other.sound.start_seconds, abs=1e-6)
        first, second = (np.frombuffer(frame.sound.samples, "<i2") for frame in (mine, other))
        np.testing.assert_allclose(first, second, atol=8)


def test_sound_follows_a_join_where_the_clock_restarts(tap: Tap, tapped: fovea.Client, tmp_path: Path) -> None:
    parts = [click_clip(tmp_path / f"{rate}.ts", wave=f"'{WAVE}':s={rate}:d=0.9") for rate in (48000, 32000)]
    (tmp_path / "joined.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    list(tapped.detect_faces(tmp_path / "joined.ts"))
    assert {time: click for time, click in tap.clicks().items() if time > 1000} == click_on(
        [1550, 1600, 1650, 1700], 1 + CLICK
    )


@pytest.mark.parametrize(
    "command", ["predict --analyses faces --write jsonl --out {}", "crop --aspect 1:1", "encode --aspect 1:1 --out {}"]
)
def test_commands_send_sound_unless_told_not_to(tap: Tap, clip: Path, tmp_path: Path, command: str) -> None:
    command_line(tap.address, *command.format(tmp_path / "a").split(), clip)
    assert tap.clicks() == HEARD
    command_line(tap.address, *command.format(tmp_path / "b").split(), clip, "--ignore-sound")
    assert not tap.has_sound()


def test_no_sound_leaves_unless_it_is_used_and_allowed(
    tap: Tap, tapped: fovea.Client, clip: Path, tmp_path: Path
) -> None:
    for source in (clip, fovea.read_video(clip), fovea.read_packets(clip)):
        list(tapped.detect_faces(source, sound=False))
        assert not tap.has_sound()
    list(tapped.predict(fovea.read_video(clip), model="center"))
    assert not tap.has_sound()
    command_line(tap.address, "predict", clip, "--analyses", "map", "--write", "maps", "--out", tmp_path)
    assert not tap.has_sound()
    tap.is_old = True
    list(tapped.detect_faces(clip))
    assert not tap.has_sound()
    command_line(tap.address, "faces", clip)
    assert not tap.has_sound()


def test_frames_that_a_resumed_crop_sends_again_keep_their_sound(tap: Tap, tapped: fovea.Client, clip: Path) -> None:
    def by_command_line() -> object:
        return command_line(tap.address, "crop", clip, "--aspect", "1:1")

    for crop in (by_command_line, lambda: list(tapped.plan_crop(clip, "1:1"))):
        tap.break_at = 18
        crop()
        assert tap.frames[12].pixels.width == 360  # It was kept as a thumbnail.
        assert tap.clicks() == HEARD


def test_chosen_frames_bring_their_whole_spans(tap: Tap, tapped: fovea.Client, clip: Path) -> None:
    list(tapped.detect_faces(list(fovea.read_video(clip))[11::3]))
    assert tap.clicks() == click_on([550, 700])


def test_packets_bring_each_sample_once_and_in_time(tap: Tap, tapped: fovea.Client, clip: Path) -> None:
    list(tapped.detect_faces(fovea.read_packets(clip)))
    assert list(tap.clicks().values()) == pytest.approx([CLICK], abs=1 / 16000)
    assert sorted(tap.frames, key=lambda frame: frame.time_seconds) != tap.frames
    samples = 0
    for frame in tap.frames:
        samples += len(frame.sound.samples) // 2
        assert samples >= round(16000 * frame.time_seconds)
    assert samples == 16000 * 0.95


def click_array(rate: int) -> np.ndarray:
    return 0.8 * np.exp(-(((np.arange(rate) / rate - CLICK) * 4000) ** 2))


@pytest.mark.parametrize("dtype", [np.float32, np.int16, np.int32])
def test_an_array_for_the_whole_video(tap: Tap, tapped: fovea.Client, dtype: Any) -> None:
    scale = 1 if dtype is np.float32 else np.iinfo(dtype).max
    stereo = (scale * np.stack([click_array(44100)] * 2, axis=1)).astype(dtype)
    list(tapped.detect_faces(PICTURES, fps=20, sound=fovea.Sound(stereo, 44100, start_seconds=0.1)))
    assert tap.clicks() == click_on([650], CLICK + 0.1)
    assert np.frombuffer(tap.frames[13].sound.samples, "<i2").max() == pytest.approx(0.8 * 32768, abs=2)


def test_arrays_for_each_frame_under_asyncio(tap: Tap) -> None:
    async def frames() -> Any:
        for index, piece in enumerate(np.split(click_array(48000), 20)):
            yield fovea.Frame(PICTURES[index], time_seconds=(index + 1) / 20, sound=fovea.Sound(piece, 48000))

    async def detect() -> None:
        async with fovea.AsyncClient(tap.address) as client:
            assert len([answer async for answer in client.detect_faces(frames())]) == 20

    asyncio.run(detect())
    assert tap.clicks() == click_on([550])


def test_a_dropped_frames_sound_goes_with_the_next(
    tap: Tap, tapped: fovea.Client, monkeypatch: pytest.MonkeyPatch
) -> None:
    def frames() -> Iterator[fovea.Frame]:
        reused = np.zeros(2400, np.int16)
        for index, piece in enumerate(np.split(click_array(48000), 20)):
            reused[:] = 32767 * piece
            yield fovea.Frame(PICTURES[index], time_seconds=(index + 1) / 20, sound=fovea.Sound(reused, 48000))

    has_room = iter([index in (0, 12) for index in range(20)])
    monkeypatch.setattr(Pump, "admits", lambda _: next(has_room))
    list(tapped.detect_faces(frames(), live=True))
    assert tap.clicks() == click_on([650])
    assert len(tap.frames[1].sound.samples) / 2 / 48000 == pytest.approx(0.2, abs=0.005)


@pytest.mark.parametrize(
    ("sound", "words"),
    [
        (fovea.Sound(np.zeros((2, 800)), 16000), r"(samples, channels)"),
        (fovea.Sound(np.zeros(800, np.uint8), 16000), "uint8"),
        (fovea.Sound(np.full(800, np.nan), 16000), "not finite"),
        (fovea.Sound(np.zeros(800), 0), "rate is 0"),
        (fovea.Sound(np.zeros(800), 4000), "from 8000 to 192000"),
        (fovea.Sound(np.zeros(48000), 16000), "limit of 2 s"),
        (np.zeros(800), "fovea.Sound(samples, rate)"),
    ],
)
def test_bad_sound_fails_its_frame_alone(client: fovea.Client, sound: Any, words: str) -> None:
    frames = [fovea.Frame(PICTURES[0], sound=each) for each in (None, sound, None)]
    before, bad, after = (answer.frame.error for answer in client.detect_faces(frames, fps=20, keep_going=True))
    assert before is None and after is None
    assert words in str(bad)


def test_sound_that_cannot_be_decoded_costs_one_warning(
    client: fovea.Client, tmp_path: Path, caplog: pytest.LogCaptureFixture
) -> None:
    unknown = click_clip(tmp_path / "unknown.mkv")
    unknown.write_bytes(unknown.read_bytes().replace(b"A_AAC", b"A_XYZ"))
    for path in (unknown, click_clip(tmp_path / "damaged.mkv", "-c:a flac -frame_size 1024 -bsf:a noise=amount=1")):
        caplog.clear()
        with caplog.at_level(logging.WARNING, "fovea"):
            assert len(list(client.detect_faces(path))) == 20
        assert ["lips alone" in line for line in caplog.messages] == [True]
