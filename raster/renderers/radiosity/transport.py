"""Moving light with rays (ext/radiosity/transport.pyx). Light is irradiance / π, and power is that times an area."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from raster._native.lightmaps import SplitTree
from raster._native.patches import Regions
from raster._native.transport import Photons, gather
from raster._util.progress import Report
from raster.renderers.radiosity.subdivision import regions
from raster.renderers.rays.arrays import channel_sum, running_shares
from raster.renderers.rays.emitters import weighted_faces
from raster.renderers.rays.world import World, delta_share

BATCH = 1 << 18  # rays that are shot at once

Floats = NDArray[np.float64]


class Survey(NamedTuple):
    """The fields of `Survey` in ext/radiosity/gathering.pxd, for N regions."""

    direct: Floats  # (N,3)
    gathered: Floats
    albedo: Floats
    exposure: Floats  # (N,)
    opacity: Floats


class Volley(NamedTuple):
    """As in ext/radiosity/shooting.pxd."""

    regions: Regions
    shares: Floats
    weights: NDArray[np.float32]
    rays: int
    seed: int
    from_sources: bool


class Radiances(NamedTuple):
    tree: SplitTree  # of the patches
    sides: Floats  # (2 × patches, 3)


class Landed(NamedTuple):
    """On each of N sides or sites."""

    power: Floats  # (N,3)
    rays: Floats  # (N,)

    @classmethod
    def nothing(cls, count: int) -> "Landed":
        return cls(np.zeros((count, 3)), np.zeros(count))


class Transport:
    """Each call takes new random numbers, which depend only on the seed and on the calls before it."""

    def __init__(self, world: World, seed: int, threads: int) -> None:
        self.world, self.threads, self._seed = world, threads, seed * 65_537

    def gather(
        self,
        places: Regions,
        shadow_rays: ArrayLike,
        gathering_rays: ArrayLike,
        known: Radiances | None,
        report: Report,
        *,
        points: bool = False,
    ) -> Survey:
        """With no shadow rays, the sources are left out."""
        count = len(places)
        direct, gathered, albedo = np.empty((3, count, 3))
        survey = Survey(direct, gathered, albedo, exposure=np.empty(count), opacity=np.empty(count))
        gather(
            self.world.data,
            places,
            are_points=points,
            shadow_rays=np.full(count, shadow_rays, np.int32),
            gathering_rays=np.full(count, gathering_rays, np.int32),
            tree=None if known is None else known.tree,
            radiances=None if known is None else _narrowed(known.sides),
            seed=self._next_seed(),
            out=survey,
            threads=self.threads,
            progress=report,
        )
        return survey

    def shoot(self, tree: SplitTree, sides: Regions, power: Floats, rays: int) -> Landed:
        """What lands on each side, when each sends out its (N,3) power.

        This is Σ F(k→j)·power[k] for every j. The sides with the most power get the most rays.
        """
        sums = channel_sum(power)
        shares, total = running_shares(sums)
        weights = _narrowed(power / np.where(sums > 0, sums, 1)[:, None])
        volley = Volley(sides, shares, weights, rays, self._next_seed(), from_sources=False)
        landed = deposited(self._photons(volley), tree, len(sides), self.threads)
        return landed._replace(power=landed.power * (total / rays))

    def caustics(self, rays: int) -> list[Photons]:
        """Where the sources' light lands after mirrors and glass."""
        world, flat = self.world, self.world.instances.prototypes[0]
        targets = weighted_faces(world.instances, world.hierarchy, [0], delta_share)
        if not len(targets.faces) or not (world.has_lamps or world.has_emitters or world.has_uneven_sky):
            return []
        shares, total = running_shares(targets.amounts)
        materials = flat.material_numbers[targets.faces]
        areas = total / rays / np.array([delta_share(material) for material in flat.materials])[materials]
        fronts, weights = regions(targets.faces, False, np.eye(3)[:, 1:]), _narrowed(np.repeat(areas[:, None], 3, 1))
        volley = Volley(fronts, shares, weights, rays, self._next_seed(), from_sources=True)
        return [photons for photons in self._photons(volley) if len(photons)]

    def _photons(self, volley: Volley) -> Iterator[Photons]:
        for first in range(0, volley.rays, BATCH):
            count = min(BATCH, volley.rays - first)
            yield Photons(self.world.data, volley, first=first, count=count, threads=self.threads)

    def _next_seed(self) -> int:
        self._seed = (self._seed + 1) % (1 << 32)
        return self._seed


def deposited(
    batches: Iterable[Photons], tree: SplitTree, count: int, threads: int, sites: NDArray[np.int32] | None = None
) -> Landed:
    """On `count` sides; or on that many sites, given each side's three."""
    landed = Landed.nothing(count)
    for photons in batches:
        photons.deposit(tree, sites=sites, power=landed.power, rays=landed.rays, threads=threads)
    return landed


def _narrowed(values: Floats) -> NDArray[np.float32]:
    return np.ascontiguousarray(np.minimum(values, 1e24), np.float32)
