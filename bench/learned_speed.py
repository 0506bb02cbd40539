"""The time of `learned` on one thread, held to AVX2, beside UNISAL in ONNX Runtime, in alternating rounds.

UNISAL's time leaves out its preprocessing and its final blur. ONNX Runtime uses the CPU's widest instructions.
"""

import itertools
import statistics
import time
from pathlib import Path

import numpy as np
from common import data_folder, run
from suite.processes import PROGRAMS, hold_to_avx2
from unisal_peer import VIDEO_DOMAINS, frames_of, packaged_session, video_model

ROUNDS = 3
PEER_FRAMES = 20


def own_milliseconds(inputs: list[Path]) -> float:
    return float(run(PROGRAMS / "bench-learned", *inputs))


def peer_milliseconds(clip: Path) -> float:
    frames = list(itertools.islice(frames_of(clip), PEER_FRAMES))
    video, times = video_model(VIDEO_DOMAINS[0], frames[0].shape), []
    state = video.first_state
    for picture in [video.input_of(frame) for frame in frames]:
        start = time.thread_time()
        state = video.step(picture, state)[1]
        times.append(1000 * (time.thread_time() - start))
    return statistics.median(times)


def packaged_milliseconds() -> float:
    session, times = packaged_session(), []
    picture = np.random.default_rng(0).normal(size=session.get_inputs()[0].shape).astype(np.float32)
    for _ in range(PEER_FRAMES):
        start = time.thread_time()
        session.run(None, {"input": picture})
        times.append(1000 * (time.thread_time() - start))
    return statistics.median(times)


def main() -> None:
    data = data_folder()
    stills = sorted(data.glob("images/val/*/images/*.jpg"))
    # Faster video costs less for each frame, since motion is followed 30 times a second.
    videos = {"sfu": sorted(data.glob("video/val/sfu/*.mp4"))[::3], "find": sorted(data.glob("video/val/find/*.mp4"))}
    for name, inputs in {"stills": stills, **videos}.items():
        print(f"{name}, with the widest instructions: {own_milliseconds(inputs):.2f} ms")
    hold_to_avx2()
    print(f"stills, with AVX2: {own_milliseconds(stills):.2f} ms")
    for name, clips in videos.items():
        rounds = [
            (own_milliseconds(clips), peer_milliseconds(clips[0]), packaged_milliseconds()) for _ in range(ROUNDS)
        ]
        ours, *peers = (statistics.median(times) for times in zip(*rounds, strict=True))
        for kind, peer in zip(("recurrent", "packaged"), peers, strict=True):
            print(f"{name}, with AVX2: {ours:.2f} ms against the {kind} UNISAL's {peer:.2f} ms, 1/{peer / ours:.1f}")


if __name__ == "__main__":
    main()
