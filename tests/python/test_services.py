import csv
import dataclasses
import io
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scenes import rolling_ball, throws, watched
from support import CLIP, CLIP_FRAMES, PHOTO, ROOT, command_line

import fovea

JOINTS = {"pan": fovea.Device.Joint("right", -30, 30, 20), "tilt": fovea.Device.Joint("up", -30, 30, 20)}
DEVICE = fovea.Device("degrees", view_width=192, view_height=144, **JOINTS)


def test_every_rpc_has_a_method_and_every_method_an_asynchronous_twin() -> None:
    code = "".join(path.read_text() for path in Path(fovea.__file__).parent.rglob("*.py"))
    for proto in (ROOT / "proto").rglob("*_service.proto"):
        service = re.findall(r"^service (\w+)", proto.read_text(), re.MULTILINE)[0]
        for rpc in re.findall(r"^ +rpc (\w+)", proto.read_text(), re.MULTILINE):
            assert f'"{service}/{rpc}"' in code
    for name in ("Client", "Commands", "Calibration", "Stream"):
        blocking, twin = (dir(getattr(fovea, prefix + name)) for prefix in ("", "Async"))
        assert {each for each in blocking if each[0] != "_"} == {each for each in twin if each[0] != "_"}


def test_answers_are_plain(client: fovea.Client) -> None:
    answer = client.predict_image(PHOTO, faces=fovea.FaceOptions(), max_fixations=2)
    fields = dataclasses.asdict(answer)
    assert len(fields["fixations"]) == 2 and fields["gaze"]["movement"] == "jump" and fields["crop"] is None
    assert answer.decision.reason == "face" and answer.decision.face == answer.faces[0].id


def test_maps_and_fusions(client: fovea.Client, photo: np.ndarray) -> None:
    mix = fovea.Fusion([fovea.Fusion.Member("gbvs", 3), fovea.Fusion.Member("center", 1)])
    with client.compute_maps(photo, models=["gbvs", mix, {"gbvs": 3, "center": 1}]) as stream:
        gbvs, first, second = next(stream).maps
    assert stream.info.models == ["gbvs@1", "custom-fusion", "custom-fusion"]
    assert np.array_equal(gbvs, client.predict_image(photo, model="gbvs").map)
    assert np.array_equal(first, second) and not np.array_equal(first, gbvs)
    (alone,) = next(client.compute_maps(photo, models={"gbvs": 3, "center": 1})).maps
    assert np.array_equal(alone, first)


def test_crops(client: fovea.Client) -> None:
    crops = list(client.plan_crop(CLIP, "9:16", maps=True))
    rows = list(csv.DictReader(io.StringIO(command_line(client.address, "crop", CLIP, "--aspect", "9:16"))))
    assert [dataclasses.astuple(crop.window) for crop in crops] == [tuple(int(row[k]) for k in "xywh") for row in rows]
    assert crops[0].map.sum() == pytest.approx(1, abs=1e-4)
    assert [crop.window for crop in client.plan_crop(fovea.read_packets(CLIP), "9:16")] == [c.window for c in crops]
    live = [answer.crop for answer in client.predict(CLIP, crop=1)]
    assert len(live) == CLIP_FRAMES and {(window.w, window.h) for window in live} == {(240, 240)}
    with pytest.raises(ValueError, match="9:16"):
        client.plan_crop(CLIP, "portrait")
    for aspect in ("1080x1920", (9, 16)):
        assert next(client.plan_crop(CLIP, aspect)).window == crops[0].window


def test_a_shot_longer_than_the_planner_holds(client: fovea.Client, frames: np.ndarray) -> None:
    crops = client.plan_crop([frames[0, :64, :96]] * 450, 1, model="center", fps=30)
    assert [crop.frame.index for crop in crops] == list(range(450))


