"""The Python client's side of python_client.py. Usage: python_client_jobs.py blocking|asyncio ADDRESS JOB...

file VIDEO                          predicts a video, decoding included
arrays RAW_BGR WIDTH HEIGHT COUNT   streams COUNT frames from memory
calls RAW_BGR WIDTH HEIGHT COUNT    predicts them as stills, each call after the last has ended

For each line of input it runs the job, and prints the answers, the seconds and the seconds of CPU time.
"""

import asyncio
import sys
import time

import numpy as np

import fovea

style, address, job, path, *numbers = sys.argv[1:]
frames = []
if numbers:
    width, height, count = map(int, numbers)
    distinct = np.fromfile(path, np.uint8).reshape(-1, height, width, 3)
    frames = [distinct[index % len(distinct)] for index in range(count)]
client = fovea.Client(address)


def blocking() -> int:
    if job == "calls":
        return sum(client.predict_image(frame, format="bgr").gaze is not None for frame in frames)
    stream = client.predict(frames, format="bgr", fps=25) if frames else client.predict(path)
    return sum(answer.gaze is not None for answer in stream)


async def asynchronous() -> int:
    twin = fovea.AsyncClient(client)
    if job == "calls":
        return sum([(await twin.predict_image(frame, format="bgr")).gaze is not None for frame in frames])
    stream = twin.predict(frames, format="bgr", fps=25) if frames else twin.predict(path)
    return sum([answer.gaze is not None async for answer in stream])


for _ in sys.stdin:
    start, cpu_start = time.perf_counter(), time.process_time()
    answers = blocking() if style == "blocking" else asyncio.run(asynchronous())
    print(answers, time.perf_counter() - start, time.process_time() - cpu_start, flush=True)
