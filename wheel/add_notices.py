"""Adds the licences and notices to the unpacked wheel fovea-engine: add_notices.py FOLDER.

dpkg says which package each bundled library, linked archive and compiled header comes from.
"""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

ROOT = Path(__file__).resolve().parents[1]
COMMON_LICENSES = Path("/usr/share/common-licenses")


class Source(NamedTuple):
    name: str
    version: str
    copyright: Path


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def bundled_libraries(wheel: Path) -> set[str]:
    """As patterns for dpkg. auditwheel has put a hash into their names."""
    names = [re.sub(r"-[0-9a-f]{8}\.", ".", path.name) for path in wheel.glob("*.data/data/libexec/fovea-engine/*")]
    if not names:
        sys.exit(f"{wheel} holds no libraries; run auditwheel first")
    return {re.sub(r"(.*?\.so\.\d+).*", r"*/lib/*-linux-gnu/\1*", name) for name in names}


def compiled_files() -> set[str]:
    """The system's headers, protos and archives that went into the programs."""
    ninja = ("ninja", "-C", ROOT / "build/wheel", "-t")
    headers = re.findall(r"^ +(/usr/\S+)$", output_of(*ninja, "deps"), re.MULTILINE)
    commands = output_of(*ninja, "commands", "fovea", "fovea-server")
    others = re.findall(r"(?<= )/usr/\S+\.(?:a|proto)(?=\s)", commands)
    return {str(Path(name).resolve()) for name in {*headers, *others}}


def sources_of(files: Iterable[str]) -> list[Source]:
    """Fails if one of the files belongs to no package."""
    owners = [line.partition(": ")[0] for line in output_of("dpkg-query", "--search", *files).splitlines()]
    packages = {name for names in owners if not names.startswith("diversion") for name in names.split(", ")}
    fields = "${Package} ${source:Package} ${source:Version}\n"
    sources = {}
    for line in output_of("dpkg-query", "--show", "--showformat", fields, *packages).splitlines():
        package, name, version = line.split()
        if (rebuilt := ROOT / "build/wheel-libraries/sources" / name).is_dir():
            sources[name] = Source(name, (rebuilt / "version").read_text().strip(), rebuilt / "copyright")
        else:
            sources[name] = Source(name, version, Path("/usr/share/doc", package, "copyright"))
    return sorted(sources.values())


def own_version() -> str:
    if not (ROOT / ".git").exists() or not shutil.which("git"):
        return "the source of this wheel's version"
    return "commit " + output_of("git", "-C", ROOT, "describe", "--always", "--abbrev=40", "--dirty").strip()


def source_list(sources: list[Source]) -> str:
    lines = [f"fovea: {own_version()}"]
    for name, version, _ in sources:
        lines.append(f"{name} {version}: https://snapshot.debian.org/package/{quote(name)}/{quote(version)}/")
    return "\n".join(lines) + "\n"


def add_notices(wheel: Path) -> None:
    sources = sources_of(bundled_libraries(wheel) | compiled_files())
    files = {"LICENSE": ROOT / "LICENSE", "NOTICE": ROOT / "wheel/NOTICE"}
    files |= {f"models/{card.name}": card for card in ROOT.glob("models/*.md")}
    files |= {f"libraries/{source.name}": source.copyright for source in sources}
    files |= {f"common-licenses/{text.name}": text for text in COMMON_LICENSES.iterdir()}
    contents = {name: path.read_bytes() for name, path in files.items()} | {"SOURCES": source_list(sources).encode()}

    (information,) = wheel.glob("*.dist-info")
    for name, content in contents.items():
        path = information / "licenses" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    fields, description = (information / "METADATA").read_text().split("\n\n", 1)
    fields += "".join(f"\nLicense-File: {name}" for name in sorted(contents))
    (information / "METADATA").write_text(f"{fields}\n\n{description}")


if __name__ == "__main__":
    add_notices(Path(sys.argv[1]))
