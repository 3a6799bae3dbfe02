"""Where labkit's own files and its cache are."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent
# A wheel carries these folders inside the package; a checkout has them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "firmware").is_dir() else _PACKAGE.parent

FIRMWARE = _ROOT / "firmware"
NOTEBOOKS = _ROOT / "notebooks"
DATA = _ROOT / "data"


def cache_folder(name: str) -> Path:
    """A folder for files that can be made again. LABKIT_CACHE moves it."""
    folder = Path(os.environ.get("LABKIT_CACHE") or platformdirs.user_cache_dir("labkit")) / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder
