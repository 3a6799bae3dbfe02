"""The lines of a Wavefront OBJ file. All those with one keyword are read at once, since there may be millions."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from labkit.errors import LabkitError
from labkit.text_files import read_text

MAX_MEGABYTES = 1000
MAX_CORNERS = 4096  # of one polygon

# A line is checked by its shape, in which every digit is 0 and every letter small. A large file has few shapes.
_TO_SHAPE = bytes.maketrans(b"123456789VTNFE\t", b"000000000vtnfe ")
_NUMBER = rb"(?: ++[-+]?+(?:0++\.?+0*+|\.0++)(?:e[-+]?+0++)?+)"
_CORNER = rb"(?: ++-?+0{1,18}+(?:/(?:-?+0{1,18}+)?+){0,2}+)"
_FORMS = {
    "v": (_NUMBER + b"{3,7}+", "`v 0.5 1 -2`"),
    "vt": (_NUMBER + b"{1,3}+", "`vt 0.5 1`"),
    "vn": (_NUMBER + b"{3}", "`vn 0 1 0`"),
    "f": (_CORNER + b"{3,%d}+" % MAX_CORNERS, f"`f 1 2 3` or `f 1/1/1 2/2/2 3/3/3`, with 3 to {MAX_CORNERS} corners"),
}
_NUMBERS_ALONE = bytes.maketrans(b"vtnfVTNF/\t\n", b" " * 11)
_IS_IN_WORD = np.array([bytes([code]).isalnum() or code == ord("_") for code in range(256)])
_INDENT = re.compile("\n(?:[ \t]|\N{NO-BREAK SPACE}|\N{BYTE ORDER MARK})++".encode())  # files get pasted and joined
_CONTINUED = re.compile(rb"\n(?:[^\n#\\]*+\\[ \t]*+\n)++[^\n]*+")  # not a comment that ends in a Windows folder


class Numbers(NamedTuple):
    values: np.ndarray  # of all the lines, end to end
    firsts: np.ndarray  # where each line's begin
    follows_slash: np.ndarray  # for each value


class ObjLines:
    """Lines count from 0 here, and from 1 in messages."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._text = statements(path) + b"\n" * len("\nusemtl")  # room to look for any keyword
        self._bytes = np.frombuffer(self._text, np.uint8)
        self._starts = np.flatnonzero(self._bytes == ord("\n"))  # each line has its line feed in front

    def having(self, keyword: str) -> np.ndarray:
        """The lines that start with this word, in either case."""
        lines = np.arange(len(self._starts) - 1)
        for place, letter in enumerate(keyword.encode(), 1):
            lines = lines[self._bytes[self._starts[lines] + place] | 0x20 == letter]
        return lines[~_IS_IN_WORD[self._bytes[self._starts[lines] + len(keyword) + 1]]]

    def words(self, keyword: str) -> list[str]:
        """What follows `keyword` on each of its lines."""
        return [self._line(line)[len(keyword) :].strip() for line in self.having(keyword).tolist()]

    def numbers(self, keyword: str) -> Numbers:
        """Those after `keyword`. A corner without its middle number, as in 1//2, has a 0 there."""
        lines = self.having(keyword)
        wanted = np.zeros(len(self._starts), bool)
        wanted[lines] = True
        text = self._bytes[np.repeat(wanted, np.diff(self._starts, append=len(self._bytes)))].tobytes()
        if b"#" in text:
            text = re.sub(rb"#(?<=[ \t]#)[^\n]*", b"", text)
        self._check(keyword, text, lines)

        text = text.replace(b"//", b"/0/")
        characters, spaced = np.frombuffer(text, np.uint8), text.translate(_NUMBERS_ALONE)
        is_space = np.frombuffer(spaced, np.uint8) == ord(" ")
        before_each = np.flatnonzero(is_space[:-1] > is_space[1:])
        return Numbers(
            np.fromstring(spaced, np.int64 if keyword == "f" else float, len(before_each), sep=" "),
            np.searchsorted(before_each, np.flatnonzero(characters == ord("\n"))),
            characters[before_each] == ord("/"),
        )

    def error(self, line: int, problem: str) -> LabkitError:
        return LabkitError(f"{self.path}, line {line + 1}: {problem}")

    def _line(self, line: int) -> str:
        return self._text[self._starts[line] + 1 : self._starts[line + 1]].decode()

    def _check(self, keyword: str, text: bytes, lines: np.ndarray) -> None:
        numbers, example = _FORMS[keyword]
        form = re.compile(keyword.encode() + numbers + b" *+")
        shapes = text.translate(_TO_SHAPE).split(b"\n")[1:]
        for shape in dict.fromkeys(shapes):
            if not form.fullmatch(shape):
                line = lines[shapes.index(shape)]
                raise self.error(line, f"`{self._line(line)[:60]}` should be like {example}.")


def statements(path: Path) -> bytes:
    """An OBJ or MTL file in UTF-8, with a line feed before each line, no indents, and continued lines joined."""
    # Bytes that are not UTF-8 are spelled out, so that two names in another encoding stay two.
    text = _INDENT.sub(b"\n", b"\n" + read_text(path, MAX_MEGABYTES, errors="backslashreplace").encode())
    return _CONTINUED.sub(_joined, text) if b"\\" in text else text


def _joined(continued: re.Match[bytes]) -> bytes:
    """One line, and then empty ones, so that later lines keep their numbers."""
    line, breaks = re.subn(rb"\\[ \t]*\n", b" ", continued[0])
    return line + b"\n" * breaks
