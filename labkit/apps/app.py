"""An app: a state, a function that advances it and a function that draws it."""

import copy
import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from labkit import boards
from labkit.apps.inputs import Inputs
from labkit.apps.screen import Screen
from labkit.apps.sound import Sound
from labkit.boards import Board, BoardLike
from labkit.compiler import Array, ChipFunction, Record, ir, u16
from labkit.compiler.signature import Argument
from labkit.compiler.snapshot import Snapshot
from labkit.compiler.values import as_record
from labkit.errors import LabkitError


class App:
    """`update(state, inputs)` advances the state once a frame, and `draw(state, strip)` fills a strip.

    `state` is a record class, which starts zeroed, or a record that holds the starting values.
    """

    def __init__(
        self, state: Any, update: ChipFunction, draw: ChipFunction, name: str = "app", sound: Sound | None = None
    ) -> None:
        if not isinstance(sound, Sound | None):
            raise LabkitError("An app's sound is a labkit.Sound(Mixer, exchange, sample).")
        if not isinstance(state, Record | type):
            raise LabkitError("An app's state is a record: a class whose fields have chip types, as in `x: i16`.")
        for role, function, second in (("update", update, "inputs: Inputs"), ("draw", draw, "strip: Strip")):
            if not isinstance(function, ChipFunction) or len(function.signature.parameters) != 2:
                raise LabkitError(f"An app's {role} is a chip function: @onchip def {role}(state, {second}).")
        self.state: Record = state if isinstance(state, Record) else as_record(state).python()
        self.update, self.draw, self.name, self.sound = update, draw, name, sound
        if sound:
            sound.checked(self.state)
        self.notes: list[str] = []  # what the user should know, such as which stubs were replaced

    def screen(self, board: Board, free_ram: int) -> Screen:
        """How frames reach the panel. An app that has a way of its own overrides this."""
        chooser = f"{board.panel.driver}_screen"
        module = importlib.import_module(f"labkit.apps.{chooser}")
        return getattr(module, chooser)(type(self.state), self.draw, board, free_ram)

    def program(self, board: BoardLike = "uno") -> "Program":
        """This app, fitted to a board."""
        board = boards.board(board)
        records = [self.state, self.sound.mixer] if self.sound else [self.state]
        screen = self.screen(board, board.ram_bytes - sum(record.chip_type.dtype.itemsize for record in records))
        program = Program(self, board, copy.copy(self.state), self.update, screen)
        if program.checked(screen.present, screen.memory).params[0].written:
            message = "`draw` changes the state, but it runs once for each strip. Make the change in `update`."
            raise self.draw.source.error(self.draw.source.tree, message)
        return program

    def __repr__(self) -> str:
        return "\n".join([f"<app {self.name}>", *self.notes])


@dataclass(frozen=True)
class Program:
    app: App
    board: Board
    state: Record  # at the start
    update: ChipFunction
    screen: Screen

    def checked(self, function: ChipFunction, second: Any) -> ir.Function:
        return function.specialise(Argument(self.state.chip_type), Argument(second.chip_type))

    def snapshot(self) -> tuple[Snapshot, Snapshot]:
        """`update` and `render` with the live values as they are now, which is what an export holds."""
        picture = Array[u16, self.board.panel.height, self.board.panel.width]
        return Snapshot(self.checked(self.update, Inputs)), Snapshot(self.checked(self.screen.render, picture))


class Player:
    """Runs a program in the notebook, under numba, a frame at a time."""

    def __init__(self, program: Program, snapshot: tuple[Snapshot, Snapshot] | None = None) -> None:
        self.program = program
        self._update: Callable[..., None]
        self._render: Callable[..., None]
        self._update, self._render = snapshot or (program.update, program.screen.render)
        self.state = copy.copy(program.state)
        self.time_ms = 0

    def advance(self, inputs: Inputs) -> None:
        self.time_ms = inputs.time_ms
        self._update(self.state, copy.copy(inputs))

    def picture(self) -> np.ndarray:
        """The screen now, as rows of RGB565."""
        panel = self.program.board.panel
        picture = np.zeros((panel.height, panel.width), np.uint16)
        self._render(self.state, picture)
        return picture

    def frame(self, elapsed_ms: int = 20, **controls: int) -> np.ndarray:
        """Advance by `elapsed_ms` with these controls, as in `frame(fire=True)`, and draw."""
        self.advance(Inputs(time_ms=self.time_ms + elapsed_ms, elapsed_ms=elapsed_ms, **controls))
        return self.picture()


def own_or_labkits(own: ChipFunction | None, labkits: ChipFunction, notes: list[str]) -> ChipFunction:
    """The student's function, unless it is missing or still a stub, which `notes` then says."""
    if own is not None and not isinstance(own, ChipFunction):
        raise LabkitError(f"{getattr(own, '__name__', own)} is not a chip function. Put @onchip above it.")
    if own is not None and own.is_stub:
        notes.append(f"{own.__name__} is not written yet, so labkit's version runs in its place.")
    return labkits if own is None or own.is_stub else own
