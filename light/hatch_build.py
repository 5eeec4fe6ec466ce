"""Fills the wheel from the package beside this folder, less the service's own parts."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LEFT_OUT = {"api", "console", "services", "store", "__pycache__"}


class SharedPackage(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        for path in Path(self.root, "../app/linkwise").resolve().iterdir():
            if path.name not in LEFT_OUT:
                build_data["force_include"][str(path)] = f"linkwise/{path.name}"
