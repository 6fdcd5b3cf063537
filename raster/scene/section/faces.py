"""What is left of one mesh on the near side of a plane, with caps."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raster._util import exact
from raster._util.exact import Vector
from raster._util.value import changed
from raster.scene.geometry import Geometry, Indexed
from raster.scene.instances import Prototype
from raster.scene.material import Material
from raster.scene.section import caps, rims

Indices = NDArray[np.intp]

CAP_SHADE = 0.5  # of the colour of the surface, so that a cap is not taken for a face
ASKEW = (0.5377, 0.8622, 0.3188), (0.8622, -0.3188, -0.5377)  # axes that a model's own rows and columns do not follow


class Crossings(NamedTuple):
    """Where faces' edges meet the plane: `share` of the way from a corner that stays to one that goes.

    A corner's number is 3 × its face + 0, 1 or 2. The crossings' numbers follow the last face's.
    """

    stays: Indices
    goes: Indices
    share: NDArray[np.float64]

    def of(self, values: NDArray[np.floating], index: NDArray[np.int32]) -> NDArray[np.float64]:
        first, second = values[index.take(self.stays)], values[index.take(self.goes)]
        return np.asarray(first + (second - first) * self.share[:, None], np.float64)

    def after(self, values: NDArray[np.float32], index: NDArray[np.int32]) -> NDArray[np.float32]:
        """`values`, and then those of the crossings. An index of −1 stands for zeros."""
        return np.concatenate([values, self.of(np.pad(values, [(0, 1), (0, 0)]), index)], dtype=np.float32)


class Pieces(NamedTuple):
    faces: Indices  # (P,) that each is part of
    corners: Indices  # (P,3) numbers of corners and crossings
    diagonals: NDArray[np.uint8]
    crossings: Crossings  # two for each face that is cut: where its outline leaves the side that goes, and enters it

    def indexed(self, index: NDArray[np.int32], count: int) -> NDArray[np.int32]:
        """Into `count` values, followed by those of the crossings."""
        added = count + np.arange(len(self.crossings.share), dtype=np.int32)
        added[(index.take(self.crossings.stays) < 0) & (index.take(self.crossings.goes) < 0)] = -1
        return np.concatenate([index.ravel(), added])[self.corners]

    def weights(self, pieces: Indices, face_count: int) -> NDArray[np.float64]:
        """(N,3,3): each corner of these pieces, as weights of its face's corners."""
        corners, own = self.corners[pieces], np.eye(3)
        crossing, weights = corners >= 3 * face_count, own[corners % 3]
        (stays, goes, share), at = self.crossings, corners[crossing] - 3 * face_count
        weights[crossing] = own[stays[at] % 3] * (1 - share[at, None]) + own[goes[at] % 3] * share[at, None]
        return weights


class Lid(NamedTuple):
    """All caps of a mesh."""

    points: NDArray[np.float64]
    triangles: Indices
    diagonals: NDArray[np.uint8]
    faces: Indices  # for each triangle, a face on its rim


class Cut(NamedTuple):
    prototype: Prototype  # whose faces are the pieces, and then the caps
    pieces: Pieces


def cut(prototype: Prototype, normal: Vector, level: float) -> Cut:
    """Remove the points p with normal·p > level, in the mesh's own space."""
    source, shells = prototype.geometry, rims.shells_of(prototype.geometry)
    with np.errstate(invalid="ignore"):  # vertices that are not in use may be anything
        heights = exact.matmul(source.vertices, np.transpose([normal]))[shells.welded, 0] - level
    normal = exact.unit(normal)
    goes = (heights > 0) | ((heights == 0) & shells.closed)  # a solid that only touches the plane leaves no skin on it
    pieces = _pieces(source, heights, goes)
    crossed = pieces.crossings.of(source.vertices, source.faces)
    lid = _lid(source, shells, pieces.crossings, crossed, normal)
    cap_shape = lid.triangles.shape

    vertices = np.concatenate([source.vertices, crossed, lid.points])
    cap_corners = (lid.triangles[:, ::-1] if source.mirrored else lid.triangles) + (len(vertices) - len(lid.points))
    values, index = source.normals
    normals = np.concatenate([values, exact.unit_rows(pieces.crossings.of(values, index)), [normal]], dtype=np.float32)
    normal_index = _stacked(pieces.indexed(index, len(values)), np.full(cap_shape, len(normals) - 1))
    uvs, colors, more_uvs, tangents = source.uvs, prototype.colors, source.more_uvs, source.tangents
    if uvs is not None:
        more_uvs = tuple(pieces.crossings.after(each, uvs.index) for each in more_uvs)
        tangents = None if tangents is None else pieces.crossings.after(tangents, uvs.index)
        uv_index = _stacked(pieces.indexed(uvs.index, len(uvs.values)), np.full(cap_shape, -1))
        uvs = Indexed(pieces.crossings.after(uvs.values, uvs.index), uv_index)
    if colors is not None and colors.by_face:
        colors = colors.at(pieces.faces).with_blanks(len(lid.triangles))
    elif colors is not None:
        stay, go, share = pieces.crossings
        colors = colors.with_mixtures(source.faces.take(stay), source.faces.take(go), share).with_blanks(
            len(lid.points)
        )

    materials = prototype.drawn_materials
    by_face = prototype.material_numbers
    capped, cap_numbers = np.unique(by_face[lid.faces], return_inverse=True)
    geometry = Geometry(
        vertices,
        _stacked(pieces.indexed(source.faces, len(source.vertices)), cap_corners),
        given_normals=Indexed(normals, normal_index),
        uvs=uvs,
        more_uvs=more_uvs,
        tangents=tangents,
        face_material=_stacked(by_face[pieces.faces], len(materials) + cap_numbers),
        diagonals=np.concatenate([pieces.diagonals, lid.diagonals]),
    )
    materials += tuple(_cap_material(materials[number]) for number in capped.tolist())
    return Cut(Prototype(changed(geometry, mirrored=source.mirrored), materials, colors), pieces)


