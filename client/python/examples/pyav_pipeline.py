"""Decodes a video, dims what people are unlikely to look at, and encodes it. Usage: pyav_pipeline.py INPUT OUTPUT"""

import sys
import tempfile
from pathlib import Path

import av
import av.container
import numpy as np

import fovea


def dim(client: fovea.Client, source: av.container.InputContainer, result: av.container.OutputContainer) -> None:
    video = result.add_stream("h264", source.streams.video[0].guessed_rate, {"crf": "20"})
    # Each input is a fovea.Frame around one of PyAV's, which was analysed as it is, with no conversion to RGB.
    for frame, answer in client.predict(source, analyses=["map"]).with_inputs():
        assert answer.map is not None
        if answer.frame.index == 0:
            encoder = video.codec_context
            encoder.width, encoder.height = answer.frame.width // 2 * 2, answer.frame.height // 2 * 2
            encoder.time_base = frame.image.time_base
        turned = np.rot90(frame.image.to_ndarray(format="rgb24"), -frame.rotation_degrees // 90)
        upright = turned[:, ::-1] if frame.mirrored else turned
        height, width = upright.shape[:2]
        # The map is coarse, and covers the whole upright picture.
        light = av.VideoFrame.from_ndarray((64 + 191 * (answer.map / answer.map.max()) ** 0.3).astype("u1"), "gray")
        shade = light.reformat(width, height).to_ndarray()[..., None].astype(np.uint16)
        dimmed = av.VideoFrame.from_ndarray((upright * shade >> 8).astype(np.uint8, order="C"), "rgb24")
        dimmed.pts, dimmed.time_base = frame.image.pts, frame.image.time_base
        result.mux(video.encode(dimmed))
    result.mux(video.encode(None))


output = Path(sys.argv[2])
if output.exists():
    sys.exit(f"{output} exists; name a new file")

with tempfile.TemporaryDirectory(dir=output.parent) as folder:  # The result appears whole, or not at all.
    draft = Path(folder, output.name)
    with fovea.local() as client, av.open(sys.argv[1]) as source, av.open(draft, "w") as result:
        dim(client, source, result)
    draft.rename(output)
