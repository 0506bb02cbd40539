"""The build's hooks: a wheel gets what generate.py makes and the compiled halve.c, and an sdist gets the protos.

With FOVEA_PURE_WHEEL set, nothing is compiled, and the wheel installs on any system.
"""

import os
import re
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface


class EngineOfSameVersion(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        (version,) = re.findall(r'__version__ = "(.*)"', Path(self.root, "src/fovea/__init__.py").read_text())
        metadata["optional-dependencies"] = {"engine": [f"fovea-engine=={version}; sys_platform == 'linux'"]}


class BuildFromSources(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        package = Path(self.root)
        # Beside this file in an sdist, and at the top of a checkout.
        project = package if (package / "proto").is_dir() else package.parents[1]
        if self.target_name == "sdist":
            build_data["force_include"] |= {str(project / "proto/fovea"): "proto/fovea"}
            return
        subprocess.run([sys.executable, package / "generate.py", project / "proto"], check=True)
        if self._compile(package / "halve.c", package / "src/fovea/libhalve.so"):
            build_data["pure_python"] = False
            build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")

    def _compile(self, source: Path, library: Path) -> bool:
        library.unlink(missing_ok=True)
        if os.environ.get("FOVEA_PURE_WHEEL"):
            return False
        compiler = shlex.split(os.environ.get("CC") or "cc")
        try:
            subprocess.run([*compiler, "-O3", "-shared", "-fPIC", "-o", library, source], check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            self.app.display_warning(f"Without a C compiler, large frames will be shrunk more slowly: {error}")
        return library.exists()
