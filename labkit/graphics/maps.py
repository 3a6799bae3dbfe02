"""Maps of walls and floor: from text, from a picture, or grown from a seed."""

import random
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from labkit.errors import LabkitError
from labkit.graphics.pictures import is_picture, load_picture, to_grey
from labkit.paths import expanded
from labkit.text_files import read_text

LARGEST_SIDE = 250  # a cell's column and row are bytes, with room for an added border
LARGEST_MEGABYTES = 1
WALL, FLOOR, START = "#", ".", "S"
MAZE_LEGEND = {WALL: "wall", FLOOR: "floor", START: "the start"}
STEPS = ((1, 0), (0, 1), (-1, 0), (0, -1))  # east, south, west, north
Cell = tuple[int, int]  # column and row


@dataclass(frozen=True, eq=False, repr=False)
class Map:
    """`cells[row, column]` is one character. Walls run all round, and `start` is a (column, row) of floor."""

    cells: np.ndarray
    start: Cell

    @property
    def walls(self) -> np.ndarray:
        return self.cells == WALL

    @property
    def start_way(self) -> int:
        """The first of east, south, west and north that is open from the start, from 0 to 3."""
        column, row = self.start
        return next((way for way, (x, y) in enumerate(STEPS) if self.cells[row + y, column + x] != WALL), 0)

    def first_steps(self, start: Cell, barriers: Collection[str]) -> dict[Cell, Cell]:
        """Each cell that can be reached, nearest first, and the first step of a shortest way to it."""
        cells, steps, edge = self.cells.tolist(), {start: start}, [start]
        for here in edge:
            for cell in ((here[0] + x, here[1] + y) for x, y in STEPS):
                if cell not in steps and cells[cell[1]][cell[0]] not in barriers:
                    steps[cell] = cell if here == start else steps[here]
                    edge.append(cell)
        return steps

    def __repr__(self) -> str:
        """The map as the text that `parse_map` reads."""
        cells = self.cells.copy()
        cells[self.start[::-1]] = START
        return "\n".join(map("".join, cells))


MapLike = Map | Path | str


def _check_size(width: int, height: int, name: str) -> None:
    if max(width, height) > LARGEST_SIDE:
        raise LabkitError(
            f"{name} is too large: {width:,} by {height:,} cells, and the most is {LARGEST_SIDE} by {LARGEST_SIDE}."
        )


def _best_start(cells: np.ndarray) -> np.ndarray:
    """The first floor cell with a wall in each direction, since spaces beside a drawing are floor too."""
    walls, floor = cells == WALL, cells == FLOOR
    walled = floor.copy()
    for axis in (0, 1):
        walled &= np.maximum.accumulate(walls, axis) & np.flip(np.maximum.accumulate(np.flip(walls, axis), axis), axis)
    return np.argwhere(walled if walled.any() else floor)[:1]


def enclose(cells: np.ndarray, name: str = "The map") -> Map:
    """A map of these cells, with a wall added all round if the border is open."""
    starts = np.argwhere(cells == START) if START in cells else _best_start(cells)
    if len(starts) > 1:
        raise LabkitError(f"{name} has {len(starts)} starts. Keep one `{START}`.")
    if len(starts) == 0:
        raise LabkitError(f"{name} has no floor to stand on. Floor is `{FLOOR}` in text, and white in a picture.")
    margin = int((np.concatenate([cells[0], cells[-1], cells[:, 0], cells[:, -1]]) != WALL).any())
    row, column = map(int, starts[0] + margin)
    return Map(np.pad(np.where(cells == START, FLOOR, cells), margin, constant_values=WALL), (column, row))


def _caption_lines(lines: list[str], symbols: Collection[str]) -> int:
    """How many of the first lines are a title or notes: words that a whole wall or a blank line keeps off the map."""

    def is_words(line: str) -> bool:
        is_row = set(line) <= set(symbols) and bool({WALL, FLOOR} & set(line))
        return bool(re.search(r"\w\w", line)) and not is_row

    count = next((at for at, line in enumerate(lines) if line.strip() and not is_words(line)), 0)
    return count if count and (not lines[count - 1].strip() or set(lines[count].strip()) == {WALL}) else 0


