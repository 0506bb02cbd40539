"""Whole, odd and damaged videos, and what a reader must make of each."""

import re
import struct
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from support import CLIP, H264, ffmpeg

FRAMES = 24
SMALL = f"-s 96x64 -r 30 -g 8 -frames:v {FRAMES}"
HEVC = "-c:v libx265 -preset ultrafast -x265-params log-level=none:pools=none:scenecut=0"
VP9 = "-c:v libvpx-vp9 -deadline realtime -cpu-used 8"


@dataclass
class Sample:
    write: Callable[[Path], Path]
    verdict: str = "whole"  # Or "truncated", or "encrypted".
    frames: int | None = FRAMES  # None for some of them.
    size: tuple[int, int] = (96, 64)


def made(options: str) -> Callable[[Path], Path]:
    return lambda path: ffmpeg(CLIP, f"{SMALL} {options}", path)


def edited(options: str, edit: Callable[[bytes], bytes]) -> Callable[[Path], Path]:
    def write(path: Path) -> Path:
        path.write_bytes(edit(made(options)(path).read_bytes()))
        return path

    return write


def cut(options: str, place: Callable[[int, int], int], stream: str = "v") -> Sample:
    """`place` gets the positions of a packet in the second half and of the next."""

    def write(path: Path) -> Path:
        probe = f"ffprobe -v error -select_streams {stream} -show_entries packet=pos -of default=nw=1:nk=1".split()
        lines = subprocess.run([*probe, made(options)(path)], check=True, capture_output=True).stdout.split()
        starts = [int(line) for line in lines if line.isdigit()]
        middle = len(starts) // 2
        path.write_bytes(path.read_bytes()[: place(starts[middle], starts[middle + 1])])
        return path

    return Sample(write, "truncated", None)


def joined(options: str) -> Sample:
    """It lacks its first three packets, and so all before the second key frame."""

    def write(path: Path) -> Path:
        whole = made(f"-an -sc_threshold 1e9 {options}")(path.with_stem("whole"))
        return ffmpeg(whole, r"-c copy -copyinkf -bsf:v noise=drop=lt(n\,3)", path)

    return Sample(write, frames=FRAMES - 8)


def box(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">I", 8 + len(content)) + kind + content


def with_box(movie: bytes, path: str, added: bytes) -> bytes:
    """Adds to the last box of `path` in the first track. The index must come last, so that no sample moves."""
    data, starts = bytearray(movie), [movie.rindex(b"moov") - 4]
    for kind in path.split():
        starts.append(data.index(kind.encode(), starts[-1] + 8) - 4)
    end = starts[-1] + int.from_bytes(data[starts[-1] :][:4])
    for start in starts:
        struct.pack_into(">I", data, start, int.from_bytes(data[start:][:4]) + len(added))
    return bytes(data[:end] + added + data[end:])


def with_aperture(movie: bytes) -> bytes:
    """60x40 at (7, 20)."""
    clap = box(b"clap", struct.pack(">8i", 120, 2, 40, 1, -11, 1, 16, 2))
    return with_box(movie, "trak mdia minf stbl stsd avc1", clap)


COLOUR_TAGS = "-write_crc32 0 -vf setparams=color_primaries=bt709:color_trc=bt709:colorspace=smpte170m"


def with_pixel_crop(movie: bytes) -> bytes:
    """60x40 at (7, 24). It takes the place of the colour tags, and a Void element the rest of it."""
    crop = b"\x54\xcc\x81\x07\x54\xdd\x81\x1d\x54\xbb\x81\x18"
    start = movie.index(b"\x55\xb0")
    spare = 3 + (movie[start + 2] & 0x7F) - len(crop) - 2
    return movie[:start] + crop + bytes([0xEC, 0x80 + spare]) + movie[start + len(crop) + 2 :]


def with_blanking(movie: bytes) -> bytes:
    """An MXF whose first ten rows are not shown."""
    for tag, old, new in [(0x3208, 64, 54), (0x320B, 0, 10)]:
        movie = movie.replace(struct.pack(">HHI", tag, 4, old), struct.pack(">HHI", tag, 4, new))
    return movie


def two_videos(other: str, edit: Callable[[bytes], bytes] = bytes) -> Sample:
    """The first track is larger, but is not the one to play."""

    def write(path: Path) -> Path:
        graph = f"fps=30,trim=end_frame={FRAMES},split[a][b];[a]scale=128:96,{other}[other];[b]scale=96:64[main]"
        ffmpeg(CLIP, f"-filter_complex {graph} -map [other] -map [main] -disposition:v default {H264}", path)
        path.write_bytes(edit(path.read_bytes()))
        return path

    return Sample(write)


