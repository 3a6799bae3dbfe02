import hid
import pytest
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo


@pytest.fixture(autouse=True)
def plug_in(monkeypatch):
    """Hides whatever is really on USB. `plug_in(port, vid, pid)` adds a serial port."""
    found = []
    monkeypatch.setattr(list_ports, "comports", lambda: found)
    monkeypatch.setattr(hid, "enumerate", lambda *ids: [])

    def add(device, vid, pid, location=None):
        found.append(port := ListPortInfo(device, skip_link_detection=True))
        port.vid, port.pid, port.location = vid, pid, location

    return add