def parse_map(text: str, name: str = "The map", legend: Mapping[str, str] = MAZE_LEGEND) -> Map:
    """A map from rows of the legend's characters, in either case. A space is floor, as is a row's missing end."""
    meaning = {" ": FLOOR} | {symbol.swapcase(): symbol for symbol in legend} | {symbol: symbol for symbol in legend}
    text = text.removeprefix("\ufeff").replace("\xa0", " ")
    lines = [line.rstrip() or " " * bool(line) for line in text.splitlines()]
    first, end = _caption_lines(lines, meaning), len(lines) - _caption_lines(lines[::-1], meaning)
    drawn = [number for number in range(first, end) if lines[number].strip()]
    if not drawn:
        raise LabkitError(f"{name} is empty, so it has no floor.")
    rows = lines[drawn[0] : drawn[-1] + 1]
    indent = len(rows[0]) - len(rows[0].lstrip(" "))
    if not all(row.startswith(" " * indent + WALL) for row in rows):  # only behind a whole wall is it not floor
        indent = 0
    width = max(map(len, rows)) - indent
    _check_size(width, len(rows), name)
    for number, row in enumerate(rows, drawn[0] + 1):
        if not row:
            raise LabkitError(f"{name}, line {number}: a blank line inside the map. Remove it, or fill it with `.`.")
        if strange := [symbol for symbol in row if symbol not in meaning]:
            known = ", ".join(f"`{symbol}` for {what}" for symbol, what in legend.items())
            raise LabkitError(
                f"{name}, line {number}, column {row.index(strange[0]) + 1}: "
                f"{strange[0]!r} means nothing in a map. Use {known}."
            )
    return enclose(np.array([[meaning[symbol] for symbol in row[indent:].ljust(width)] for row in rows]), name)


def read_map(path: Path | str, legend: Mapping[str, str] = MAZE_LEGEND) -> Map:
    """A map from a text file, or from a picture in which each dark pixel is a wall."""
    path, name = expanded(path), f"The map {path}"
    if is_picture(path):
        greys = to_grey(load_picture(path, max_side=LARGEST_SIDE), backdrop=255)
        return enclose(np.where(greys < 128, WALL, FLOOR), name)
    return parse_map(read_text(path, LARGEST_MEGABYTES, name), name, legend)


def is_file_name(source: object) -> bool:
    """A map's text has several lines."""
    return isinstance(source, str | Path) and "\n" not in str(source)


def as_map(source: MapLike, legend: Mapping[str, str] = MAZE_LEGEND) -> Map:
    """A map from itself, from its text or from its file's name."""
    if isinstance(source, Map):
        return source
    return read_map(source, legend) if is_file_name(source) else parse_map(str(source), legend=legend)


def generate_map(seed: int = 0, width: int = 31, height: int = 31, loops: float = 0.15) -> Map:
    """A maze in which all the floor is connected. `loops` is the share of its inner walls that are knocked through."""
    _check_size(width, height, "The maze")
    if min(width, height) < 3:
        raise LabkitError(f"A maze of {width} by {height} cells has no floor. The least is 3 by 3.")
    chance = random.Random(seed).random  # the one method that Python keeps the same between versions
    cells = np.full((height, width), WALL)
    cells[1, 1] = FLOOR
    trail = [(1, 1)]
    while trail:
        x, y = trail[-1]
        ways = [(dx, dy) for dx, dy in STEPS if 0 < x + 2 * dx < width - 1 and 0 < y + 2 * dy < height - 1]
        if ways := [(dx, dy) for dx, dy in ways if cells[y + 2 * dy, x + 2 * dx] == WALL]:
            dx, dy = ways[int(chance() * len(ways))]
            cells[y + dy, x + dx] = cells[y + 2 * dy, x + 2 * dx] = FLOOR
            trail.append((x + 2 * dx, y + 2 * dy))
        else:
            trail.pop()
    for y in range(1, height - 1):
        for x in range(1 + y % 2, width - 1, 2):  # the cells between two rooms
            if chance() < loops:
                cells[y, x] = FLOOR
    return enclose(cells)