def disabled(movie: bytes) -> bytes:
    return re.sub(rb"(?s)tkhd....", b"tkhd\0\0\0\2", movie, count=1)


def overwritten(movie: bytes) -> bytes:
    """Spoils the length that starts the second picture."""
    start = movie.index(b"mdat") + 4
    start += int.from_bytes(movie[movie.index(b"stsz") + 16 :][:4])
    return movie[:start] + b"\xff" * 16 + movie[start + 16 :]


PACKAGINGS = {
    "indexed.mp4": f"{H264} -movflags faststart",
    "fragments.mp4": f"-an {H264} -movflags frag_keyframe+empty_moov",
    "clip.mkv": f"{H264} -c:a copy",
    "streamed.mkv": f"{H264} -c:a copy -live 1",
    "clip.webm": f"-an {VP9}",
    "clip.avi": "-c:v mpeg4 -q:v 2",
    "clip.ts": H264,
    "clip.m2ts": f"-an {H264}",
    "clip.flv": f"{H264} -c:a copy",
    "clip.y4m": "",
    "clip.gif": "",
}
KEY = "7" * 32
CORPUS = {
    **{name: Sample(made(options)) for name, options in PACKAGINGS.items()},
    **{f"cut-{name}": cut(options, lambda start, end: (start + end) // 2 | 1) for name, options in PACKAGINGS.items()},
    **{
        f"between-{name}": cut(PACKAGINGS[name], lambda start, _: start)
        for name in ("indexed.mp4", "clip.mkv", "clip.avi", "clip.flv")
    },
    "in-sound.ts": cut(f"{H264} -c:a copy -frames:v 99 -t 0.8", lambda start, _: start + 2 * 188, "a"),
    "damaged.mp4": Sample(edited(f"-an {H264} -g 1", overwritten), "truncated", FRAMES - 1),
    "no-index.mp4": Sample(edited(H264, lambda movie: movie[: movie.rindex(b"moov") - 4]), "truncated", 0),
    "trailer.mp4": Sample(edited(H264, lambda movie: movie + b"what a phone appends")),
    "trailer.gif": Sample(edited("", lambda movie: movie + bytes(30))),
    "streamed.avi": Sample(made("-c:v mpeg4 -seekable 0")),
    "streamed.flv": Sample(made(f"-an {H264} -flvflags no_duration_filesize")),
    "edit-list.mp4": Sample(made("-an -c:v mpeg4 -output_ts_offset -0.1"), frames=FRAMES - 3),
    "joined-hevc.ts": joined(f"{HEVC} -bf 0"),
    "joined-h264.ts": joined("-c:v libx264 -sc_threshold 0 -bf 0"),
    "joined-mpeg2.ts": joined("-c:v mpeg2video"),
    "joined-mpeg4.mkv": joined("-c:v mpeg4"),
    "joined-vp9.webm": joined(VP9),
    "aperture.mov": Sample(edited(f"-an {H264} -vf setsar=1 -aspect 3:2", with_aperture), size=(60, 40)),
    "wide-aperture.mov": Sample(edited(f"-an {H264} -aspect 3:1", with_aperture), size=(120, 40)),
    "crop.mkv": Sample(edited(f"-an {H264} {COLOUR_TAGS} -aspect 3:2", with_pixel_crop), size=(60, 40)),
    "wide-crop.mkv": Sample(edited(f"-an {H264} {COLOUR_TAGS} -aspect 3:1", with_pixel_crop), size=(120, 40)),
    "blanking.mxf": Sample(edited("-an -r 25 -c:v mpeg2video -aspect 16:9", with_blanking), size=(96, 54)),
    "motion-photo.mp4": two_videos("fps=2"),
    "motion-photo.mkv": two_videos("fps=2"),
    "programmes.ts": Sample(made(f"-map 0:v -map 0:v -s:v:0 48x32 {H264} -program st=0 -program st=1")),
    "disabled.mp4": two_videos("null", disabled),
    "depth.mp4": two_videos("null", lambda movie: with_box(movie, "trak", box(b"tref", box(b"vdep", b"\0\0\0\2")))),
    "locked.mp4": Sample(
        made(f"{H264} -encryption_scheme cenc-aes-ctr -encryption_key {KEY} -encryption_kid {KEY}"), "encrypted", 0
    ),
}
