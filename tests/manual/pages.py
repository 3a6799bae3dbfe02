"""The examples on the pages of the README and the manual."""

import re
import shlex
import textwrap
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PROGRAMS = r"(?:uv run )?(?:labkit|python) "
_EXAMPLE = re.compile(
    rf"""^(?:[ ]*<!--[ ]not[ ]run:[ ](?P<excuse>[^\n]+?)[ ]-->\n+)?
         [ ]*```(?P<language>\w*)(?:[ ]title="(?P<title>[^"]+)")?\n(?P<text>.*?)^[ ]*```
      | (?<=\n\n)(?P<indented>(?:[ ]{{4}}{PROGRAMS.replace(" ", "[ ]")}[^\n]*\n)+)
      | `(?P<inline>[^`]+)`""",
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)


class Example(NamedTuple):
    place: str  # the page and the line
    kind: str  # "python", "commands", "inline" (a command within a sentence) or "data"
    text: str
    title: str | None = None  # the file in which the reader is to put it
    excuse: str | None = None


def examples(page):
    text = page.read_text(encoding="utf-8")
    for found in _EXAMPLE.finditer(text):
        line = text.count("\n", 0, found.start()) + 1
        place = f"{page.name}, line {line}"
        if found["inline"]:
            if re.match(PROGRAMS, words := " ".join(found["inline"].split())):
                yield Example(place, "inline", words)
            continue
        block = textwrap.dedent(found["indented"] or found["text"])
        if found["language"] in ("python", "py"):
            kind = "python"
        elif found["language"] in ("sh", "bash", "console") or re.match(PROGRAMS, block):
            kind = "commands"
        else:
            kind = "data"
        yield Example(place, kind, block, found["title"], found["excuse"])


def commands(text):
    """Each as its words and, in a block with prompts, the output that is shown under it."""
    text = text.replace("\\\n", " ")
    pairs = re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", text) or [(line, None) for line in text.splitlines()]
    for line, output in pairs:
        if words := shlex.split(line.removeprefix("uv run "), comments=True):
            yield words, output
