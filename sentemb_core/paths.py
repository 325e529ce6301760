"""Where the app and its assets lie: inside the package once installed, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
ASSETS = APP_FOLDER / "assets"
