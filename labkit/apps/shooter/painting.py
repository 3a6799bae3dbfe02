"""One column of the screen: a ray, its wall, the sprites in front of that wall, and the status bar."""

from typing import TypeVar

import numpy as np

from labkit.apps.shooter.art import SPRITES
from labkit.apps.shooter.levels import Level
from labkit.apps.shooter.staging import TILES
from labkit.apps.shooter.state import HORIZON, VIEW_ROWS, Game
from labkit.compiler import Array, Record, i16, mul_high, onchip, u8, u16
from labkit.graphics.bayer import SHADES
from labkit.graphics.raycast import cast_in_map, cast_ray, column_ray, is_wall, wall_gap, wall_height
from labkit.graphics.sprites import paint_runs

Art = TypeVar("Art")

PAGES = VIEW_ROWS // 8
NO_DOOR, DOOR, LOCKED_DOOR = 0, *map(SPRITES.index, ("door", "locked-door"))
FILLS_VIEW = HORIZON + 1  # half the height of a wall whose edges are out of sight
_OFF_HORIZON = np.abs(np.arange(VIEW_ROWS + 8) - (HORIZON - 0.5)) + 0.5
_HALVES = np.arange(FILLS_VIEW + 1)[:, None]
# For each half height and page: the rows that a wall covers, and those of its top and bottom edges.
WALL_ROWS = np.packbits(np.stack([_OFF_HORIZON <= _HALVES, _OFF_HORIZON == _HALVES], 2), axis=1, bitorder="little")
# For each side and half height, a pattern that dims with distance. Walls stay dark, so that sprites stand out.
WALL_INKS = SHADES[np.array([np.digitize(np.arange(32), steps) for steps in ([5, 9, 14, 14], [9, 16])])]


class Column(Record):
    pixels: Array[u8, 8]
    cell_column: u8  # the face that the column before showed
    cell_row: u8
    way: u8
    door: u8  # its picture, if that face is a door's


@onchip(inline=True, guards=False)
def paint_wall(pixels: Array[u8], height: u8, ink: u8) -> None:
    rows = WALL_ROWS[min(height >> 1, FILLS_VIEW)]
    for page in range(u8(PAGES)):
        pixels[page] = rows[page, 0] & ink | rows[page, 1]


@onchip(inline=True, guards=False)
def wall_ink(height: u8, way: u8, x: u8) -> u8:
    return WALL_INKS[way & 1, min(height >> 1, 31), x & 3]


@onchip(inline=True)
def is_wall_behind_door(game: Game, column: u8, row: u8) -> bool:
    return is_wall(game.walls, column, row) and (column != game.door.column or row != game.door.row)


@onchip(inline=False, guards=False)
def paint_sprites(game: Game, art: Art, x: u8, pixels: Array[u8], farthest: u8, nearest: u8) -> None:
    """Those between two walls' heights, from the back to the front."""
    place = game.sprite_count
    while place != 0:
        place -= 1
        sprite = game.sprites[place]
        along = x - sprite.first
        if along < sprite.width and farthest <= sprite.nearness <= nearest:
            texel = (sprite.across + u16(along) * sprite.step) >> 8
            grey = u8(0xAA) if x & 1 else u8(0x55)
            paint_runs(pixels, art.runs, art.columns[sprite.picture + texel], sprite.top, sprite.size, grey)


@onchip(inline=False, guards=False)
def paint_door(game: Game, art: Art, x: u8, column: Column, height: u8, is_edge: bool) -> None:
    """A door that is rising shows what is behind it, which takes a second ray."""
    top = HORIZON - i16(height >> 1)
    if game.door.lift != 0 and column.cell_column == game.door.column and column.cell_row == game.door.row:
        camera = game.camera
        dx, dy = column_ray(camera, x)
        cell_column, cell_row, way = cast_ray(is_wall_behind_door, game, camera.x, camera.y, dx, dy)
        gap, closing = wall_gap(camera.x, camera.y, dx, dy, cell_column, cell_row, way)
        behind = wall_height(gap, closing)
        paint_wall(column.pixels, behind, wall_ink(behind, way, x))
        paint_sprites(game, art, x, column.pixels, behind, height - 1)
        top -= i16(mul_high(height, game.door.lift))
    else:
        paint_wall(column.pixels, 0, 0)
    if not is_edge:
        grey = u8(0xAA) if x & 1 else u8(0x55)
        paint_runs(column.pixels, art.runs, art.columns[art.firsts[column.door]], top, height, grey)
        if top + i16(height >> 1) < HORIZON:  # what has risen is inside the ceiling
            rows = WALL_ROWS[min(height >> 1, FILLS_VIEW)]
            for page in range(u8(PAGES)):
                column.pixels[page] &= rows[page, 0]


@onchip(inline=False, guards=False)
def cast_column(game: Game, level: Level, x: u8, column: Column) -> tuple[u8, bool]:
    """The height of the wall in a column, and whether it is another face than in the column before."""
    camera = game.camera
    dx, dy = column_ray(camera, x)
    cell_column, cell_row, way = cast_in_map(game.walls, camera.x, camera.y, dx, dy)
    gap, closing = wall_gap(camera.x, camera.y, dx, dy, cell_column, cell_row, way)
    is_new = cell_column != column.cell_column or cell_row != column.cell_row or way != column.way
    if is_new or x == 0:
        column.cell_column, column.cell_row, column.way = cell_column, cell_row, way
        column.door = NO_DOOR
        if is_wall(level.doors, cell_column, cell_row):
            column.door = LOCKED_DOOR if is_wall(level.locks, cell_column, cell_row) else DOOR
    return wall_height(gap, closing), is_new and x != 0


@onchip(inline=True, guards=False)
def paint_view(game: Game, art: Art, level: Level, x: u8, column: Column) -> None:
    """Columns are painted from left to right into one `column`, which is how the edges of faces are found."""
    height, is_edge = cast_column(game, level, x, column)
    if column.door != NO_DOOR:
        paint_door(game, art, x, column, height, is_edge)
    else:
        paint_wall(column.pixels, height, 0xFF if is_edge and height > 12 else wall_ink(height, column.way, x))
    paint_sprites(game, art, x, column.pixels, height, 255)
    if game.pain != 0 and x - 6 >= 128 - 12:
        for page in range(u8(PAGES)):
            column.pixels[page] = 0xFF
    column.pixels[PAGES] = TILES[game.bar[x >> 3], x & 7]
