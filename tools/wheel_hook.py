"""Puts the app inside the package, so that the wheel installs no top-level name but `sentemb_core`."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_APP = ("app.py", "pages/**/*.py", "assets/**/*", ".streamlit/config.toml")


class AppInsidePackage(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # a checkout serves its own files
            return
        root = Path(self.root)
        for path in (path for pattern in _APP for path in root.glob(pattern) if path.is_file()):
            build_data["force_include"][str(path)] = f"sentemb_core/_app/{path.relative_to(root).as_posix()}"
