"""Fills the wheel from the package beside this folder, less the service's own parts."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LEFT_OUT = (
    "api",
    "console",
    "index/search",
    "ranking/audit",
    "ranking/search",
    "services",
    "store",
)


class SharedPackage(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        package = Path(self.root, "../app/linkwise").resolve()
        compiled = runpy.run_path(str(package / "kernels.py"))["build"]()
        build_data |= {"pure_python": False, "infer_tag": True}
        sources = (p for p in package.rglob("*") if p.suffix in {".py", ".json", ".typed"})
        kernels = {path.with_name(path.name.partition(".")[0] + ".py") for path in compiled}
        for path in {*sources, *compiled} - kernels:  # Python never reads a kernel's source
            name = path.relative_to(package)
            if not any(map(name.is_relative_to, LEFT_OUT)):
                build_data["force_include"][str(path)] = f"linkwise/{name}"
