"""Calibrates a pan-tilt head, stores its map as "my-head", and centres a point with it. Usage: pan_tilt.py PICTURE

For a real head, describe it in DEVICE and rewrite Head. This one slides a window over a picture of 512x512 or more.
"""

import sys

import av

import fovea

# Nothing need be known of the lens or the motors' gains.
DEVICE = fovea.Device(
    unit="degrees",
    pan=fovea.Device.Joint(positive="right", min=-30, max=30, max_step=20),
    tilt=fovea.Device.Joint(positive="up", min=-30, max=30, max_step=20),
    view_width=192,
    view_height=144,
    settle_seconds=0.05,
)


class Head:
    def __init__(self, picture: str) -> None:
        with av.open(picture) as file:
            self.scene = next(file.decode(video=0)).to_ndarray(format="rgb24")
        self.position = fovea.Motion(pan=0, tilt=0)
        self.state = fovea.HeadState(self.position)
        self.clock = 0.0

    def make(self, move: fovea.Move) -> None:
        """Turn the motors and wait until they stand. Note when, on the camera's clock."""
        assert move.by
        self.position.pan += move.by.pan
        self.position.tilt += move.by.tilt
        self.clock += 0.2
        self.state.last_move, self.state.stopped_seconds = move.number, self.clock

    def capture(self) -> fovea.Frame:
        """The next frame, with its time of capture."""
        self.clock += 0.1
        left, top = round(160 + 5 * self.position.pan), round(184 - 5 * self.position.tilt)
        return fovea.Frame(self.scene[top : top + 144, left : left + 192], time_seconds=self.clock)


head = Head(sys.argv[1])
with fovea.local() as client:
    with client.calibrate(DEVICE, name="my-head") as calibration:
        while (lead := calibration.look(head.capture(), head.state)).progress and lead.progress.runs < 50:
            if lead.move:
                head.make(lead.move)
        print("stored version", calibration.store().version)

    head.state.last_move = 0  # Each stream counts its own moves.
    target = client.predict_image(head.capture()).fixations[0]
    remembered = client.memorize(head.capture(), [(target.x, target.y)])
    with client.locate(remembered) as eye, client.command("my-head", DEVICE) as commands:
        for _ in range(10):
            seen = eye.ask(head.capture())
            x, y = seen.points[0].x, seen.points[0].y
            place = None if x is None or y is None else (x, y)
            decision = commands.decide(place, head.state, seen.frame.time_seconds, is_landing=True)
            if not decision.move:
                print(decision.hold, "at", place, "after", head.state.last_move, "moves")
                break
            head.make(decision.move)
