"""Edit plans: making them, their files, and rendering them with the command line."""

import asyncio
import csv
import json
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import opentimelineio as otio
import pytest
from support import CLIP, CLIP_FRAMES, PHOTO, PROGRAMS, ROOT, Server, ffmpeg

import fovea

STORED = ROOT / "tests/fixtures/plans/format-1.plan.json"


def reframe(*arguments: object) -> None:
    subprocess.run([PROGRAMS / "fovea", "reframe", *map(str, arguments)], check=True)


def wide_picture(photo: np.ndarray, *face_at: int) -> np.ndarray:
    """640x200, with the astronaut's head centred on each x."""
    picture = np.full((200, 640, 3), 110, np.uint8)
    for x in face_at:
        picture[:, x - 80 : x + 80] = photo[20:220, 145:305]
    return picture


def shows(plan: fovea.EditPlan, x: int) -> bool:
    """Whether each keyframe holds the whole of a face that is centred there."""
    sources = [key.source for segment in plan.segments for pane in segment.panes for key in pane.keyframes]
    return all(source.x <= x - 40 and x + 40 <= source.x + source.w for source in sources)


def test_plans_several_aspects_of_arrays(client: fovea.Client, photo: np.ndarray) -> None:
    pictures = (wide_picture(photo, 500) for _ in range(10))
    tall, square = client.plan_edits(pictures, ["3:4", (1, 1)], fps=25, layouts=["window"], backdrop="black")
    assert (tall.aspect, square.aspect, tall.backdrop) == (0.75, 1, "black")
    assert tall.source == fovea.PlanSource(fovea.PictureSize(640, 200), frames=10, seconds=0.4)
    assert shows(tall, 500) and shows(square, 500)


def test_plans_a_still(client: fovea.Client) -> None:
    (segment,) = client.plan_edit(PHOTO, "3:1", layouts=["window"]).segments
    source = segment.panes[0].keyframes[0].source
    assert source.y <= 80 and source.y + source.h >= 170  # From her brow to her chin.


@pytest.mark.parametrize("x", [120, 500])
def test_follows_whom_it_is_told_to(client: fovea.Client, photo: np.ndarray, x: int) -> None:
    pictures = [wide_picture(photo, 120, 500)] * 8
    faces = next(client.predict(pictures, fps=25, analyses=["faces"])).faces
    face = min(faces, key=lambda face: abs(face.x + face.w / 2 - x))
    for subject in (face.id, (x, 100, 0.0)):
        assert shows(client.plan_edit(pictures, "3:4", fps=25, layouts=["window"], follow=[subject]), x)


def test_predict_gives_scenes(client: fovea.Client, frames: np.ndarray) -> None:
    options = fovea.SceneOptions([fovea.Subject(point=fovea.Subject.Point(100, 100))])
    plain = [answer.scene for answer in client.predict(frames[:3], fps=25, analyses=["scene"])]
    followed = [answer.scene for answer in client.predict(frames[:3], fps=25, analyses=["scene"], scene=options)]
    assert all(plain) and plain != followed
    assert client.predict_image(frames[0], analyses=["scene"]).scene


def test_a_bad_frame_raises_or_keeps_its_number(client: fovea.Client, frames: np.ndarray) -> None:
    pictures = [b"no picture", *frames[:3], b"no picture", frames[4]]
    with pytest.raises(fovea.InvalidArgumentError):
        client.plan_edit(pictures, 1, fps=25)
    assert client.plan_edit(pictures, 1, fps=25, keep_going=True).segments[-1].frames.last == 5


@pytest.mark.parametrize(
    ("aspect", "options", "error"),
    [
        ("tall", {}, "give one such as"),
        (1000, {}, "aspect"),
        (1, {"layouts": ["grid"]}, "window, stack, fit"),
        (1, {"margins": {"bottom": 20}}, "margin"),
        (1, {"stills": True}, "one video or one still"),
        (1, {"live": True}, "no option 'live'"),
    ],
)
def test_bad_options_fail_before_the_analysis(client: fovea.Client, aspect: Any, options: Any, error: str) -> None:
    pictures = iter([PHOTO])
    with pytest.raises((fovea.InvalidArgumentError, TypeError), match=error):
        client.plan_edit(pictures, aspect, fps=25, **options)
    assert next(pictures) == PHOTO


def test_planning_outlasts_a_restart(server: Server, frames: np.ndarray) -> None:
    def pictures() -> Iterator[np.ndarray]:
        yield from frames[:4]
        server.restart()
        yield from frames[4:8]

    with fovea.Client(server.address) as client:
        assert client.plan_edit(pictures(), "9:16", fps=25).source.frames == 8


