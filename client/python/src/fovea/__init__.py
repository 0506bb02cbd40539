"""The client of fovea, which predicts where people look in video.

with fovea.local() as client:  # Or fovea.Client("HOST:PORT").
    heat = client.predict_image("photo.jpg").map
"""

from ._aio import AsyncCalibration as AsyncCalibration
from ._aio import AsyncClient as AsyncClient
from ._aio import AsyncCommands as AsyncCommands
from ._aio_stream import AsyncStream as AsyncStream
from ._ball_tables import BallTable as BallTable
from ._ball_tables import Samples as Samples
from ._calls.saccades import Calibration as Calibration
from ._calls.saccades import Commands as Commands
from ._calls.saliency import Scoring as Scoring
from ._calls.saliency import Watched as Watched
from ._client import Client as Client
from ._client import local as local
from ._frame import Frame as Frame
from ._sources import read_packets as read_packets
from ._sources import read_video as read_video
from ._stream import Stream as Stream
from .errors import *  # noqa: F403
from .messages import *  # noqa: F403

__version__ = "0.1.0"
