"""An app, played in the notebook under numba."""

from collections.abc import Callable
from typing import Any

import numpy as np

from labkit.apps.app import App, Player, Program
from labkit.apps.inputs import Inputs
from labkit.boards import BoardLike
from labkit.compiler import ChipFunction
from labkit.errors import LabkitError
from labkit.widgets.kept.work import Kept
from labkit.widgets.toolkit import usage
from labkit.widgets.toolkit.controls import Control, button
from labkit.widgets.toolkit.screen import Screen

_FRAME_MS = 20


class Play(Screen):
    """Plays `app` as it would look on `board`, with a slider for each Param that it uses.

    `app` may also be a function from the named controls' values to an app. The first picture is taken
    `start` seconds in. The other options are those of `Screen`.
    """

    def __init__(
        self, app: App | Callable[..., App], *controls: Control | Kept, board: BoardLike = "uno", start: float = 0.0,
        **options: Any,
    ) -> None:  # fmt: skip
        if not (isinstance(app, App) or callable(app)) or isinstance(app, ChipFunction):
            raise LabkitError("Only an app can be played. Make one with labkit.App(state, update, draw).")
        self._make = (lambda: app) if isinstance(app, App) else app
        self._board, self._start = board, start
        self._players: dict[str, Player] = {}
        if isinstance(app, App):
            self._players[repr({})] = player = self._new_player(app.program(board))
            if all(isinstance(given, Kept) for given in controls):
                controls = (*usage.params(player.program), *controls)
            options = {"alt": f"The {app.name} app, playing", **usage.input_options(player.program), **options}
        super().__init__(self._frame, *controls, button("Restart", self._players.clear), **options)

    @property
    def player(self) -> Player:
        """The player for the named controls as they stand."""
        key = repr(self.values)
        if key not in self._players:
            self._players[key] = self._new_player(self._make(**self.values).program(self._board))
        return self._players[key]

    def _new_player(self, program: Program) -> Player:
        player = Player(program)
        for time_ms in range(_FRAME_MS, round(self._start * 1000) + 1, _FRAME_MS):
            player.advance(Inputs(time_ms=time_ms, elapsed_ms=_FRAME_MS))
        return player

    def _frame(self, inputs: Inputs, **_: object) -> tuple[np.ndarray, str]:
        player = self.player
        inputs.time_ms = player.time_ms + inputs.elapsed_ms
        player.advance(inputs)
        return player.picture(), "\n".join([player.status, *player.program.app.notes]).strip()