def _pieces(source: Geometry, heights: NDArray[np.float64], goes: NDArray[np.bool_]) -> Pieces:
    """A face that loses two corners leaves a triangle, and one that loses one leaves two."""
    gone = goes[source.faces]
    losses = gone.sum(1)
    whole, parted = np.flatnonzero(losses == 0), np.flatnonzero((losses == 1) | (losses == 2))
    tip_stays = losses[parted] == 2
    tip = (gone[parted] != tip_stays[:, None]).argmax(1)  # the corner that is alone on its side
    a, b, c = (3 * parted + (tip + k) % 3 for k in range(3))

    ends = np.where(tip_stays, [[a, c], [a, b]], [[b, a], [c, a]])
    stays, leaves = ends[:, 0].T.ravel(), ends[:, 1].T.ravel()
    below, above = heights[source.faces.take(stays)], heights[source.faces.take(leaves)]
    crossings = Crossings(stays, leaves, below / np.where(below == above, 1, below - above))
    first = 3 * len(source.faces) + 2 * np.arange(len(parted))
    ab, ca = first + tip_stays, first + ~tip_stays

    inner = np.zeros(len(source.faces), np.uint8) if source.diagonals is None else source.diagonals
    past_a, past_b, past_c = (inner[parted] >> corner % 3 & 1 for corner in (a, b, c))  # the edge opposite each
    kinds = [
        (tip_stays, [a, ab, ca], past_b << 1 | past_c << 2),
        (~tip_stays, [ab, b, c], past_a | 2 | past_c << 2),
        (~tip_stays, [ab, c, ca], past_b | 4),
    ]
    faces = np.concatenate([whole, *(parted[which] for which, _, _ in kinds)])
    parts = [np.stack(rows, 1)[which] for which, rows, _ in kinds]
    corners = np.concatenate([3 * whole[:, None] + [0, 1, 2], *parts], dtype=np.intp)
    diagonals = np.concatenate([inner[whole], *(bits[which] for which, _, bits in kinds)]).astype(np.uint8)
    order = np.argsort(faces, kind="stable")  # ties between faces go by their order
    return Pieces(faces[order], corners[order], diagonals[order], crossings)


def _lid(
    source: Geometry, shells: rims.Shells, crossings: Crossings, points: NDArray[np.float64], normal: Vector
) -> Lid:
    stays, goes = source.faces.take(crossings.stays), source.faces.take(crossings.goes)
    ends = np.flatnonzero(shells.closed[stays])
    across = exact.unit(max((exact.cross(normal, axis) for axis in ASKEW), key=exact.length))
    flat = exact.matmul(points[ends] - points[ends[:1]], np.transpose([across, exact.cross(normal, across)]))
    loops = rims.loops(rims.edge_keys(shells.welded[stays[ends]], shells.welded[goes[ends]]), flat[:, 0])
    if not loops:
        return Lid(np.empty((0, 3)), np.empty((0, 3), np.intp), np.empty(0, np.uint8), np.empty(0, np.intp))
    rim = np.concatenate(loops)
    cap = caps.filled(flat[rim], np.array(list(map(len, loops))))
    points, faces, (_, start, end, share) = points[ends[rim]], crossings.stays[ends[rim]] // 3, cap.bridges
    points = np.concatenate([points, points[start] + (points[end] - points[start]) * share[:, None]])
    return Lid(points, cap.triangles, cap.diagonals, faces[cap.outlines])


def _stacked(first: NDArray[np.integer], second: NDArray[np.integer]) -> NDArray[np.int32]:
    return np.ascontiguousarray(np.concatenate([first, second]), np.int32)


def _cap_material(surface: Material) -> Material:
    color = [CAP_SHADE * channel for channel in surface.diffuse]
    return Material(
        diffuse=color, specular=0, opacity=surface.opacity, alpha_cutoff=surface.alpha_cutoff, unlit=surface.unlit
    )
