"""Draw the pictures of docs/troubleshooting.md: python -m tools.symptoms

Each is the glass of a virtual board that runs the test card with one thing wrong.
"""

from dataclasses import replace
from pathlib import Path

import labkit as lk
from labkit.widgets.toolkit.collage import zoomed
from labkit.widgets.toolkit.pictures import as_image
from labkit.workflow.run import Run
from tests.firmware.edits import edited

FOLDER = Path(__file__).parent.parent / "docs" / "symptoms"


def shown(board="uno", fitted=None, edit=None, plugged=True, **settings):
    """`settings` are the firmware's, `fitted` the real board's, and `edit` is a change to the panel's driver."""
    firmware = lk.export(lk.apps.TestCard(), board, **settings)
    if edit:
        firmware = edited(firmware, f"{firmware.board.panel.driver}.c", *edit)
    # Without its symbols, since the virtual board would stop labkit's own firmware and name the fault.
    run = Run(replace(firmware.image, symbols={}), lk.board(board, **fitted) if fitted else firmware.board)
    if not plugged:
        run.virtual.plug_display(False)
    return run.advance(2.6, finish=False).picture()


SYMPTOMS = {
    "good": {},
    "good-colour": {"board": "hallowing-m0"},
    "blank": {"plugged": False},
    "garbled": {"edit": ("SET_COM_PINS, 0x12", "SET_COM_PINS, 0x02")},
    "mirrored": {"edit": ("SEGMENT_REMAP 0xA1", "SEGMENT_REMAP 0xA0")},
    "shifted": {"fitted": {"panel": "sh1106"}},
    "wrong-colours": {"board": "hallowing-m0", "edit": ("BLUE_FIRST 0x08", "BLUE_FIRST 0x00")},
    "slow": {"bus_hz": 100_000, "update": "full"},
}

if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for symptom, cause in SYMPTOMS.items():
        zoomed(as_image(shown(**cause)), 2).save(FOLDER / f"{symptom}.png", optimize=True)
