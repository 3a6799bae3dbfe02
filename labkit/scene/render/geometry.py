"""From models to faces on the screen: transform, clip, cull, and sort into bands of tiles."""

import numpy as np
from numba import float32

from labkit.jit import entry, inline, part
from labkit.scene.render.edges import edge, first_pixel, last_pixel
from labkit.scene.render.lanes import Wide
from labkit.scene.render.layout import (
    ATTRIBUTES,
    HANDEDNESS,
    NEARNESS,
    NORMAL,
    OUTSIDE,
    TANGENT,
    TILE_HEIGHT,
    Array,
    Bands,
    Frame,
    Geometry,
    U,
    V,
    W,
    X,
    Y,
)

PLANES = 6
POLYGON_SIZE = 16  # each plane adds a corner, and rounding may add more
CLIP_ROOM = PLANES * POLYGON_SIZE  # more vertices, and more faces, than one clipped triangle can add
Vector = tuple[Wide, Wide, Wide]  # or three plain numbers
Matrix = tuple[Vector, Vector, Vector]


@inline
def clearance(frame: Frame, vertices: Array, at: int, plane: int) -> float:
    """How far a vertex is on the visible side of a clipping plane."""
    x, y, w = vertices[at, X], vertices[at, Y], vertices[at, W]
    if plane < 2:
        return w - frame.near if plane == 0 else frame.far - w
    along = x if plane < 4 else y
    return w + along if plane & 1 else w - along


@inline
def project(frame: Frame, vertices: Array, spots: Array, at: int) -> None:
    """Snap a vertex to the sub-pixel grid. Every triangle that shares it then sees the very same point."""
    nearness = float32(1) / vertices[at, W]
    vertices[at, NEARNESS] = nearness
    for axis, size in ((X, frame.width), (Y, frame.height)):
        steps = float32(size << frame.bits)
        place = (vertices[at, axis] * nearness + float32(1)) * float32(0.5) * steps
        spots[at, axis] = np.int32(min(place, steps) + float32(0.5)) if place > 0 else 0


@inline
def turned(row: Vector, model: Array, at: int, column: int) -> float:
    return row[0] * model[at, column] + row[1] * model[at, column + 1] + row[2] * model[at, column + 2]


@inline
def put_direction(rows: Matrix, model: Array, source: int, vertices: Array, at: int, column: int) -> None:
    x, y = turned(rows[0], model, source, column), turned(rows[1], model, source, column)
    z = turned(rows[2], model, source, column)
    scale = float32(1) / np.sqrt(x * x + y * y + z * z + float32(1e-30))
    vertices[at, column], vertices[at, column + 1], vertices[at, column + 2] = x * scale, y * scale, z * scale


@inline
def row_of(matrix: Array, row: int, factor: float) -> Vector:
    return float32(matrix[row, 0] * factor), float32(matrix[row, 1] * factor), float32(matrix[row, 2] * factor)


@inline
def rows_of(matrix: Array, factor: float) -> Matrix:
    return row_of(matrix, 0, factor), row_of(matrix, 1, factor), row_of(matrix, 2, factor)


@inline
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@part
def transform(frame: Frame, model: Array, placing: Array, vertices: Array, spots: Array) -> bool:
    """Append a model's vertices as the camera sees them. Returns whether `placing` mirrors it."""
    places, shift = rows_of(placing, 1.0), (float32(placing[0, 3]), float32(placing[1, 3]), float32(placing[2, 3]))
    size = 1e-30
    for row in range(3):
        size += abs(placing[row, 0]) + abs(placing[row, 1]) + abs(placing[row, 2])
    tangents = x, y, z = rows_of(placing, 1 / size)
    across = cross(y, z)
    mirrored = x[0] * across[0] + x[1] * across[1] + x[2] * across[2] < 0
    # Cofactors: the inverse transpose, but for its length, which keeps normals square to a stretched surface.
    normals = (cross(z, y), cross(x, z), cross(y, x)) if mirrored else (across, cross(z, x), cross(x, y))
    first = np.uint64(frame.vertex_count)
    for source in range(len(model)):
        at = first + np.uint64(source)
        vertices[at, X] = (turned(places[0], model, source, 0) + shift[0]) * frame.zoom_x
        vertices[at, Y] = -(turned(places[1], model, source, 0) + shift[1]) * frame.zoom_y
        vertices[at, W] = -(turned(places[2], model, source, 0) + shift[2])
        vertices[at, ATTRIBUTES + U] = model[source, ATTRIBUTES + U]
        vertices[at, ATTRIBUTES + V] = model[source, ATTRIBUTES + V]
        put_direction(normals, model, source, vertices, at, ATTRIBUTES + NORMAL)
        put_direction(tangents, model, source, vertices, at, ATTRIBUTES + TANGENT)
        handedness = model[source, ATTRIBUTES + HANDEDNESS]
        vertices[at, ATTRIBUTES + HANDEDNESS] = -handedness if mirrored else handedness
        outside = 0
        for plane in range(PLANES):
            outside |= (not clearance(frame, vertices, at, plane) >= 0) << plane
        spots[at, OUTSIDE] = outside
        project(frame, vertices, spots, at)
    frame.vertex_count += len(model)
    return mirrored


