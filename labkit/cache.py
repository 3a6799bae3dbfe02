"""Compiled code, kept on disk between runs. LABKIT_CACHE moves the folder, which can be deleted at any time."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs

from labkit.writing import WriteError, write_whole

_DIGEST_BYTES = hashlib.sha256().digest_size


def folder() -> Path:
    return Path(os.environ.get("LABKIT_CACHE") or platformdirs.user_cache_dir("labkit"))


def kept(kind: str, key: object, make: Callable[[], bytes]) -> bytes:
    """What `make` gives, from the disk if it is there and whole. `repr(key)` spells all that decides it."""
    path = folder() / kind / hashlib.sha256(repr(key).encode()).hexdigest()[:32]
    with suppress(OSError):
        stored = path.read_bytes()
        if stored == _sealed(data := stored[_DIGEST_BYTES:]):
            return data
    data = make()
    with suppress(OSError, WriteError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, _sealed(data))
    return data


def _sealed(data: bytes) -> bytes:
    return hashlib.sha256(data).digest() + data
