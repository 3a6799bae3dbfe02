import subprocess
import sys

import pytest

from labkit import cache


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("LABKIT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_what_was_made_once_is_kept_under_its_key_alone(folder):
    assert cache.kept("things", ("a", 1), lambda: b"first") == b"first"
    assert cache.kept("things", ("a", 1), lambda: b"second") == b"first"
    assert cache.kept("things", ("a", 2), lambda: b"third") == b"third"


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-1], lambda data: data[:-1] + b"?"])
def test_a_damaged_file_is_made_again(folder, damage):
    cache.kept("things", "key", lambda: b"first")
    [path] = folder.glob("things/*")
    path.write_bytes(damage(path.read_bytes()))
    assert cache.kept("things", "key", lambda: b"second") == b"second"
    assert cache.kept("things", "key", lambda: b"third") == b"second"


def test_a_folder_that_cannot_be_written_only_costs_time(folder):
    folder.write_text("a file, where the folder should be")
    assert cache.kept("things", "key", lambda: b"made") == b"made"


def test_a_new_process_reuses_a_chip_function_without_numba_until_its_helper_changes(folder, tmp_path):
    def run(step):
        (tmp_path / "script.py").write_text(
            "import sys\nfrom labkit import i16, onchip\n"
            f"@onchip\ndef helper(x: i16) -> i16:\n    return x + {step}\n"
            "@onchip\ndef twice(x: i16) -> i16:\n    return helper(helper(x))\n"
            "print(twice(0), 'numba' in sys.modules)\n"
        )
        printed = subprocess.check_output([sys.executable, tmp_path / "script.py"], text=True)
        return printed.strip(), len(list(folder.glob("kernels/*")))

    assert [run(1), run(1), run(2)] == [("2 False", 1), ("2 False", 1), ("4 False", 2)]


ENTRY = """
import numba, constants, helpers, unrelated
from labkit import jit, progress

@jit.entry
def entry(x):
    return helpers.helper(x) + constants.OFFSET

@jit.callback(numba.int64(numba.int64))
def callback(x):
    return helpers.helper(x)

compilations = []
with progress.listening(lambda step, fraction: compilations.append(step)):
    print(entry(1), callback(1), len(compilations))
"""
HELPER = "from labkit import jit\n@jit.part\ndef helper(x: int) -> int:\n    return x * {}\n"


def test_numba_code_is_compiled_again_only_if_what_it_reaches_changed_or_its_file_is_damaged(folder, tmp_path):
    def run(**modules):
        for name, text in modules.items():
            (tmp_path / f"{name}.py").write_text(text)
        return subprocess.check_output([sys.executable, "-B", tmp_path / "script.py"], text=True).strip()

    assert run(script=ENTRY, helpers=HELPER.format(2), constants="OFFSET = 10", unrelated="") == "12 2 2"
    assert run(unrelated="EDITED = True", constants="OFFSET = 10\nUNUSED = 1") == "12 2 0"
    assert run(constants="OFFSET = 20") == "22 2 1"
    assert run(helpers=HELPER.format(3)) == "23 3 2"
    for path in folder.glob("numba/*"):
        path.write_bytes(path.read_bytes()[:-100])
    assert run() == "23 3 2"
