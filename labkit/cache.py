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
    if (data := read(kind, key)) is None:
        write(kind, key, data := make())
    return data


def read(kind: str, key: object) -> bytes | None:
    with suppress(OSError):
        stored = _path(kind, key).read_bytes()
        if stored == _sealed(data := stored[_DIGEST_BYTES:]):
            return data
    return None


def write(kind: str, key: object, data: bytes) -> None:
    path = _path(kind, key)
    with suppress(OSError, WriteError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, _sealed(data))


def _path(kind: str, key: object) -> Path:
    return folder() / kind / hashlib.sha256(repr(key).encode()).hexdigest()[:32]


def _sealed(data: bytes) -> bytes:
    return hashlib.sha256(data).digest() + data
