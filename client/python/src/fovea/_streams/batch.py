"""The RPCs that take a whole data set on the caller's thread, and end in one result."""

from collections import deque
from collections.abc import Callable
from typing import TypeVar

from .._api import Message, find_rpc
from .._from_proto import from_proto
from .._pictures.encode import encode
from .._pictures.frame import Frame
from .._to_proto import with_fields
from .._transport.call import Call, open_call
from .._transport.connection import Connection
from ..errors import FoveaError, UnavailableError, with_frame_name

T = TypeVar("T")


class Batch:
    """One attempt. A bad frame ends it before anything is stored."""

    def __init__(self, call: Call, request: Callable[[], Message], info: Message) -> None:
        self._call = call
        self._request = request
        self.info = info
        self._unanswered: deque[tuple[str, object]] = deque()
        self.on_answer: Callable[[Message], None] = lambda answer: None

    def send_without_answer(self, **step: object) -> None:
        """Sends a request that gets no answer."""
        self._call.send(with_fields(self._request(), **step).SerializeToString())

    def send(self, request: bytes, label: str, origin: object = None) -> None:
        self._call.send(request)
        self._unanswered.append((label, origin))
        if len(self._unanswered) >= self.info.window:  # Frames that go in a burst cost fewer wake-ups.
            self._await_answers(self.info.window // 2)

    def send_frame(self, path: str, frame: Frame, index: int, label: str, /, **step: object) -> None:
        """`path` is where the frame goes in the request, and `step` is the rest of that."""
        request = with_fields(self._request(), **step)
        try:
            encoded = encode(frame, self.info.long_side, index=index).within(request, path)
        except FoveaError as error:
            raise type(error)(f"{label}, {with_frame_name(error, frame.image, index)}") from None
        self.send(encoded, label, frame.image)

    def finish(
        self, result: str, *, commit: bool = True, on_progress: Callable[[float], object] | None = None
    ) -> Message:
        self._await_answers(0)
        if commit:
            self.send_without_answer(commit={})
        self._call.finish_sending()
        while not (response := self._call.expect()).HasField(result):
            if on_progress:
                on_progress(response.progress)
        self._call.end()
        return getattr(response, result)

    def _await_answers(self, still_unanswered: int) -> None:
        while len(self._unanswered) > still_unanswered:
            label, origin = self._unanswered.popleft()
            response = self._call.expect()
            answer = getattr(response, response.WhichOneof("step"))
            status = getattr(answer, "frame", answer)
            if status.HasField("error"):
                error = with_frame_name(from_proto(status.error), origin, status.index)
                raise type(error)(f"{label}, {error}")
            self.on_answer(answer)


def run_batch(connection: Connection, name: str, opening: object, work: Callable[[Batch], T], *, repeatable: bool) -> T:
    """Only the server has the sums so far, so after an outage the work starts again, if its input can be read again."""
    rpc = find_rpc(name)
    request = with_fields(rpc.request(), open=opening)
    lost: UnavailableError | None = None

    def attempt() -> T | None:
        nonlocal lost
        call, info = open_call(connection, rpc, request)
        with call:
            try:
                return work(Batch(call, rpc.request, info))
            except UnavailableError as outage:
                if repeatable:
                    raise
                lost = outage
                return None

    result = connection.retrying(attempt)
    if result is None:
        raise UnavailableError(f"{lost}; the input can be read only once, so give lists to have it tried again")
    return result
