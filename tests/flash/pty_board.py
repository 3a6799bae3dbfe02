"""A virtual Uno behind a pseudo-terminal, which programs open as they would its USB port."""

import os
import select
import threading

import pytest

from labkit import boards
from labkit.virtual import events
from labkit.virtual.machine import new_machine
from tests.flash.wired_uno import IDLE_PROGRAM

pytest.importorskip("termios", reason="pseudo-terminals are a POSIX feature")
_BAUD = 115_200
_QUIET = 25 * events.MILLISECOND  # longer than a page takes to write


class PtyBoard:
    """Board time passes only while it deals with input, so a busy computer trips no watchdog.

    A pty has no DTR line. The board resets when the first bytes come, as an uploader has just pulsed it.
    """

    def __init__(self, loader, pull_after=None):
        self.machine = new_machine(boards.board("uno"), IDLE_PROGRAM)
        self.machine.install_bootloader(loader)
        self.received, self._pull_after = 0, pull_after
        self._master, self._slave = os.openpty()
        self.port = os.ttyname(self._slave)
        self._done = threading.Event()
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
                    wire.write(self._answer(data))

    def _answer(self, data):
        machine, reply = self.machine, b""
        if self.received == len(data):
            machine.reset()
            machine.run(machine.time + 400 * events.MILLISECOND)
        machine.send_serial(data, _BAUD)
        until = machine.time + len(data) * 10 * events.SECOND // _BAUD
        while True:
            machine.run(until := until + _QUIET)
            log = machine.take_events()
            if not (sent := bytes(log[log["kind"] == events.SERIAL_BYTE]["a"].tolist())):
                return reply
            reply += sent

    def holds(self, image):
        return self.machine.flash.cells[image.start : image.end].tobytes() == image.flat()
