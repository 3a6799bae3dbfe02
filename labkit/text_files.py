"""The text of a file that a user brings."""

from pathlib import Path

from labkit.errors import LabkitError
from labkit.outputs import note_input


def read_text(path: Path, megabytes: int, name: str = "", errors: str = "replace") -> str:
    """With line feeds for line ends. A byte of another encoding than UTF-8 spoils only its own word."""
    name = name or str(path)
    note_input(path)
    try:
        if path.stat().st_size > megabytes * 10**6:
            raise LabkitError(f"{name} is over the limit of {megabytes:,} MB.")
        text = path.read_text(encoding="utf-8-sig", errors=errors)
    except OSError as error:
        raise LabkitError(f"{name} cannot be read: {error.strerror}.") from None
    if "\0" in text:
        raise LabkitError(f"{name} is UTF-16, or not a text file. Save or export it as plain text in UTF-8.")
    return text
