"""The arrays of a mesh, which its instances share."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from raster._native.corner_order import least_corners, starting_at
from raster._native.extent import Extent
from raster._util.value import Value, changed, derived, kept
from raster.scene import normals as averaging
from raster.scene.normal_batches import batch_normals, batches
from raster.scene.topology import Topology


class Indexed(NamedTuple):
    """A value at each corner: `values[index]`."""

    values: NDArray[np.float32]  # (N, components), C-contiguous
    # (F,3), C-contiguous; -1 where a corner has none. It may be `faces` itself.
    index: NDArray[np.int32]  # type: ignore[assignment]


class Canonical(NamedTuple):
    """A geometry's arrays with each face started at its least corner by position. Renderers read these."""

    first: NDArray[np.uint8]  # (F,) which of the given corners that is
    faces: NDArray[np.int32]
    normals: Indexed
    uvs: Indexed | None
    diagonals: NDArray[np.uint8] | None


class Geometry(Value):
    """Checked, C-contiguous arrays. The constructor trusts its caller and takes them over."""

    vertices: NDArray[np.float64]  # (V,3), finite where a face uses them
    faces: NDArray[np.int32]  # (F,3)
    given_normals: Indexed | None  # unit length; a zero vector is missing, like an index of -1
    uvs: Indexed | None  # finite; v = 0 is an image's bottom row
    # These two have a row for each of `uvs.values`, and share its index.
    more_uvs: tuple[NDArray[np.float32], ...] = ()  # the sets after the first
    tangents: NDArray[np.float32] | None = None  # a direction, and the bitangent's sign, which is 0 where there is none
    groups: NDArray[np.int32] | None  # (F,) smoothing group: 0 is faceted, and -1 is in no group
    face_material: NDArray[np.int32] | None  # (F,) index into the mesh's materials; None is all 0
    diagonals: NDArray[np.uint8] | None  # (F,) bit k: the edge opposite corner k is inside a polygon
    mirrored: bool  # the vertices have been through a mirror, so the clockwise side is the front
    joins_seams: bool  # vertices at one place count as one when normals are averaged
    crease_angle: float | None  # None finds creases and flat faces from the shape
    weighting: str

    def __init__(
        self,
        vertices: NDArray[np.float64],
        faces: NDArray[np.int32],
        *,
        given_normals: Indexed | None = None,
        uvs: Indexed | None = None,
        more_uvs: tuple[NDArray[np.float32], ...] = (),
        tangents: NDArray[np.float32] | None = None,
        groups: NDArray[np.int32] | None = None,
        face_material: NDArray[np.int32] | None = None,
        diagonals: NDArray[np.uint8] | None = None,
    ) -> None:
        self._set(
            vertices=vertices,
            faces=faces,
            given_normals=given_normals,
            uvs=uvs,
            more_uvs=more_uvs,
            tangents=tangents,
            groups=groups,
            face_material=face_material,
            diagonals=diagonals,
            mirrored=False,
            joins_seams=False,
            crease_angle=None,
            weighting="angle",
        )

    def with_vertices(self, vertices: NDArray[np.float64], mirrored: bool) -> "Geometry":
        """The same faces on other vertices, with normals averaged anew over one shared topology."""
        return changed(
            self, vertices=vertices, given_normals=None, tangents=None, mirrored=mirrored, _topology=self._topology
        )

    @property
    def uv_sets(self) -> tuple[NDArray[np.float32], ...]:
        """The values of each."""
        return () if self.uvs is None else (self.uvs.values, *self.more_uvs)

    def uv_set(self, number: int) -> Indexed:
        """For a geometry that has uvs. The first stands in for a set that it lacks."""
        assert self.uvs is not None
        return Indexed(self.more_uvs[number - 1], self.uvs.index) if 0 < number <= len(self.more_uvs) else self.uvs

    @derived
    def _topology(self) -> Topology:
        return Topology(self.faces, self.groups, len(self.vertices))

    @derived
    def normals(self) -> Indexed:
        """A unit normal at every corner: the given one, or else an average over the faces around it."""
        return self._facing(*self._normals_alone(1))

    @staticmethod
    def find_normals(geometries: Iterable["Geometry"], threads: int) -> None:
        """Work out the `normals` of them all, which is quicker than asking for each in turn."""
        for batch in batches(each for each in geometries if "normals" not in vars(each)):
            found = batch_normals(batch, threads) if len(batch) > 1 else [batch[0]._normals_alone(threads)]
            for each, normals in zip(batch, found, strict=True):
                vars(each).setdefault("normals", each._facing(*normals))

    def _normals_alone(self, threads: int) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
        # A topology is larger than its mesh, so only one that deforms keeps it.
        topology = vars(self).get("_topology") or Topology(self.faces, self.groups, len(self.vertices))
        return averaging.corner_normals(self, topology, threads)

    def _facing(self, values: NDArray[np.float32], index: NDArray[np.int32]) -> Indexed:
        return Indexed(0 - values if self.mirrored else values, index)

    @kept
    def canonical(self, threads: int = 1) -> Canonical:
        """So that no colour depends on the corner at which a face happens to start."""
        first, faces = least_corners(self.vertices, self.faces, threads)

        def turned(given: Indexed) -> Indexed:
            return Indexed(given.values, faces if given.index is self.faces else starting_at(given.index, first))

        diagonals = self.diagonals
        if diagonals is not None:
            diagonals = np.asarray((diagonals | diagonals << 3) >> first & 7, np.uint8)
        return Canonical(first, faces, turned(self.normals), self.uvs and turned(self.uvs), diagonals)

    @derived
    def extent(self) -> Extent:
        return Extent(self.vertices, self.faces)