def test_scoring(client: fovea.Client, photo: np.ndarray, frames: np.ndarray) -> None:
    ramp = np.tile(np.arange(384.0, 0, -1), (512, 1))
    items = [dataclasses.replace(item, maps={"ramp": ramp}) for item in watched(photo, 3)]
    scoring = client.score(items, models=["learned", "center"], outside={"ramp": "saliency"}, human=True)
    assert scoring.models == ["learned@2", "center@1", "ramp", "human"] and len(scoring.frames) == 3
    nss = np.mean([((384 - item.gaze[:, 0] - ramp.mean()) / ramp.std()).mean() for item in items])
    assert scoring.means["ramp"].nss == pytest.approx(nss, abs=0.02)
    assert scoring.means["learned@2"].nss > scoring.means["center@1"].nss + 1
    assert scoring.means["learned"] == scoring.means["learned@2"]
    with pytest.raises(KeyError):
        scoring.means["learned@1"]
    assert client.score(watched(photo, 1), models=["learned@1", "learned"]).models == ["learned@1", "learned@2"]

    video = fovea.Watched(frames[:3], [[], [(100, 100), (110, 90)], []])
    scored = client.score([video, fovea.Watched(PHOTO, [(222, 115)])], models=["learned"], fps=30).frames
    assert [(each.item, each.frame.index) for each in scored] == [(0, 1), (1, 0)]
    with pytest.raises(ValueError, match="36 frames but gaze for 3"):
        client.score([fovea.Watched(CLIP, video.gaze)], models=["center"])


@pytest.mark.parametrize(
    ("item", "words"),
    [
        (fovea.Watched(PHOTO, [(0.4, 0.2), (0.5, 0.3)]), "multiply fractions"),
        (fovea.Watched(PHOTO, [(200, 100, 0.25)]), "the observer"),
        (fovea.Watched(PHOTO, [(200, 100)], maps={"mine": np.eye(4)}), "outside={'mine'"),
        ((PHOTO, [(200, 100)]), "list of fovea.Watched"),
    ],
)
def test_what_would_be_scored_wrongly(client: fovea.Client, item: object, words: str) -> None:
    with pytest.raises(fovea.InvalidArgumentError, match=words):
        client.score([item], models=["center"])


def test_fitting_a_fusion(client: fovea.Client, photo: np.ndarray) -> None:
    progress = []
    fitted = client.fit_fusion(
        iter(watched(photo, 6)), name="lab", members=["faces", "pqft"], on_progress=progress.append
    )
    assert fitted.model == "lab@1" and fitted.summary.items == 6 and progress == sorted(progress) != []
    assert np.array_equal(*(client.predict_image(photo, model=model).map for model in ("lab", fitted.fusion)))


