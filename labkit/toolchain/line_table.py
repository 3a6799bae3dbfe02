"""Which line of C, and so of Python, each instruction came from, by way of the ELF file's DWARF line tables."""

import bisect
import io
import itertools
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from types import SimpleNamespace
from typing import Any

from elftools.dwarf.lineprogram import LineProgram
from elftools.elf.elffile import ELFFile

from labkit.compiler.c.statements import Line


class LineTable:
    def __init__(self, elf: bytes, files: Mapping[str, Sequence[Line]]) -> None:
        self._files = files
        rows = (row for program in _line_programs(elf) for row in self._rows_of(program))
        self._rows = sorted(rows, key=_start)

    def at(self, address: int) -> Line | None:
        """A line that has an origin in Python."""
        place = bisect.bisect_right(self._rows, address, key=_start) - 1
        return self._rows[place][1] if place >= 0 and address in self._rows[place][0] else None

    def nearest(self, address: int, routine: range) -> Line | None:
        """The same, but an instruction that has no line takes that of a neighbour in its routine."""
        first, stop = (bisect.bisect_left(self._rows, end, key=_start) for end in (routine.start, routine.stop))
        place = bisect.bisect_right(self._rows, address, first, stop, key=_start) - 1
        return self._rows[max(first, place)][1] if first < stop else None

    def covers(self, routine: range) -> bool:
        return self.nearest(routine.start, routine) is not None

    def _rows_of(self, program: Any) -> Iterator[tuple[range, Line]]:
        files = [self._files.get(PurePosixPath(entry.name.decode()).name) for entry in program["file_entry"]]
        if not any(files):
            return
        first_file = 0 if program["version"] >= 5 else 1
        line, starting, dropped = None, True, False
        for state, following in itertools.pairwise(entry.state for entry in program.get_entries() if entry.state):
            if starting:  # a function; the linker leaves those that it has thrown away at 0
                line, dropped = None, state.address == 0
            starting = state.end_sequence
            # Code that lines share, and an inlined arithmetic helper, go to the line of Python before them.
            if (lines := files[state.file - first_file]) and state.line and lines[state.line - 1].origin:
                line = lines[state.line - 1]
            if line and not (dropped or state.end_sequence) and following.address > state.address:
                yield range(state.address, following.address), line


def _start(row: tuple[range, Line]) -> int:
    return row[0].start


def _line_programs(elf: bytes) -> Iterator[LineProgram]:
    """pyelftools refuses a compilation unit with the AVR's two-byte addresses, so this walks the tables alone.

    It has no public way to do that, which is why pyproject.toml bounds its version.
    """
    file = ELFFile(io.BytesIO(elf))
    dwarf: Any = file.get_dwarf_info()
    structs = SimpleNamespace(**{name: getattr(dwarf.structs, name) for name in dir(dwarf.structs) if name[0] != "_"})
    if file["e_machine"] == "EM_AVR":
        structs.Dwarf_target_addr, structs.the_Dwarf_target_addr = structs.Dwarf_uint16, structs.the_Dwarf_uint16
    offset = 0
    while dwarf.debug_line_sec and offset < dwarf.debug_line_sec.size:
        program = dwarf._parse_line_program_at_offset(offset, structs)
        yield program
        offset = program.program_end_offset
