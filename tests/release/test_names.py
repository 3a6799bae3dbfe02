"""Every module path and name that the last release's manual and notebooks show is still there."""

import ast
import pkgutil
import re

from tests.release import last

NOT_PYTHON = {"labkit.toml", "labkit.example.edu"}


def readings():
    yield from map(last.text, last.pages())
    for name in last.NOTEBOOKS:
        yield "\n".join(cell.source for cell in last.notebook(name).cells)


def spelt_out(text):
    """As in `lk.apps.Shader`, `labkit.graphics.maps` and `from labkit.budget import predict`."""
    yield from (f"labkit{rest}" for rest in re.findall(r"(?<![\w./])(?:labkit|lk)((?:\.[A-Za-z_]\w*)+)", text))
    for module, names in re.findall(r"from (labkit[\w.]*) import (\([^)]*\)|[\w, ]+)", text):
        yield from (f"{module}.{name}" for name in re.findall(r"(\w+)(?: as \w+)?", names))


def defined_in(module):
    """The public names that the module itself defined."""
    for file in last.files(module.replace(".", "/") + r"(/__init__)?\.py"):
        for node in ast.parse(last.text(file)).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                yield node.name
            elif isinstance(node, ast.Assign | ast.AnnAssign):
                yield from re.findall(r"\w+", re.split("[:=]", ast.unparse(node))[0])


def shown(text):
    """Also the bare names on a page that gives their module, as in "`labkit.graphics.maps` has `read_map(path)`"."""
    paths = set(spelt_out(text)) - NOT_PYTHON
    quoted = set(re.findall(r"(?<![\w.])[A-Za-z]\w*", " ".join(re.findall(r"`([^`\n]+)`", text))))
    return paths | {f"{path}.{name}" for path in paths for name in quoted.intersection(defined_in(path))}


def exists(path):
    try:
        pkgutil.resolve_name(path)
    except (ImportError, AttributeError):
        return False
    return True


def test_every_name_shown_still_exists():
    names = set().union(*map(shown, readings()))
    assert {"labkit.onchip", "labkit.apps.Shader", "labkit.budget.predict", "labkit.graphics.maps.read_map"} < names
    assert [name for name in sorted(names) if not exists(name)] == []
