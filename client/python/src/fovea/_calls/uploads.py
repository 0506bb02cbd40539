from .._api import find_rpc
from .._from_proto import from_proto
from .._pictures.encode import encode
from .._pictures.frame import Picture, PixelFormat
from ..messages import Upload
from .base import Calls


class UploadCalls(Calls):
    def upload(self, picture: Picture, *, format: PixelFormat | None = None) -> Upload:
        """Leaves a picture on the server for a while. The result stands for it in later calls to that same server."""
        rpc = find_rpc("FrameService/Upload")
        request = encode(picture, 0, layout=format).within(rpc.request(), "frame")
        upload: Upload = from_proto(self._connection.ask(rpc, request))  # A stream of one message needs no thread.
        if upload.error:
            raise upload.error
        return upload
