"""A scripted player, which finishes any level: for demonstrations, tests and benchmarks."""

import math

import numpy as np

from labkit.apps.shooter import state
from labkit.apps.shooter.combat import in_sight
from labkit.apps.shooter.levels import LOCKED_DOOR
from labkit.apps.shooter.rules import TURN_PER_TRANSITION
from labkit.apps.shooter.state import Game
from labkit.graphics.maps import STEPS, WALL, Map
from labkit.graphics.raycast import CELL

Cell = tuple[int, int]
CONTROLS = ("forward", "fire", "weapon", "turn_left", "turn_right", "encoder")
FIGHTING_RANGE, ROCKET_RANGE = 6 * CELL, 3 * CELL


def _next_cell(level: Map, start: Cell, goals: set[Cell], has_key: bool) -> Cell | None:
    """The first step of the shortest way to any of the goals."""
    barriers = (WALL,) if has_key else (WALL, LOCKED_DOOR)
    cells, first_step, edge = level.cells.tolist(), {start: start}, [start]
    for here in edge:
        if here in goals:
            return first_step[here]
        for cell in ((here[0] + x, here[1] + y) for x, y in STEPS):
            if cell not in first_step and cells[cell[1]][cell[0]] not in barriers:
                first_step[cell] = cell if here == start else first_step[here]
                edge.append(cell)
    return None


def autopilot(game: Game, maps: list[Map]) -> dict[str, int]:
    """The controls for the next frame: shoot what is in sight, gather what is useful, then make for the exit."""
    controls = dict.fromkeys(CONTROLS, 0)
    if game.phase != state.PLAYING:
        return controls | {"fire": int(game.phase != state.WON and not game.was_firing)}
    x, y = int(game.camera.x), int(game.camera.y)
    things = [(thing.kind, thing.health, int(thing.x), int(thing.y)) for thing in game.things]
    foes = [(at_x - x, at_y - y) for kind, health, at_x, at_y in things if health and kind != state.BARREL]
    foes = [foe for foe in foes if math.hypot(*foe) < FIGHTING_RANGE and in_sight(game, x, y, *foe)]
    if foes:
        dx, dy = min(foes, key=lambda foe: math.hypot(*foe))
    else:
        useful = {state.KEY, state.BULLETS, state.ROCKETS, *([state.HEALTH] if game.health < 70 else [])}
        for kinds in (useful, {state.EXIT}):
            goals = {(at_x // CELL, at_y // CELL) for kind, _, at_x, at_y in things if kind in kinds}
            if cell := _next_cell(maps[game.level], (x // CELL, y // CELL), goals, game.has_key):
                break
        assert cell is not None  # a level with no way to its exit is refused when it is read
        dx, dy = cell[0] * CELL + CELL // 2 - x, cell[1] * CELL + CELL // 2 - y
    off_course = (round(math.atan2(dy, dx) / math.tau * 65536) - int(game.heading) + 32768) % 65536 - 32768
    transitions = round(off_course / TURN_PER_TRANSITION)
    controls["encoder"] = int(np.sign(transitions))
    controls["turn_left"], controls["turn_right"] = int(transitions < -6), int(transitions > 6)
    controls["forward"] = int(not foes and abs(transitions) < 12)
    if foes:
        weapon = state.LAUNCHER if game.ammo[state.LAUNCHER] and math.hypot(dx, dy) > ROCKET_RANGE else state.PISTOL
        controls["weapon"] = int(weapon != game.weapon and not game.was_changing)
        controls["fire"] = int(weapon == game.weapon and abs(transitions) <= 1)
    return controls
