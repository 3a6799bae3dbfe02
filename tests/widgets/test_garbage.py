"""labkit leaves the process's garbage collection alone, but for the moments in which a control is moved."""

import gc
import subprocess
import sys

import labkit as lk
from labkit.widgets.server import garbage
from tests.widgets.viewer import Viewer

IN_A_KERNEL = """\
import gc
from IPython import InteractiveShell
shell, before, frozen = InteractiveShell.instance(), gc.get_threshold(), gc.get_freeze_count()
shell.kernel = None
shell.run_cell("import labkit")
shell.run_cell("pass")
assert (gc.get_threshold(), gc.isenabled(), gc.get_freeze_count()) == (before, True, frozen)"""


def test_importing_labkit_in_a_kernel_changes_nothing():
    subprocess.run([sys.executable, "-c", IN_A_KERNEL], check=True)


def test_full_collections_wait_until_the_slider_rests(monkeypatch):
    def rest():
        if timer := garbage._release:
            timer.join()

    rest()
    monkeypatch.setattr(garbage, "REST_SECONDS", 0.05)
    before, during = gc.get_threshold(), []
    view = lk.Screen(lambda it: during.append(gc.get_threshold()) or [[0]], it=(0, 9))
    Viewer(view).ask()
    view.named["it"].value = 1
    rest()
    assert during[:2] == [before, before] and during[2][2] > 10**6 and gc.get_threshold() == before
