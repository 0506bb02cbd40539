"""What the package fovea-engine brings, if it is installed."""

import importlib
from pathlib import Path
from types import ModuleType


def _engine() -> ModuleType | None:
    try:
        return importlib.import_module("fovea_engine")
    except ModuleNotFoundError:
        return None


def engine_server() -> Path | None:
    return engine.program("fovea-server") if (engine := _engine()) else None


def engine_halve_library() -> Path | None:
    return engine.HALVE_LIBRARY if (engine := _engine()) else None
