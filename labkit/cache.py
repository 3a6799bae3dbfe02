"""Compiled code, kept on disk between runs. LABKIT_CACHE moves the folder, which can be deleted at any time."""

import hashlib
import os
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs

_DIGEST_BYTES = hashlib.sha256().digest_size


def kept(kind: str, key: object, make: Callable[[], bytes]) -> bytes:
    """What `make` gives, from the disk if it is there and whole. `repr(key)` spells all that decides it."""
    folder = Path(os.environ.get("LABKIT_CACHE") or platformdirs.user_cache_dir("labkit")) / kind
    path = folder / hashlib.sha256(repr(key).encode()).hexdigest()[:32]
    with suppress(OSError):
        stored = path.read_bytes()
        if stored == _sealed(data := stored[_DIGEST_BYTES:]):
            return data
    data = make()
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        unfinished = folder / f"{uuid.uuid4().hex}.part"  # no other process reads half a file
        unfinished.write_bytes(_sealed(data))
        unfinished.replace(path)
    return data


def _sealed(data: bytes) -> bytes:
    return hashlib.sha256(data).digest() + data
