"""What a PyAV frame holds but does not tell, or not safely. libav's filters can read it."""

import functools
import threading
from fractions import Fraction

import av
import av.filter


def probe_of(frame: av.VideoFrame) -> av.VideoFrame:
    """One row of pixels, as wide as the frame is displayed before any turn, whose side data is safe to look at."""
    graph = _graph(threading.get_ident(), frame.width, frame.height, frame.format.name)
    graph.vpush(frame)
    return graph.vpull()


@functools.lru_cache(maxsize=16)
def _graph(thread: int, width: int, height: int, layout: str) -> av.filter.Graph:
    """`thread` keeps two threads from sharing one."""
    graph = av.filter.Graph()
    graph.threads = 1
    displayed_width = f"if(between(sar,1/16,16),max(1,round(sar*{width})),{width})"
    graph.link_nodes(
        graph.add_buffer(width=width, height=height, format=av.VideoFormat(layout), time_base=Fraction(1)),
        # PyAV 18 frees the name of a PNG's colour profile twice if the side data is looked at, which ends the process.
        graph.add("sidedata", "mode=delete:type=ICC_PROFILE"),
        graph.add("crop", "1:1:0:0:exact=1"),
        graph.add("scale", f"w='{displayed_width}':h=1:eval=frame:flags=neighbor"),
        graph.add("buffersink"),
    ).configure()
    return graph
