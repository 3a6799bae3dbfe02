"""Serial ports: finding the ones that may be a board, and opening one."""

import errno
import sys

import serial
from serial.tools import list_ports

from labkit.flash.candidate import Candidate, FlashError

UNO_IDS = {(0x2341, 0x0043), (0x2341, 0x0001), (0x2A03, 0x0043), (0x2341, 0x0243), (0x2341, 0x006A)}
# These name the USB chip only, so the board behind one may be anything.
ADAPTERS = {(0x1A86, 0x7523): "CH340", (0x0403, 0x6001): "FT232R", (0x10C4, 0xEA60): "CP210x"}
UNO_R4_IDS = {(0x2341, 0x0069), (0x2341, 0x0369), (0x2341, 0x1002), (0x2341, 0x006D)}
GROUP_ADVICE = (
    "Join the group that owns it (`sudo usermod -aG dialout $USER`; on Arch the group is uucp), "
    "then log out and in again."
)

# What a port raises once its cable is out. pyserial lets termios's own error through.
if sys.platform == "win32":
    LOST: tuple[type[Exception], ...] = (OSError,)
else:
    import termios

    LOST = (OSError, termios.error)


def usb_ports() -> list[Candidate]:
    """Every serial port on USB. None is opened."""
    return [
        Candidate(port.device, _name((port.vid, port.pid)) or port.description, (port.vid, port.pid))
        for port in sorted(list_ports.comports())
        if port.vid is not None
    ]


def _name(usb_id: tuple[int, int]) -> str | None:
    if usb_id in ADAPTERS:
        return f"a board with a {ADAPTERS[usb_id]} serial chip"
    return "Arduino Uno" if usb_id in UNO_IDS else "Arduino Uno R4" if usb_id in UNO_R4_IDS else None


def likely_boards() -> list[Candidate]:
    return [port for port in usb_ports() if port.usb_id in UNO_IDS or port.usb_id in ADAPTERS]


def open_port(name: str, baud: int, timeout: float) -> serial.Serial:
    try:
        return serial.Serial(name, baud, timeout=timeout, write_timeout=2, exclusive=True)
    except OSError as error:
        raise FlashError(_why_not_open(name, error)) from None


def _why_not_open(name: str, error: OSError) -> str:
    # On Windows pyserial gives no errno, and "access is denied" means that another program has the port.
    if error.errno in (errno.EBUSY, errno.EAGAIN) or (sys.platform == "win32" and "PermissionError" in str(error)):
        return f"{name} is busy. Close the program that has it open, such as a serial monitor or another notebook."
    if error.errno in (errno.EACCES, errno.EPERM):
        return f"You have no permission to open {name}. {GROUP_ADVICE}"
    if error.errno == errno.ENOENT or "FileNotFoundError" in str(error):
        return f"There is no port {name}. The USB serial ports here: {'; '.join(map(str, usb_ports())) or 'none'}."
    return f"{name} cannot be opened as a serial port: {error}"
