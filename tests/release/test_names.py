"""Every module path and name that the last release's manual and notebooks show is still there."""

import pkgutil

from tests.release import last
from tools.public import shown


def readings():
    yield from map(last.text, last.pages())
    for name in last.NOTEBOOKS:
        yield "\n".join(cell.source for cell in last.notebook(name).cells)


def source_then(module):
    return "".join(map(last.text, last.files(module.replace(".", "/") + r"(/__init__)?\.py")))


def exists(path):
    try:
        pkgutil.resolve_name(path)
    except (ImportError, AttributeError):
        return False
    return True


def test_every_name_shown_still_exists():
    names = {name for text in readings() for name in shown(text, source_then)}
    assert {"labkit.onchip", "labkit.apps.Shader", "labkit.budget.predict", "labkit.graphics.maps.read_map"} < names
    assert [name for name in sorted(names) if not exists(name)] == []
