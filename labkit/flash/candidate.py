"""What uploaders have in common."""

from dataclasses import dataclass

from labkit.errors import LabkitError


class FlashError(LabkitError):
    """A real board cannot be found, opened or written."""


@dataclass(frozen=True)
class Candidate:
    """Something on USB that may be the board."""

    location: str  # a serial port, a drive or a device's path
    name: str  # what it calls itself
    usb_id: tuple[int, int] | None = None

    def __str__(self) -> str:
        return f"{self.name} at {self.location}"


@dataclass(frozen=True, repr=False)
class Flashed:
    candidate: Candidate
    flash_bytes: int
    verified: bool  # it was read back

    def __repr__(self) -> str:
        check = "and read them back" if self.verified else "(its bootloader cannot read them back)"
        return f"Wrote {self.flash_bytes:,} bytes to {self.candidate} {check}."
