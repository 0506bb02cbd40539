"""Videos on web sites of the test's own."""

import contextlib
import http.server
import socket
import ssl
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import av
import pytest
from support import CLIP, H264, PHOTO, certificate, ffmpeg

import fovea


@contextlib.contextmanager
def site(folder: Path, identity: tuple[Path, Path] | None = None) -> Iterator[tuple[str, list[str]]]:
    """Gives its address, and the paths that it has been asked for."""
    asked = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def translate_path(self, path: str) -> str:
            asked.append(path)
            return str(folder / path.lstrip("/"))

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as web:
        if identity:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*identity)
            web.socket = context.wrap_socket(web.socket, server_side=True)
        threading.Thread(target=web.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"{'https://localhost' if identity else 'http://127.0.0.1'}:{web.server_port}", asked
        finally:
            web.shutdown()


def test_a_url(client: fovea.Client) -> None:
    with site(PHOTO.parent) as (address, _):
        address = address.replace("//", "//me:secret@")
        assert next(client.predict(f"{address}/{PHOTO.name}")).gaze == client.predict_image(PHOTO).gaze
        with pytest.raises(fovea.UnavailableError, match="404") as caught:
            next(client.predict(f"{address}/nothing.mp4?key=secret"))
    assert "secret" not in str(caught.value)


def test_an_https_site_must_be_trusted(client: fovea.Client, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    identity = certificate(tmp_path, "localhost")
    with site(PHOTO.parent, identity) as (address, asked):
        with pytest.raises(fovea.UnavailableError, match="SSL_CERT_FILE"):
            next(client.predict(f"{address}/{PHOTO.name}"))
        assert not asked
        monkeypatch.setenv("SSL_CERT_FILE", str(identity[0]))
        assert next(client.predict(f"{address}/{PHOTO.name}")).gaze == client.predict_image(PHOTO).gaze


@pytest.mark.parametrize("scheme", ["rtsps", "rtmps"])
@pytest.mark.parametrize("trusted", [False, True])
def test_only_a_trusted_camera_hears_anything(
    scheme: str, trusted: bool, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    identity = certificate(tmp_path, "localhost")
    if trusted:
        monkeypatch.setenv("SSL_CERT_FILE", str(identity[0]))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*identity)

    def listen(camera: socket.socket) -> bytes:
        with camera, camera.accept()[0] as caller, contextlib.suppress(ssl.SSLError, ConnectionError):
            caller.settimeout(60)
            with context.wrap_socket(caller, server_side=True) as secured:
                return secured.recv(1)
        return b""

    with socket.create_server(("127.0.0.1", 0)) as camera, ThreadPoolExecutor() as threads:
        camera.settimeout(60)
        url = f"{scheme}://localhost:{camera.getsockname()[1]}/live/one"
        heard = threads.submit(listen, camera)
        with pytest.raises(fovea.UnavailableError):
            next(fovea.read_video(url))
        assert bool(heard.result()) == trusted


def test_no_password_goes_over_rtmps() -> None:
    with socket.create_server(("127.0.0.1", 0)) as camera, pytest.raises(fovea.InvalidArgumentError) as caught:
        next(fovea.read_video(f"rtmps://me:secret@localhost:{camera.getsockname()[1]}/live/one"))
    assert "second connection" in str(caught.value)
    assert "secret" not in str(caught.value)


def test_no_part_of_a_playlist_comes_from_an_unchecked_site(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    playlist = ffmpeg(CLIP, f"-an -frames:v 6 {H264}", tmp_path / "near.m3u8")
    trusted, stranger = certificate(tmp_path, "localhost"), certificate(tmp_path, "stranger")
    monkeypatch.setenv("SSL_CERT_FILE", str(trusted[0]))
    with (
        site(tmp_path) as (plain, _),
        site(tmp_path, trusted) as (secure, _),
        site(tmp_path, stranger) as (unchecked, asked),
    ):
        (tmp_path / "far.m3u8").write_text(playlist.read_text().replace("near0.ts", f"{unchecked}/near0.ts"))
        for address in (plain, secure):
            with pytest.raises(fovea.UnavailableError, match=r"playlist.*av\.open"):
                next(fovea.read_video(f"{address}/far.m3u8"))
        assert not asked
        assert len(list(fovea.read_video(f"{plain}/near.m3u8"))) == 6
        with av.open(f"{plain}/near.m3u8") as own:
            assert len(list(fovea.read_video(own))) == 6
