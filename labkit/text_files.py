"""The text of a file that a user brings."""

import json
from pathlib import Path

from labkit.errors import LabkitError


def read_text(path: Path, megabytes: int, name: str = "", errors: str = "replace") -> str:
    """With line feeds for line ends. A byte of another encoding than Unicode's spoils only its own word."""
    name = name or str(path)
    try:
        if path.stat().st_size > megabytes * 10**6:
            raise LabkitError(f"{name} is over the limit of {megabytes:,} MB.")
        data = path.read_bytes()
    except OSError as error:
        raise LabkitError(f"{name} cannot be read: {error.strerror}.") from None
    text = data.decode(json.detect_encoding(data), errors)  # UTF-8 or UTF-16, with a byte order mark or without
    if "\0" in text:
        raise LabkitError(f"{name} is not a text file. Save or export it as plain text.")
    return text.replace("\r\n", "\n").replace("\r", "\n")
