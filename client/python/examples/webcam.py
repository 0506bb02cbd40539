"""Shows where people would look in a camera's picture. Needs opencv-python. Usage: webcam.py [DEVICE]; Q quits."""

import sys
from collections.abc import Iterator
from typing import Any

import cv2

import fovea


def frames(device: str) -> Iterator[Any]:
    camera = cv2.VideoCapture(int(device) if device.isdigit() else device)
    if not camera.isOpened():
        sys.exit(f"cannot open the camera {device}")
    try:
        while (grabbed := camera.read())[0]:
            yield grabbed[1]
    finally:
        camera.release()


with fovea.local() as client:
    source = frames(sys.argv[1] if sys.argv[1:] else "0")
    # With live=True the camera never waits, and frames are passed over if this loop is slow.
    stream = client.predict(source, format="bgr", live=True, analyses=["fixations", "faces"])
    for picture, answer in stream.with_inputs():
        for face in answer.faces:
            cv2.rectangle(picture, (face.x, face.y, face.w, face.h), (0, 255, 0), 2)
        if answer.decision:
            cv2.circle(picture, (round(answer.decision.x), round(answer.decision.y)), 20, (255, 255, 255), 3)
        cv2.imshow("fovea", picture)
        if cv2.waitKey(1) in (ord("q"), ord("Q")):
            break
