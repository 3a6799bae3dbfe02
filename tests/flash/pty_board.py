"""A virtual Uno behind a pseudo-terminal, which programs open as they would its USB port."""

import os
import select
import threading

import pytest

from labkit import boards
from labkit.toolchain.image import Image
from labkit.virtual import events
from labkit.virtual.machine import new_machine

termios = pytest.importorskip("termios", reason="pseudo-terminals are a POSIX feature")
IDLE_PROGRAM = Image([(0, b"\xff\xcf")])
_QUIET = 25 * events.MILLISECOND  # longer than a page takes to write


class PtyBoard:
    """Board time passes only while it deals with input, so a busy computer trips no watchdog.

    A pty has no DTR line. The board resets whenever the baud rate changes, which is when an uploader pulses DTR.
    """

    def __init__(self, loader, pull_after=None, tamper=lambda reply: reply):
        self.machine = new_machine(boards.board("uno"), IDLE_PROGRAM)
        self.machine.install_bootloader(loader)
        self.received, self._pull_after, self._tamper = 0, pull_after, tamper
        self._master, self._slave = os.openpty()
        self.port = os.ttyname(self._slave)
        self._done, self._baud = threading.Event(), None
        self._thread = threading.Thread(target=self._serve)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *details):
        self._done.set()
        self._thread.join()
        os.close(self._slave)

    def _serve(self):
        with os.fdopen(self._master, "r+b", buffering=0) as wire:
            while not self._done.is_set():
                if select.select([wire], [], [], 0.02)[0]:
                    self.received += len(data := wire.read(4096))
                    if self._pull_after and self.received > self._pull_after:
                        return
                    wire.write(self._tamper(self._answer(data)))

    def _answer(self, data):
        machine, reply = self.machine, b""
        baud = {termios.B57600: 57_600, termios.B115200: 115_200}[termios.tcgetattr(self._slave)[5]]
        if baud != self._baud:
            self._baud = baud
            machine.reset()
            machine.run(machine.time + 400 * events.MILLISECOND)
        machine.send_serial(data, baud)
        until = machine.time + len(data) * 10 * events.SECOND // baud
        while True:
            machine.run(until := until + _QUIET)
            log = machine.take_events()
            if not (sent := bytes(log[log["kind"] == events.SERIAL_BYTE]["a"].tolist())):
                return reply
            reply += sent

    def holds(self, image):
        return self.machine.flash.cells[image.start : image.end].tobytes() == image.flat()
