import os

import pytest

from labkit.errors import LabkitError
from labkit.flash.serial_keys import SerialKeys


@pytest.mark.skipif(os.name != "posix", reason="pseudo-terminals are a POSIX feature")
def test_keys_go_to_the_one_board_and_closing_releases_them(plug_in):
    master, slave = os.openpty()
    with pytest.raises(LabkitError, match="ports here: none"):
        SerialKeys()
    plug_in(os.ttyname(slave), 0x2341, 0x0043)
    with SerialKeys() as keys, os.fdopen(master, "rb", closefd=False) as wire:
        keys.control("back", 1)
        keys.control("user", 1)
        assert wire.read(4).hex(" ") == "c2 e0 c2 e8"
        with pytest.raises(LabkitError, match="no button 'encoder'"):
            keys.control("encoder", 1)
    assert os.read(master, 2).hex(" ") == "c0 e0"
    with pytest.raises(LabkitError, match="closed or unplugged"):
        keys.control("back", 0)
    os.close(master)
    os.close(slave)
