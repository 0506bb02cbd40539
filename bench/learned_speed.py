"""The time of `learned` on one thread, beside MobileNetV2 at 384x224 in ONNX Runtime, in alternating rounds."""

import io
import statistics
import time

import numpy as np
import onnxruntime
import timm
import torch
from common import data_folder, run
from suite.processes import PROGRAMS

PROGRAM = PROGRAMS / "bench-learned"
ROUNDS = 3


def peer_session() -> onnxruntime.InferenceSession:
    """The backbone alone. Its weights do not change its time."""
    backbone, file = timm.create_model("mobilenetv2_100", num_classes=0, global_pool="").eval(), io.BytesIO()
    torch.onnx.export(backbone, torch.zeros(1, 3, 224, 384), file, input_names=["picture"], dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(file.getvalue(), options)


def peer_milliseconds(session: onnxruntime.InferenceSession) -> float:
    picture, times = np.random.default_rng(1).random((1, 3, 224, 384), np.float32), []
    for _ in range(50):
        start = time.thread_time()
        session.run(None, {"picture": picture})
        times.append(1000 * (time.thread_time() - start))
    return statistics.median(times)


def main() -> None:
    data = data_folder()
    inputs = {
        "a still": sorted(data.glob("images/val/*/images/*.jpg")),
        # Faster video costs less for each frame, since motion is followed 30 times a second.
        "a video frame, sfu": sorted(data.glob("video/val/sfu/*.mp4"))[::3],
        "a video frame, find": sorted(data.glob("video/val/find/*.mp4")),
    }
    session = peer_session()
    for name, paths in inputs.items():
        rounds = [(float(run(PROGRAM, *paths)), peer_milliseconds(session)) for _ in range(ROUNDS)]
        ours, peer = (statistics.median(times) for times in zip(*rounds, strict=True))
        print(f"{name}: {ours:.2f} ms against {peer:.2f} ms, {ours / peer:.3f}")


if __name__ == "__main__":
    main()
