import asyncio
import itertools
import threading
from collections.abc import AsyncIterator

import numpy as np
import pytest
from scenes import watched
from support import CLIP, Server, eventually

import fovea


def test_the_same_answers(client: fovea.Client, frames: np.ndarray) -> None:
    async def slowly() -> AsyncIterator[np.ndarray]:
        for frame in frames:
            await asyncio.sleep(0)
            yield frame

    async def main() -> None:
        async with fovea.AsyncClient(client.address) as twin:

            async def gazes(source: object) -> list[fovea.Gaze]:
                return [answer.gaze async for answer in twin.predict(source, fps=30)]

            assert await asyncio.gather(gazes(slowly()), gazes(CLIP)) == expected
            assert (await twin.predict_image(frames[0])).gaze == client.predict_image(frames[0]).gaze
            async with twin.predict(fps=30) as stream:
                assert stream.info.models == ["learned@2"]
                assert [(await stream.ask(frame)).gaze for frame in frames[:3]] == expected[0][:3]
            assert [index async for index, _ in twin.predict([]).with_inputs()] == []
            with pytest.raises(fovea.NotFoundError):
                await twin.command("nonesuch")

    expected = [[answer.gaze for answer in client.predict(source, fps=30)] for source in (frames, CLIP)]
    asyncio.run(main())
    with pytest.raises(ValueError, match="AsyncClient"):
        list(client.predict(slowly(), fps=30))


def test_the_sources_exception_arrives(client: fovea.Client, photo: np.ndarray) -> None:
    async def failing() -> AsyncIterator[np.ndarray]:
        yield photo
        raise KeyError("mine")

    async def main() -> None:
        stream = fovea.AsyncClient(client.address).predict(failing(), fps=30)
        assert (await anext(stream)).gaze
        with pytest.raises(KeyError, match="mine"):
            await anext(stream)

    asyncio.run(main())


def test_a_timeout_loses_no_answer(client: fovea.Client, photo: np.ndarray) -> None:
    async def main() -> None:
        go = asyncio.Event()

        async def late() -> AsyncIterator[np.ndarray]:
            await go.wait()
            yield photo

        async with fovea.AsyncClient(client.address).predict(late(), fps=30) as stream:
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(anext(stream), 0.05)
            go.set()
            assert [answer.frame.index async for answer in stream] == [0]

    asyncio.run(main())


@pytest.mark.parametrize("way", ["break", "cancel"])
def test_leaving_early(server: Server, photo: np.ndarray, way: str) -> None:
    async def main() -> None:
        started, ended = asyncio.Event(), asyncio.Event()

        async def stalling() -> AsyncIterator[np.ndarray]:
            try:
                yield photo
                await asyncio.Event().wait()
            finally:
                ended.set()

        async def consume() -> None:
            async for _ in twin.predict(stalling(), fps=30):
                started.set()
                if way == "break":
                    break

        task = asyncio.create_task(consume())
        await started.wait()
        task.cancel()
        await asyncio.wait([task])
        await asyncio.wait_for(ended.wait(), 30)

    before, twin = set(threading.enumerate()), fovea.AsyncClient(server.address)
    asyncio.run(main())
    eventually(lambda: [call["code"] for call in server.ended_calls()] == ["CANCELLED"])
    eventually(lambda: set(threading.enumerate()) <= before)


def test_a_server_that_hangs_stalls_neither_the_loop_nor_a_thread(server: Server, photo: np.ndarray) -> None:
    async def main() -> None:
        await twin.list_models()
        server.freeze()
        for call in (twin.predict_image(photo), twin.train_faces(itertools.repeat((photo, [])), name="never")):
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(call, 0.05)

    before, twin = set(threading.enumerate()), fovea.AsyncClient(server.address)
    asyncio.run(main())
    eventually(lambda: "fovea" not in [thread.name for thread in set(threading.enumerate()) - before])


def test_tasks_that_share_a_stream_get_each_answer_once(client: fovea.Client, frames: np.ndarray) -> None:
    async def indices(stream: fovea.AsyncStream) -> list[int]:
        return [answer.frame.index async for answer in stream]

    async def main() -> list[list[int]]:
        async with fovea.AsyncClient(client.address).detect_faces(frames, fps=30) as stream:
            return await asyncio.gather(indices(stream), indices(stream))

    assert sorted(itertools.chain(*asyncio.run(main()))) == list(range(len(frames)))


def test_a_callback_that_raises_stop_iteration(client: fovea.Client, photo: np.ndarray) -> None:
    twin = fovea.AsyncClient(client.address)
    fit = twin.fit_fusion(watched(photo, 6), name="stopped", members=["faces"], on_progress=lambda _: next(iter(())))
    with pytest.raises(RuntimeError, match="StopIteration"):
        asyncio.run(asyncio.wait_for(fit, 30))
