"""Where labkit's own files are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries these folders inside the package; a checkout has them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "firmware").is_dir() else _PACKAGE.parent

FIRMWARE = _ROOT / "firmware"
NOTEBOOKS = _ROOT / "notebooks"
DATA = _ROOT / "data"
