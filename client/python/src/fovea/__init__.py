"""The client of fovea, which predicts where people look in video.

with fovea.local() as client:  # Or fovea.Client("HOST:PORT").
    heat = client.predict_image("photo.jpg").map
"""

from ._aio.client import AsyncCalibration as AsyncCalibration
from ._aio.client import AsyncClient as AsyncClient
from ._aio.client import AsyncCommands as AsyncCommands
from ._aio.stream import AsyncStream as AsyncStream
from ._calls.saccades import Calibration as Calibration
from ._calls.saccades import Commands as Commands
from ._calls.saliency import Scoring as Scoring
from ._client import Client as Client
from ._client import local as local
from ._pictures.frame import Frame as Frame
from ._pictures.frame import Sound as Sound
from ._plan_file import load_plan as load_plan
from ._plan_file import save_plan as save_plan
from ._streams.sources import read_packets as read_packets
from ._streams.sources import read_video as read_video
from ._streams.stream import Stream as Stream
from ._tables.ball_table import BallTable as BallTable
from ._tables.rows import Rows as Rows
from ._tables.samples import Samples as Samples
from ._tables.watched import Watched as Watched
from .errors import *  # noqa: F403
from .messages import *  # noqa: F403

__version__ = "0.1.0"
