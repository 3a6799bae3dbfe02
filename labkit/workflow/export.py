"""Building an app's firmware, and writing its project without losing anyone's edits."""

import hashlib
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from labkit import boards, progress
from labkit.apps.app import App
from labkit.boards import BoardLike
from labkit.errors import LabkitError
from labkit.toolchain.project import Firmware, build_firmware
from labkit.toolchain.sizes import TooLarge
from labkit.toolchain.sketch import arduino_sketch

MANIFEST = ".labkit-export.json"


@progress.shown()
def export(app: App, board: BoardLike = "uno", to: str | Path | None = None, **settings: Any) -> Firmware:
    """Build `app` for `board`, with the live values as they are now, and write the C project to `to`."""
    if not isinstance(app, App):
        raise LabkitError("Only an app can be exported. Make one with labkit.App(state, update, draw).")
    chosen = boards.board(board, **settings)
    try:
        firmware = build_firmware(app.program(chosen))
    except TooLarge as error:
        others = [name for name in boards.NAMES if name != chosen.name and fits(app, name)]
        raise TooLarge(f"{error} It fits {' and '.join(others) or 'none of the other boards'}.") from None
    if to is None:
        return firmware
    contents = {name: text.encode() for name, text in firmware.files.items()}
    write_keeping_edits(Path(to), contents | {"firmware.elf": firmware.elf} | downloads(firmware))
    return replace(firmware, folder=Path(to))


def downloads(firmware: Firmware) -> dict[str, bytes]:
    """The files with which a student can flash a board from a computer that has no labkit."""
    return dict([firmware.download]) | arduino_sketch(firmware)


def fits(app: App, board: BoardLike) -> bool:
    try:
        build_firmware(app.program(board))
    except TooLarge:
        return False
    return True


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def write_keeping_edits(folder: Path, contents: dict[str, bytes]) -> None:
    """Write these files, unless one of them was edited since it was last written."""
    try:
        manifest = folder / MANIFEST
        before = json.loads(manifest.read_bytes()) if manifest.exists() else {}
        present = {path.name: _digest(path.read_bytes()) for path in folder.glob("*")
                   if path.name in contents or path.name in before}  # fmt: skip
        after = {name: _digest(data) for name, data in contents.items()}
        if edited := sorted(
            name for name in present.keys() & after if present[name] not in (before.get(name), after[name])
        ):
            raise LabkitError(
                f"Exporting to {folder} would overwrite your own work in {', '.join(edited)}. "
                "Export to another folder, or move those files away."
            )
        folder.mkdir(parents=True, exist_ok=True)
        for name in present.keys() - after:
            if present[name] == before[name]:
                (folder / name).unlink()
        for name, data in contents.items():
            if present.get(name) != after[name]:
                (folder / name).write_bytes(data)
        manifest.write_text(json.dumps(after, indent=1), encoding="utf-8")
    except (OSError, json.JSONDecodeError) as error:
        raise LabkitError(f"The project cannot be written to {folder}: {error}") from None
