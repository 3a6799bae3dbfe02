"""The `mesh` app: a scene's model, simplified, lit and spinning."""

import functools
from dataclasses import replace
from pathlib import Path

import numpy as np

from labkit import boards, options
from labkit.apps.app import App, Program, live_value, own_or_labkits
from labkit.apps.inputs import Inputs
from labkit.apps.mesh import filling
from labkit.apps.mesh.painting import Rules, band_lines, painter
from labkit.apps.mesh.posing import View, first_view, poser, sorter
from labkit.apps.mesh.scanning import Corner
from labkit.apps.mesh.sending import STRIP_RAM, silhouette_sender
from labkit.boards import Board, BoardLike, Panel
from labkit.budget.wire import check_range
from labkit.compiler import ChipFunction, Param, i16, onchip, u8
from labkit.display.sending import Sender
from labkit.graphics import triangle
from labkit.scene.description import Scene
from labkit.scene.scene_file import load_scene
from labkit.scene.simplify import LowPoly, simplify

MAX_TRIANGLES = 4000
OTHER_RAM = 520  # bytes for a one-bit strip, the stack and the drivers


class Mesh(App):
    """The app that draws a model made of triangles.

    `scene` is a scene, a scene file, an OBJ file or a bundled scene's name; `only` picks one object by its name.

    The model gets at most `triangles` faces, and fewer on a board that lacks the RAM. `speed`, in degrees a second,
    and `ambient` become `Param`s. `edge`, `owns_edge` and `lambert` replace labkit's own.
    """

    def __init__(
        self, scene: str | Path | Scene = "ring", triangles: int = 200, only: str | None = None,
        speed: int | Param = 60, ambient: int | Param = 40, edge: ChipFunction | None = None,
        owns_edge: ChipFunction | None = None, lambert: ChipFunction | None = None,
    ) -> None:  # fmt: skip
        check_range("triangles", triangles, 4, MAX_TRIANGLES)
        self.scene = load_scene(scene) if isinstance(scene, str | Path) else scene
        if only is not None:
            if not (chosen := tuple(thing for thing in self.scene.objects if thing.name == only)):
                raise options.unknown("object", only, [thing.name for thing in self.scene.objects])
            self.scene = replace(self.scene, objects=chosen)
        self.speed = live_value("speed", speed, i16, -360, 360, 1)
        self.ambient = live_value("ambient", ambient, u8, 0, 255, 1)
        notes: list[str] = []
        self.rules = Rules(
            own_or_labkits(edge, triangle.edge, notes),
            own_or_labkits(owns_edge, triangle.owns_edge, notes),
            own_or_labkits(lambert, filling.lambert, notes),
        )
        self.model = simplify(self.scene, triangles)
        self._fitted = functools.cache(self._fit)
        default = self._fitted(boards.board("uno"))
        super().__init__(default.state, default.update, default.draw, "mesh")
        self.notes = notes

    def program(self, board: BoardLike = "uno") -> Program:
        fitted = self._fitted(boards.board(board))
        fitted.notes = [*self.notes, *fitted.shortfall]
        return fitted.program(board)

    def _fit(self, board: Board) -> "_Spinner":
        free = board.ram_bytes - OTHER_RAM - (STRIP_RAM + 1024 if board.panel.colour else 8 * board.panel.height)

        def share_of_ram(model: LowPoly) -> float:
            return (len(model.points) * Corner.chip_type.dtype.itemsize + 2 * len(model.faces)) / free

        model = self.model
        while share_of_ram(model) > 1:
            model = simplify(self.scene, int(len(model.faces) / share_of_ram(model)))
        spinner = _Spinner(self, model, board.panel)
        if model is not self.model:
            spinner.shortfall = [
                f"The {board.name} has RAM for {len(model.faces)} of the {len(self.model.faces)} triangles."
            ]
        return spinner


class _Spinner(App):
    """One model on one panel."""

    def __init__(self, mesh: Mesh, model: LowPoly, panel: Panel) -> None:
        faces = model.faces.astype(np.uint8 if len(model.points) <= 256 else np.uint16)
        pose = poser(mesh.scene, model, panel, mesh.speed)
        sort_faces = sorter(faces, panel, mesh.rules.edge)

        @onchip
        def update(view: View, inputs: Inputs) -> None:
            pose(view, inputs)
            sort_faces(view)

        draw = painter(model, faces, panel, mesh.ambient, mesh.rules)
        super().__init__(first_view(mesh.scene, model, panel), update, draw, "mesh")
        self.shortfall: list[str] = []

    def screen(self, board: Board, free_ram: int) -> Sender:
        if board.panel.colour:
            return silhouette_sender(type(self.state), self.draw, board)
        depth_buffer = band_lines(board.panel) * board.panel.height  # on the stack
        return super().screen(board, free_ram - depth_buffer)
