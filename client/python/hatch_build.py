"""The build's hook: a wheel gets what generate.py makes, and an sdist gets the protos to make it from."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class GenerateFromProtos(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        package = Path(self.root)
        # Beside this file in an sdist, and at the top of a checkout.
        project = package if (package / "proto").is_dir() else package.parents[1]
        if self.target_name == "sdist":
            build_data["force_include"] |= {str(project / "proto/fovea"): "proto/fovea"}
            build_data["force_include"] |= {str(project / "LICENSE"): "LICENSE"}
        else:
            subprocess.run([sys.executable, package / "generate.py", project / "proto"], check=True)
            build_data["extra_metadata"] |= {str(project / "LICENSE"): "LICENSE"}
