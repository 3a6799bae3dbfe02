"""What Windows and macOS make of a serial port, as pyserial passes it on."""

from unittest.mock import MagicMock, PropertyMock

import pytest
import serial

from labkit import boards
from labkit.flash import FlashError, detect, flash, ports
from labkit.toolchain.image import Image

UNO, IMAGE = boards.board("uno"), Image([(0, b"\xff\xcf")])
CH340, CP210X = (0x1A86, 0x7523), (0x10C4, 0xEA60)
REFUSED = "Cannot configure port, something went wrong. Original message: PermissionError(13, 'Kaputt.', None, 31)"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (REFUSED, "version 3.8 of WCH's.*3.5"),
        ("could not open port 'COM5': PermissionError(13, 'Accès refusé.', None, 5)", "is busy"),
        ("could not open port 'COM5': FileNotFoundError(2, 'Nicht gefunden.', None, 2)", "There is no port COM5"),
        ("could not open port 'COM5': PermissionError(13, 'Not functioning.', None, 31)", "cannot be opened.*Not func"),
    ],
)
def test_windows_errors_are_told_apart_in_any_language(monkeypatch, text, message):
    monkeypatch.setattr(serial, "Serial", MagicMock(side_effect=serial.SerialException(text)))
    with pytest.raises(FlashError, match=message):
        flash(IMAGE, UNO, "COM5")


def test_a_driver_that_refuses_only_a_later_setting_is_not_taken_for_a_pulled_cable(monkeypatch):
    port = MagicMock()
    port.__enter__.return_value = port
    type(port).baudrate = PropertyMock(side_effect=serial.SerialException(REFUSED))
    monkeypatch.setattr(serial, "Serial", lambda *arguments, **keywords: port)
    with pytest.raises(FlashError, match="Nothing was written.*version 3.8"):
        flash(IMAGE, UNO, "COM5")


@pytest.mark.parametrize(
    ("usb_id", "other", "chosen"),
    [(CH340, "cu.usbserial-1430", "cu.wchusbserial1430"), (CP210X, "cu.SLAB_USBtoUART", "cu.usbserial-0001")],
)
def test_an_adapter_under_two_drivers_is_one_board_and_two_adapters_are_two(plug_in, usb_id, other, chosen):
    plug_in(chosen, *usb_id, location="20-3")
    plug_in(other, *usb_id, location="20-3")
    assert ports.only_port() == chosen
    plug_in("cu.usbserial-1440", *usb_id, location="20-4")
    assert len(detect(UNO)) == 2


def test_adapters_whose_sockets_are_unknown_stay_apart(plug_in):
    plug_in("COM3", *CH340)
    plug_in("COM4", *CH340)
    with pytest.raises(FlashError, match="port=.*COM3.*COM4"):
        ports.only_port()
