"""The bytes of a pipe or a web file, for reading the header fields that libav does not report."""

import base64
import http.client
import io
import os
import urllib.parse
import urllib.request
from typing import IO, Any

from .._pictures.still_formats import HEAD_BYTES, is_single_image_format
from .network import SILENCE_SECONDS

MAX_STILL_BYTES = 256 << 20
_MAX_KEPT_BYTES = 16 << 20
_LONGEST_SKIP = 1 << 20  # Up to here, reading on is quicker than a new request.


class WatchedPipe:
    """A pipe for libav to read. It keeps the start, or all of a still, and counts the rest."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self.start = io.BytesIO()
        self.size = 0
        self._pipe = pipe
        self._most_kept = _MAX_KEPT_BYTES

    def read(self, count: int) -> bytes:
        data = self._pipe.read(count)
        if self.size < self._most_kept:
            self.start.seek(self.size)
            self.start.write(data)
        if self.size < HEAD_BYTES <= self.size + len(data) and is_single_image_format(
            self.start.getvalue()[:HEAD_BYTES]
        ):
            self._most_kept = MAX_STILL_BYTES
        self.size += len(data)
        return data

    def whole(self) -> bytes | None:
        """All its bytes, unless they are more than it keeps. Nothing is left for libav then."""
        while self.size <= self._most_kept and self.read(1 << 20):
            pass
        return self.start.getvalue() if self.size <= self._most_kept else None


class WebFile(io.RawIOBase):
    """A file of known size on a web site. It raises OSError if the site fails."""

    def __init__(self, url: str, size: int) -> None:
        parts = urllib.parse.urlsplit(url)
        credentials, _, host = parts.netloc.rpartition("@")
        self._url = urllib.parse.quote(parts._replace(netloc=host).geturl(), safe="%/:=&?~#+!$,;'@()*[]")
        self._credentials = base64.b64encode(urllib.parse.unquote_to_bytes(credentials)).decode()
        self._size = size
        self._position = 0
        self._reply: Any = None
        self._reply_position = 0
        self._takes_ranges = True

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._size}[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        ahead = self._position - self._reply_position
        try:
            if self._reply is None or ahead < 0 or (ahead > _LONGEST_SKIP and self._takes_ranges):
                self._request()
            while skipped := self._reply.read(min(self._position - self._reply_position, _LONGEST_SKIP)):
                self._reply_position += len(skipped)
            count: int = self._reply.readinto(buffer)
        except (http.client.HTTPException, ValueError):
            raise OSError("the site's reply is broken") from None
        self._position = self._reply_position = self._position + count
        return count

    def close(self) -> None:
        if self._reply is not None:
            self._reply.close()
        super().close()

    def _request(self) -> None:
        if self._reply is not None:
            self._reply.close()
        request = urllib.request.Request(self._url, headers={"Range": f"bytes={self._position}-"})
        if self._credentials:
            request.add_unredirected_header("Authorization", f"Basic {self._credentials}")
        self._reply = urllib.request.urlopen(request, timeout=SILENCE_SECONDS)
        self._takes_ranges = self._reply.status == http.HTTPStatus.PARTIAL_CONTENT
        self._reply_position = self._position if self._takes_ranges else 0