def test_faces(client: fovea.Client, photo: np.ndarray) -> None:
    (face,) = next(client.detect_faces(PHOTO)).faces
    (row,) = csv.DictReader(io.StringIO(command_line(client.address, "faces", PHOTO)))
    assert (face.x, face.y, face.w, face.h) == tuple(int(row[key]) for key in "xywh")
    assert face.talking is None and row["talking"] == ""
    *_, in_video = client.detect_faces([fovea.Frame(photo, time_seconds=index / 25) for index in range(10)])
    assert in_video.faces[0].talking is not None and 0 < in_video.faces[0].talking < 0.5
    version = client.train_faces([(photo, [face]), (photo // 2, [face])] * 2, name="my-faces")
    explained = next(client.detect_faces(photo, model=version, explain=True))
    assert version.kind == "rank-order" and abs(explained.faces[0].x - face.x) < 20
    assert all(each.values.shape == (each.height, each.width) for each in explained.firing) and explained.firing


def test_a_bad_example_stores_nothing(client: fovea.Client, photo: np.ndarray) -> None:
    faces = next(client.detect_faces(photo)).faces
    with pytest.raises(ValueError, match="frame 1"):
        client.train_faces([(photo, faces), (b"text", faces)], name="spoilt")
    with pytest.raises(fovea.NotFoundError):
        client.get_model("spoilt")


def test_points(client: fovea.Client, photo: np.ndarray) -> None:
    kept = client.memorize(photo, np.array([[202.0, 101], [240, 104]]))
    stored = client.memorize(photo, [(202, 101, "eye")], name="eye")
    found = next(client.locate(kept, photo[20:, 30:], distance_images=[1]))
    assert [[point.x, point.y] for point in found.points] == pytest.approx(np.array([[172, 81], [210, 84]]), abs=1)
    assert found.distance_images[0].dtype == np.uint8 and found.distance_images[0].ndim == 2
    for points in (stored, stored.version, "eye", fovea.PointSearch(name="eye", min_confidence=0.2)):
        answer = client.predict_image(photo, remembered=points)
        assert answer.points[0].label == "eye" and answer.decision.reason == "remembered"


def test_a_table_of_positions(client: fovea.Client) -> None:
    samples, truth = throws(120)  # More than one request holds.
    table = client.anticipate_table(samples, space="metres", horizon_seconds=0.2)
    settled = samples.time_seconds > 0.3
    assert np.abs(table.column("ahead.position") - truth)[settled].max() < 0.05
    assert np.array_equal(table.column("track"), samples.track)
    assert np.array_equal(table.column("time_seconds"), samples.time_seconds)
    assert np.isnan(table.column("bounce.time_seconds")).all()
    assert dataclasses.astuple(table[-1].velocity) == tuple(table.column("velocity")[-1]) and len(table[::100]) == 48
    with pytest.raises(ValueError, match="metres"):
        client.anticipate_table(samples)


def test_tables_as_people_have_them(client: fovea.Client) -> None:
    places = np.ma.masked_equal([(0, 0), (5, 5), (-1, -1)], -1)
    assert [ball.use for ball in client.anticipate_table(fovea.Samples([0, 0.1, 0.2], places))][1:] == [
        "used",
        "missing",
    ]
    assert client.anticipate_table(fovea.Samples([], np.empty((0, 2)))) == []
    with pytest.raises(ValueError, match="timedelta64"):
        client.anticipate_table(fovea.Samples(np.array([0, 20, 40], "m8[ms]"), places))
    with pytest.raises(ValueError, match="give fovea.Samples"):
        client.anticipate_table(places)


def test_positions_one_at_a_time(client: fovea.Client) -> None:
    with client.anticipate_samples() as stream:
        look = fovea.BallLook(colour=0xFF0000)
        balls = [stream.ask(fovea.Samples(step / 50, (10 * step, 5), 2**40, 4, look))[0] for step in range(20)]
        hidden = stream.ask(fovea.Samples(0.4, (np.nan, np.nan), 2**40))[0]
    assert balls[-1].velocity.x == pytest.approx(500, rel=0.05) and "red" in balls[-1].look.words
    assert (hidden.track, hidden.use, hidden.radius) == (2**40, "missing", pytest.approx(4))


def test_balls_in_frames(client: fovea.Client) -> None:
    (ball,) = list(client.anticipate(rolling_ball(20), fps=50))[-1].balls
    assert (ball.position.x, ball.velocity.x) == pytest.approx((60 + 12 * 19, 600), rel=0.05)


def test_training_trajectories(client: fovea.Client) -> None:
    samples, truth = throws(20)
    version = client.train_trajectory([samples], name="throws", space="metres", effort=0)
    table = client.anticipate_table(samples, space="metres", model=version)
    assert np.abs(table.column("ahead.position") - truth)[samples.time_seconds > 0.1].max() < 0.05
    each = [fovea.Samples(samples.time_seconds[:40], flight) for flight in samples.position.reshape(20, 40, 3)]
    apart = client.train_trajectory(each, name="throws", space="metres", effort=0)
    assert apart.training_summary == version.training_summary
    assert client.train_trajectory([rolling_ball(40)] * 3, name="rolls", fps=50, effort=0).kind == "trajectory"


def test_a_head(client: fovea.Client, photo: np.ndarray) -> None:
    """The view shifts by 5 pixels a degree."""
    position, clock = fovea.Motion(), 0
    head = fovea.HeadState(position)

    def view() -> fovea.Frame:
        left, top = round(160 + 5 * position.pan), round(184 - 5 * position.tilt)
        return fovea.Frame(photo[top : top + 144, left : left + 192], time_seconds=clock + 0.5, head=head)

    with client.calibrate(DEVICE, name="head") as calibration:
        while (lead := calibration.look(view(), head)).progress.runs < 30:
            position.pan, position.tilt, clock = (
                position.pan + lead.move.by.pan,
                position.tilt + lead.move.by.tilt,
                clock + 1,
            )
            head.last_move, head.stopped_seconds = lead.move.number, clock
        (move,) = calibration.query([(145.5, 46.5)], fovea.Motion())
        version = calibration.store()
    assert (move.pan, move.tilt) == pytest.approx((10, 5), abs=0.5)

    at_rest = fovea.HeadState(fovea.Motion())
    with client.command(version, DEVICE) as commands:
        assert (commands.map, commands.device) == ("head@1", DEVICE)
        assert commands.decide(None, at_rest, 1).hold == "lost"
        with pytest.raises(ValueError, match="head"):
            commands.decide((1, 1), fovea.HeadState(), 2)
        assert commands.decide((145.5, 46.5), at_rest, 3).move.by.pan == pytest.approx(10, abs=0.5)
        assert commands.store("other-head").name == "other-head"

    with client.predict(decision=fovea.DecisionOptions(motor_map="head")) as stream:
        decision = stream.ask(fovea.Frame(photo[60:204, 180:372], time_seconds=1, head=at_rest)).decision
    assert decision.saccade.move.by.pan == pytest.approx((decision.x - 95.5) / 5, abs=0.7)


def test_uploads(client: fovea.Client, photo: np.ndarray) -> None:
    upload = client.upload(Image.fromarray(photo))
    assert upload.lifetime_seconds > 0 and client.predict_image(upload).gaze == client.predict_image(photo).gaze
    with pytest.raises(fovea.NotFoundError):
        client.predict_image(fovea.Upload(id="0" * 32))


def test_versions(client: fovea.Client, photo: np.ndarray, tmp_path: Path) -> None:
    points = np.random.default_rng(4).uniform(50, 450, (150, 2))  # Its file takes several chunks.
    first = client.memorize(photo, points, name="marks", request_id="once").version
    assert client.memorize(photo, points, name="marks", request_id="once").version == first
    assert abs(first.create_time - datetime.now(UTC)) < timedelta(hours=1)
    exported = client.export_model(first)
    command_line(client.address, "models", "export", "marks", tmp_path / "marks.fovea")
    assert exported == (tmp_path / "marks.fovea").read_bytes() and len(exported) > 1 << 20
    assert client.import_model(exported, name="marks", keep_default=True).sha256 == first.sha256

    stale = client.get_model("marks").model.etag
    etag = client.set_alias("marks", "canary", 2, etag=stale)
    assert [model.aliases for model in client.list_models() if model.name == "marks"] == [{"default": 1, "canary": 2}]
    with pytest.raises(fovea.AbortedError):
        client.remove_alias("marks", "canary", etag=stale)
    with pytest.raises(fovea.FailedPreconditionError):
        client.delete_model("marks", version=2)
    client.delete_model("marks", version=2, etag=client.remove_alias("marks", "canary", etag=etag))
    assert client.list_versions("marks") == [first]
    with pytest.raises(ValueError, match="all_versions"):
        client.delete_model("marks")
    client.delete_model("marks", all_versions=True)
    with pytest.raises(LookupError):
        client.get_model("marks")