def test_a_long_source_under_asyncio(client: fovea.Client, frames: np.ndarray) -> None:
    async def pictures() -> Any:
        for _ in range(330):  # More than is sent without waiting for an answer.
            yield frames[0, :32, :48]

    async def plan() -> fovea.EditPlan:
        async with fovea.AsyncClient(client.address) as waiting:
            return await waiting.plan_edit(pictures(), "9:16", fps=100, model="center")

    assert asyncio.run(plan()).source.frames == 330


def test_the_stored_plan_opens_and_is_written_alike(tmp_path: Path) -> None:
    plan = fovea.load_plan(STORED)
    assert [segment.layout for segment in plan.segments] == ["window", "stack", "fit"]
    assert plan.segments[0].panes[0].keyframes[1] == fovea.Keyframe(4, fovea.SourceRect(100, 0, 101, 180), "linear")
    fovea.save_plan(plan, tmp_path / "a.json")
    assert (tmp_path / "a.json").read_bytes() == STORED.read_bytes()
    for encoding in ("utf-8-sig", "utf-16"):
        (tmp_path / "a.json").write_text(STORED.read_text("utf-8"), encoding, newline="\r\n")
        assert fovea.load_plan(tmp_path / "a.json") == plan


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ('"version": 1', '"version": 2, "new": 1', "upgrade fovea"),
        ('"version": 1,', "", "not an edit plan"),
        ("0.5625,", "0.5625", "line 5"),
        ('"w": 81', '"width": 81', r"segments\[0\].panes\[0\].keyframes\[2\].source"),
    ],
)
def test_load_plan_names_a_mistake(tmp_path: Path, old: str, new: str, error: str) -> None:
    (tmp_path / "a.json").write_text(STORED.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(fovea.FoveaError, match=f"(?s)a.json: .*{error}"):
        fovea.load_plan(tmp_path / "a.json")


def test_the_command_line_makes_the_same_plan_and_renders_an_edited_one(client: fovea.Client, tmp_path: Path) -> None:
    plan = client.plan_edit(CLIP, "9:16")
    reframe(CLIP, "--aspect", "9:16", "--write", "plan", "--out", tmp_path)
    assert fovea.load_plan(next(tmp_path.glob("*.plan.json"))).segments == plan.segments

    pane = fovea.PlannedPane(keyframes=[fovea.Keyframe(source=fovea.SourceRect(10, 20, 90, 160))])
    plan.segments = [fovea.Segment(fovea.FrameRange(0, CLIP_FRAMES - 1), panes=[pane])]
    fovea.save_plan(plan, tmp_path / "edited.json")
    reframe(CLIP, "--plan", tmp_path / "edited.json", "--write", "panes", "--out", tmp_path)
    rows = list(csv.DictReader(next(tmp_path.glob("*.panes.csv")).read_text().splitlines()))
    assert [[row[name] for name in "xywh"] for row in rows] == [["10", "20", "90", "160"]] * CLIP_FRAMES


def test_opentimelineio_reads_the_export(tmp_path: Path) -> None:
    made = ffmpeg(CLIP, "-vf scale=320:180,setsar=1,fps=25 -t 0.64 -preset ultrafast", tmp_path / "made.mp4")
    video = shutil.move(made, tmp_path / 'a&b "c" 100%20 é?#.mp4')
    reframe(video, "--plan", STORED, "--size", "180x320", "--write", "otio", "--out", tmp_path / "out")
    timeline = otio.adapters.read_from_string(next(tmp_path.glob("out/*.otio")).read_text("utf-8"))

    def span(times: Any) -> tuple[int, int]:
        return times.start_time.to_frames(25), times.end_time_inclusive().to_frames(25)

    clips = [list(track.find_clips()) for track in timeline.tracks]
    assert [track.kind for track in timeline.tracks] == ["Video", "Video", "Audio"]
    spans = [[(0, 7), (8, 11), (12, 15)], [(8, 11), (13, 13), (14, 15)], [(0, 15)]]
    assert [[span(clip.range_in_parent()) for clip in track] for track in clips] == spans
    assert [[span(clip.source_range) for clip in track] for track in clips] == spans
    assert {clip.media_reference.target_url for clip in timeline.find_clips()} == {Path(video).as_uri()}

    lower = json.loads(STORED.read_text("utf-8"))["segments"][1]["panes"][1]
    framing = json.loads(otio.adapters.write_to_string(clips[1][0]))["metadata"]["fovea"]
    assert {name: framing[name] for name in lower} == lower
    assert clips[0][0].media_reference.available_image_bounds is None  # It pans.
    fitted = clips[0][2].available_image_bounds
    assert (fitted.min.x, fitted.max.x, fitted.max.y) == pytest.approx((-0.281, 0.281, 0.16), abs=0.004)
    markers = [(marker.name, marker.color, span(marker.marked_range)) for marker in timeline.tracks.markers]
    assert markers[:2] == [("follows the action", "GREEN", (0, 7)), ('Zoë & "Al" <talk>', "RED", (8, 11))]
