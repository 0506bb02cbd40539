"""Writes small valid inputs for the fuzzers to start from: seeds.py FOLDER."""

import struct
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

TABLES = [
    "frame,observer,x,y,valid\n0,a,1.5,2,1\n1,b,NA,3e1,no\n",
    'A title\n\nImage;Start (ms);Duration (ms);X;Y;Event\n"a;b.png";1,5;200;1.234,5;7;start\n',
    "Recording timestamp\tParticipant name\tEvent\tSensor\tPresented Media name\tGaze point X\tGaze point Y\t"
    "Presented Media position X\tPresented Media position Y\tPresented Media width\tPresented Media height\n"
    "1000\tp\tVideoStimulusStart\t\ta.mp4\t\t\t0\t0\t64\t48\n9000\tp\t\tEye Tracker\ta.mp4\t5\t6\t0\t0\t64\t48\n",
    "RECORDING_SESSION_LABEL\tTRIAL_INDEX\tmovie\tCURRENT_FIX_X\tCURRENT_FIX_Y\tCURRENT_FIX_START\t"
    "CURRENT_FIX_DURATION\tTRIAL_START_TIME\ns\t1\ta.mp4\t5\t6\t10\t200\t99\n",
    "RECORDING_SESSION_LABEL\tTIMESTAMP\tLEFT_GAZE_X\tLEFT_GAZE_Y\tLEFT_IN_BLINK\tSAMPLE_MESSAGE\n"
    "s\t10\t5\t6\t0\tstart\ns\t12\t.\t.\t1\t.\n",
    "x,y,label\n1,2,=door\n",
    "track,frame,t,x,y,z,radius,visible\na,0,0.1,1,2,3,0.1,1\na,1,0.2,,,,,0\n",
    "time_ms,ball_az,ball_el,ball_dist\n0,10,-5,3\n",
    "image,x,y,w,h,left_eye_x,left_eye_y,right_eye_x,right_eye_y,mouth_x,mouth_y,ignore\na.png,1,2,30,40,9,9,20,9,15,30,0\n",
]


def field(number: int, value: int | float | bytes) -> bytes:
    """One field in Protobuf's encoding."""

    def varint(n: int) -> bytes:
        return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + varint(n >> 7)

    if isinstance(value, bytes):
        return varint(number << 3 | 2) + varint(len(value)) + value
    if isinstance(value, float):
        return varint(number << 3 | 1) + struct.pack("<d", value)
    return varint(number << 3) + varint(value)


def encoded(options: str) -> bytes:
    source = "ffmpeg -v error -f lavfi -i testsrc=size=32x16 -frames:v 1"
    return subprocess.run(f"{source} {options} -".split(), check=True, capture_output=True).stdout


def frames() -> list[bytes]:
    stills = [encoded(f"-f image2pipe -c:v {codec}") for codec in ("mjpeg", "png", "png -pix_fmt rgba64be", "libwebp")]
    stills += [encoded(f"-f image2pipe -c:v {codec}") for codec in ("bmp", "pam", "targa", "tiff", "libjxl")]
    stills += [encoded("-f gif"), encoded("-c:v libwebp_anim -f webp")]
    exif = b"Exif\0\0II*\0" + struct.pack("<IHHHIII", 8, 1, 0x112, 3, 1, 6, 0)
    stills.append(stills[0][:2] + b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + stills[0][2:])
    contents = [field(4, still) for still in stills]
    for pixel_format, size in enumerate([24, 24, 32, 48, 48, 64, 16], start=1):
        contents.append(field(3, field(1, pixel_format) + field(2, 4) + field(3, 4) + field(4, bytes(range(size)))))
    contents.append(field(3, field(1, 7) + field(2, 3) + field(3, 2) + field(4, b"abcdefg") + field(5, 4)))
    ivf_headers = 44
    packets = {1: encoded("-pix_fmt yuv420p -f h264"), 4: encoded("-c:v libvpx-vp9 -f ivf")[ivf_headers:]}
    contents += [field(5, field(1, codec) + field(3, data)) for codec, data in packets.items()]
    described = b"".join(
        field(number, value) for number, value in {2: 0.5, 7: 64, 8: 32, 9: 1.5, 10: 90, 11: 1, 12: 3, 14: 3}.items()
    )
    return stills + contents + [content + described for content in contents]


def tables() -> list[bytes]:
    header = b"{'descr': '<f4', 'fortran_order': False, 'shape': (2, 2, 3), }\n"
    array = b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + struct.pack("<12f", *range(12))
    return [table.encode() for table in TABLES] + [TABLES[0].encode("utf-16"), array]


def models() -> list[bytes]:
    def layer(source: int, shortcut: int, activation: int) -> bytes:
        return struct.pack("<8i3fb", source, shortcut, 1, 1, 1, 0, 0, activation, 1, 1, 0, 5)

    network = b"fovea-nn" + struct.pack("<4I", 1, 0, 1, 3) + layer(0, -1, 0) + layer(1, 1, 0) + layer(2, -1, 2)
    return [network] + [file.read_bytes() for file in sorted(ROOT.glob("tests/fixtures/**/*.fovea"))]


for make in (frames, tables, models):
    folder = Path(sys.argv[1], make.__name__)
    folder.mkdir(parents=True, exist_ok=True)
    for index, seed in enumerate(make()):
        (folder / f"seed-{index}").write_bytes(seed)
