"""The client for asyncio. Each method is that of Client, with the same arguments."""

import functools
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar, Unpack

from .._calls.saccades import Calibration, Commands, MapSession
from .._client import Client
from .._streams.stream import Answer, Stream
from .._transport.access import Access
from ..messages import Device
from .stream import AsyncStream
from .worker import in_thread

P = ParamSpec("P")
T = TypeVar("T")
Blocking = TypeVar("Blocking", bound=Client | MapSession)
Session = TypeVar("Session", bound=MapSession)


class _Wrapper(Generic[Blocking]):
    def __init__(self, blocking: Blocking) -> None:
        self._blocking = blocking

    async def close(self) -> None:
        await in_thread(self._blocking.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


def _awaited(method: Callable[Concatenate[Any, P], T]) -> Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]:
    @functools.wraps(method)
    async def call(self: _Wrapper[Any], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await in_thread(lambda: method(self._blocking, *args, **kwargs))

    return call


def _streamed(
    method: Callable[Concatenate[Any, P], Stream[Answer]],
) -> Callable[Concatenate[Any, P], AsyncStream[Answer]]:
    @functools.wraps(method)
    def call(self: _Wrapper[Any], /, *args: P.args, **kwargs: P.kwargs) -> AsyncStream[Answer]:
        return AsyncStream(lambda: method(self._blocking, *args, **kwargs))

    return call


def _wrapped(
    method: Callable[Concatenate[Any, P], Session], wrapper: Callable[[Session], T]
) -> Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]:
    @functools.wraps(method)
    def call(client: Client, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return wrapper(method(client, *args, **kwargs))

    return _awaited(call)


class AsyncCommands(_Wrapper[Commands]):
    decide = _awaited(Commands.decide)
    query = _awaited(Commands.query)
    store = _awaited(Commands.store)

    @property
    def map(self) -> str:
        return self._blocking.map

    @property
    def device(self) -> Device:
        return self._blocking.device


class AsyncCalibration(_Wrapper[Calibration]):
    look = _awaited(Calibration.look)
    query = _awaited(Calibration.query)
    store = _awaited(Calibration.store)


class AsyncClient(_Wrapper[Client]):
    """Sources may also be asynchronous iterables. Cancelling a task cancels its call."""

    def __init__(
        self, address: str | Client | None = None, *, retry_seconds: float = 30, **access: Unpack[Access]
    ) -> None:
        """Takes what Client takes, or takes over a client, as in AsyncClient(fovea.local())."""
        if not isinstance(address, Client):
            address = Client(address, retry_seconds=retry_seconds, **access)
        super().__init__(address)

    @property
    def address(self) -> str:
        return self._blocking.address

    predict = _streamed(Client.predict)
    predict_image = _awaited(Client.predict_image)
    plan_crop = _streamed(Client.plan_crop)
    plan_edit = _awaited(Client.plan_edit)
    plan_edits = _awaited(Client.plan_edits)
    compute_maps = _streamed(Client.compute_maps)
    score = _awaited(Client.score)
    fit_fusion = _awaited(Client.fit_fusion)
    detect_faces = _streamed(Client.detect_faces)
    train_faces = _awaited(Client.train_faces)
    anticipate = _streamed(Client.anticipate)
    anticipate_samples = _streamed(Client.anticipate_samples)
    anticipate_table = _awaited(Client.anticipate_table)
    train_trajectory = _awaited(Client.train_trajectory)
    memorize = _awaited(Client.memorize)
    locate = _streamed(Client.locate)
    command = _wrapped(Client.command, AsyncCommands)
    calibrate = _wrapped(Client.calibrate, AsyncCalibration)
    upload = _awaited(Client.upload)
    list_models = _awaited(Client.list_models)
    get_model = _awaited(Client.get_model)
    list_versions = _awaited(Client.list_versions)
    set_alias = _awaited(Client.set_alias)
    remove_alias = _awaited(Client.remove_alias)
    delete_model = _awaited(Client.delete_model)
    export_model = _awaited(Client.export_model)
    import_model = _awaited(Client.import_model)
