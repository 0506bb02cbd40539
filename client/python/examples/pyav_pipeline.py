"""Decodes a video, dims what people are unlikely to look at, and encodes it. Usage: pyav_pipeline.py INPUT OUTPUT"""

import os
import sys

import av
import numpy as np

import fovea

if os.path.exists(sys.argv[2]):
    sys.exit(f"{sys.argv[2]} exists; name a new file")

with fovea.local() as client, av.open(sys.argv[1]) as source, av.open(sys.argv[2], "w") as result:
    video = result.add_stream("h264", source.streams.video[0].guessed_rate, {"crf": "20"})
    # PyAV's frames go in as they are, with their times, colour tags and rotation. Nothing converts them to RGB first.
    for frame, answer in client.predict(source.decode(video=0), analyses=["map"]).with_inputs():
        assert answer.map is not None
        upright = np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90))
        height, width = upright.shape[:2]
        # The map is coarse, and covers the whole upright picture.
        light = av.VideoFrame.from_ndarray((64 + 191 * (answer.map / answer.map.max()) ** 0.3).astype("u1"), "gray")
        shade = light.reformat(width, height).to_ndarray()[..., None].astype(np.uint16)
        dimmed = av.VideoFrame.from_ndarray((upright * shade >> 8).astype(np.uint8, order="C"), "rgb24")
        dimmed.pts, dimmed.time_base = frame.pts, frame.time_base
        if answer.frame.index == 0:
            video.width, video.height, video.codec_context.time_base = width, height, frame.time_base
        result.mux(video.encode(dimmed))
    result.mux(video.encode(None))
