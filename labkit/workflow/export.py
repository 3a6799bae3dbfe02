"""Building an app's firmware, and writing its project without losing anyone's edits."""

from dataclasses import replace
from pathlib import Path

from labkit import boards, progress
from labkit.apps.app import App
from labkit.boards import BoardLike
from labkit.errors import LabkitError
from labkit.outputs import write_folder
from labkit.toolchain.project import Firmware, build_firmware
from labkit.toolchain.sizes import TooLarge
from labkit.toolchain.sketch import arduino_sketch


@progress.shown()
def export(app: App, board: BoardLike = "uno", to: str | Path | None = None, **settings: object) -> Firmware:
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
    write_folder(Path(to), contents | {"firmware.elf": firmware.elf} | downloads(firmware))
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
