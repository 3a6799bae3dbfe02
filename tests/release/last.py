"""The last release, read from git's history. Whatever its manual and notebooks show must keep working."""

import functools
import importlib.util
import io
import re
import subprocess
import zipfile
from pathlib import Path

import nbformat

from tests import tools

COMMIT = "f954131"
ROOT = Path(__file__).parents[2]
NOTEBOOKS = [
    "00-first-pixels", "01-taylor-trig", "02-dda-stepping", "03-sdf-normals", "04-dithering", "05-timing-budgets",
    "06-sprites-input-sound", "07-triangles", "starter-pong", "index",
]  # fmt: skip


@functools.cache
def _archive():
    made = subprocess.run(
        [tools.program("git"), "archive", "--format=zip", "-0", COMMIT], cwd=ROOT, capture_output=True
    )
    if made.returncode:
        tools.missing(f"The history back to {COMMIT} (git fetch --unshallow)")
    return zipfile.ZipFile(io.BytesIO(made.stdout))


def files(pattern):
    return [name for name in _archive().namelist() if re.fullmatch(pattern, name)]


def data(name):
    return _archive().read(name)


def text(name):
    return data(name).decode()


def notebook(name):
    return nbformat.reads(text(f"notebooks/{name}.ipynb"), 4)


def pages():
    return files(r"README\.md|docs/[^/]+\.md")


def blocks(page, language):
    fenced = re.findall(r"(?ms)^ *```(\w*)\n(.*?)^ *```", text(page))
    return [code for kind, code in fenced if kind == language]


def imported(file):
    spec = importlib.util.spec_from_file_location(file.stem, file)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
