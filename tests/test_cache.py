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