@inline
def add_face(geometry: Geometry, a: int, b: int, c: int, material: int) -> None:
    """Keep a triangle if it faces the camera and its box holds a pixel centre."""
    frame, spots, faces = geometry.frames[0], geometry.spots, geometry.faces
    ax, ay, bx, by, cx, cy = spots[a, X], spots[a, Y], spots[b, X], spots[b, Y], spots[c, X], spots[c, Y]
    if edge(ax, ay, bx, by, cx, cy) > 0:
        face = faces[frame.face_count]
        face.a, face.b, face.c, face.material = a, b, c, material
        face.left, face.right = first_pixel(min(ax, bx, cx), frame.bits), last_pixel(max(ax, bx, cx), frame.bits)
        face.top, face.bottom = first_pixel(min(ay, by, cy), frame.bits), last_pixel(max(ay, by, cy), frame.bits)
        frame.face_count += (face.left <= face.right) & (face.top <= face.bottom)


@part
def clip(frame: Frame, vertices: Array, spots: Array, polygons: Array) -> int:
    """Cut the triangle in `polygons[0]` down to the visible space, in place. Returns how many corners it has."""
    count = 3
    for plane in range(PLANES):
        old, new, kept = polygons[plane % 2], polygons[1 - plane % 2], 0
        for corner in range(count):
            here, there = old[corner], old[(corner + 1) % count]
            visible = clearance(frame, vertices, here, plane) >= 0
            if visible and kept < POLYGON_SIZE:
                new[kept] = here
                kept += 1
            if visible != (clearance(frame, vertices, there, plane) >= 0) and kept < POLYGON_SIZE:
                # Always from the inner end, so that both triangles on this edge get the same point.
                inner, outer = (here, there) if visible else (there, here)
                room = np.float64(clearance(frame, vertices, inner, plane))
                share = room / (room - clearance(frame, vertices, outer, plane))
                new[kept] = cut = frame.vertex_count
                for column in range(NEARNESS):
                    start = np.float64(vertices[inner, column])
                    vertices[cut, column] = start + (vertices[outer, column] - start) * share
                vertices[cut, W] = max(vertices[cut, W], frame.near) if plane == 0 else vertices[cut, W]
                project(frame, vertices, spots, cut)
                frame.vertex_count += 1
                kept += 1
        count = kept
    return count


@entry
def add_model(
    geometry: Geometry, model: Array, triangles: Array, first_material: int, placing: Array, polygons: Array
) -> bool:
    """Append a model's vertices and visible faces. False if `geometry` has too little room."""
    frames, vertices, spots, faces = geometry
    frame = frames[0]
    first = frame.vertex_count
    if first + len(model) > len(vertices):
        return False
    mirrored = transform(frame, model, placing, vertices, spots)
    for at in range(len(triangles)):
        if frame.vertex_count + CLIP_ROOM > len(vertices) or frame.face_count + CLIP_ROOM > len(faces):
            return False
        a, b, c = first + triangles[at, 0], first + triangles[at, 1], first + triangles[at, 2]
        material = first_material + triangles[at, 3]
        if mirrored:
            b, c = c, b
        if not spots[a, OUTSIDE] | spots[b, OUTSIDE] | spots[c, OUTSIDE]:
            add_face(geometry, a, b, c, material)
        elif not spots[a, OUTSIDE] & spots[b, OUTSIDE] & spots[c, OUTSIDE]:
            polygons[0, 0], polygons[0, 1], polygons[0, 2] = a, b, c
            for corner in range(2, clip(frame, vertices, spots, polygons)):
                add_face(geometry, polygons[0, 0], polygons[0, corner - 1], polygons[0, corner], material)
    return True


@entry
def sort_into_bands(geometry: Geometry, bands: Bands) -> bool:
    """List, in their order, the faces of each row of tiles. False if `bands.members` has too little room."""
    frames, faces, ends, members = geometry.frames, geometry.faces, bands.ends, bands.members
    ends[:] = 0
    for at in range(frames[0].face_count):
        for band in range(faces[at].top // TILE_HEIGHT, faces[at].bottom // TILE_HEIGHT + 1):
            ends[band + 2] += 1
    for band in range(2, len(ends)):
        ends[band] += ends[band - 1]
    if ends[-1] > len(members):
        return False
    for at in range(frames[0].face_count):
        for band in range(faces[at].top // TILE_HEIGHT, faces[at].bottom // TILE_HEIGHT + 1):
            members[ends[band + 1]] = at
            ends[band + 1] += 1
    return True
