"""What libav may do on the network. Left alone, the one in PyAV 18 takes any certificate."""

import re
import ssl
import urllib.parse
import warnings
from typing import Any

import av

from ..errors import InvalidArgumentError, UnavailableError

SILENCE_SECONDS = 15
# No protocol here reaches a local file. Those that end in "s" work only through "tls".
_PROTOCOLS_WITHOUT_TLS = "http,https,rtsp,rtsps,rtmp,rtmps,rtp,srtp,udp,tcp,srt,rist,ftp,httpproxy,crypto"
# These open their parts without the options that demand a certificate, so they get no TLS at all.
_PLAYLISTS = {"hls", "dash", "imf", "concat"}
_IN_PLAYLISTS = "hls,dash,mpegts,mp4,matroska,aac,ac3,eac3,mp3,webvtt"

# A site without TLS has no use for the options that demand a certificate, but might have redirected to one with it.
warnings.filterwarnings("ignore", "The demuxer did not use these options", module=__name__)


def display_name(name: str) -> str:
    """A URL keeps its scheme and host alone, since a password or a key can stand in any other part."""
    scheme, separator, rest = name.partition("://")
    if not separator:
        return name
    authority, *after = re.split(r"[/?#]", rest, maxsplit=1)
    host = authority.rpartition("@")[2]
    # People write passwords with a bare "/", "?" or "@", before the host or in the path. Then no part is safe.
    if "@" in "".join(after) or not re.fullmatch(r"(\[[\da-fA-F:.]+\]|[\w.-]*)(:\d{1,5})?", host):
        return f"{scheme}://..."
    return f"{scheme}://{host}/..." if any(after) else f"{scheme}://{host}"


def open_url(url: str, name: str, **settings: Any) -> Any:
    """`name` stands for it in messages; `settings` go to av.open(). A bad file on a site raises InvalidDataError."""
    if url.startswith("rtmps") and urllib.parse.urlsplit(url).password:
        raise InvalidArgumentError(
            f"cannot open {name}: RTMP sends a password on a second connection, whose certificate PyAV may leave "
            "unchecked; use the fovea command, or give av.open(url), which may take any certificate"
        )

    def attempt(**options: str) -> Any:
        options |= {"rtsp_flags": "prefer_tcp"} if url.startswith("rtsp") else {}
        return av.open(url, container_options=options, timeout=SILENCE_SECONDS, **settings)

    others = ",".join(av.formats_available - _PLAYLISTS)
    try:
        return attempt(protocol_whitelist=f"{_PROTOCOLS_WITHOUT_TLS},tls", format_whitelist=others, **_trust())
    except av.FFmpegError as error:
        is_web = url.startswith(("http:", "https:"))
        if is_web and isinstance(error, av.InvalidDataError):
            raise
        if not (is_web and isinstance(error, av.error.ArgumentError)):  # That is how a playlist is refused.
            remedy = "check the address"
            if url.startswith(("https", "rtsps", "rtmps")):
                remedy += ", and name a private authority's certificate in SSL_CERT_FILE"
            raise UnavailableError(f"cannot open {name}: {error.strerror}; {remedy}") from None
    try:
        # A part's name means nothing, so its content must be of a format that playlists use.
        # If it reuses connections, the libav of PyAV 19 aborts the process when the last part is missing.
        return attempt(
            protocol_whitelist=_PROTOCOLS_WITHOUT_TLS,
            format_whitelist=_IN_PLAYLISTS,
            extension_picky="0",
            http_persistent="0",
        )
    except av.FFmpegError:
        raise UnavailableError(
            f"cannot open {name}: it is a playlist whose segments are missing or use https, where PyAV may leave "
            "their certificates unchecked; use the fovea command, or give av.open(url), which may take any certificate"
        ) from None


def _trust() -> dict[str, str]:
    """PyAV's own libav does not know where this system keeps its authorities."""
    authorities = ssl.get_default_verify_paths().cafile
    return {"tls_verify": "1"} | ({"ca_file": authorities} if authorities else {})
