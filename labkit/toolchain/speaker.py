"""Whether a board can play an app's sound, and what its driver needs to know."""

from labkit.apps.sound import SAMPLE_HZ
from labkit.boards import Board
from labkit.errors import LabkitError

PWM_STEPS, HIGHEST_HEARD_HZ = 256, 20_000


def why_silent(board: Board) -> str | None:
    if not board.speaker_pins:
        return f"labkit has no speaker driver for {board.name}"
    if "speaker" not in board.pins:
        return "the board has no speaker pin"
    if board.cpu_hz < PWM_STEPS * HIGHEST_HEARD_HZ:
        return f"below cpu_hz={PWM_STEPS * HIGHEST_HEARD_HZ} the speaker's PWM would be heard as a whine"
    return None


def defines(board: Board) -> dict[str, int]:
    pin, usable = board.pins["speaker"], board.speaker_pins
    if pin not in usable:
        raise LabkitError(
            f"The speaker is on {board.labels[pin]}, which timer 1's PWM does not reach. "
            f"Set pin_speaker to {' or '.join(board.labels[each] for each in usable)}, or to none."
        )
    return {"SAMPLE_HZ": SAMPLE_HZ, "SPEAKER_ON_OC1B": usable.index(pin)}
