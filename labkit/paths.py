"""Where labkit's own files are, and the user's."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries these folders inside the package; a checkout has them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "firmware").is_dir() else _PACKAGE.parent

FIRMWARE = _ROOT / "firmware"
NOTEBOOKS = _ROOT / "notebooks"
DOCS = _ROOT / "docs"
DATA = _ROOT / "data"


def expanded(name: str | Path) -> Path:
    """With ~ as the home folder. pathlib's own way fails on a name like ~old.png."""
    path = Path(name)
    return path.expanduser() if path.parts[:1] == ("~",) else path  # Windows would take `~draft.png` for a user
