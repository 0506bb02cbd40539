"""Where the files of the package fovea-engine are. The package fovea-client asks here."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
HALVE_LIBRARY = _PACKAGE / "libhalve.so"


def program(name: str) -> Path | None:
    """The path of fovea or fovea-server, whether or not the environment is activated."""
    # The prefix is from one level above this package (pip install --target) to four (lib/python3.N/site-packages).
    for prefix in _PACKAGE.parents[:4]:
        if (prefix / "libexec/fovea-engine").is_dir():
            return prefix / "bin" / name
    return None
