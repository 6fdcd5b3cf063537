"""The meshes and frames that the rasterizer's benchmarks draw."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

import raster

AMBIENT, DIFFUSE, SPECULAR = 0.12, (0.3, 0.5, 0.7), 0.4
SHININESS = 40


def ring(triangles: int, phase: float = 0) -> tuple[np.ndarray, np.ndarray]:
    """A fat, rippled torus of about that many triangles, within the unit sphere."""
    short = max(3, round((triangles / 4) ** 0.5))
    long = 2 * short
    u, v = np.meshgrid(np.arange(long) * 2 * np.pi / long, np.arange(short) * 2 * np.pi / short, indexing="ij")
    radius = 0.33 + 0.04 * np.sin(5 * u + 3 * v + phase)
    reach = 0.62 + radius * np.cos(v)
    vertices = np.stack([reach * np.cos(u), reach * np.sin(u), radius * np.sin(v)], -1).reshape(-1, 3)
    a = np.arange(long * short).reshape(long, short)
    b, d = np.roll(a, -1, 0), np.roll(a, -1, 1)
    c = np.roll(b, -1, 1)
    return vertices, np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)


@dataclass
class Workload:
    triangles: int
    size: tuple[int, int]
    shading: str = "phong"
    samples: int = 1
    cull: str = "none"
    lamps: tuple[tuple[float, float, float], ...] = ((2.0, 3.0, 4.0),)
    distance: float = 2.6
    textured: bool = False
    measured: bool = False  # depth and face ids too
    deforming: bool = False  # new vertices, and so new normals, on every frame

    def __str__(self) -> str:
        notes = {
            f"{self.samples} samples": self.samples > 1,
            f"{len(self.lamps)} lamps": len(self.lamps) > 1,
            "culled": self.cull != "none",
            "close up": self.distance < 2,
            "textured": self.textured,
            "with depth and ids": self.measured,
            "deforming": self.deforming,
        }
        head = f"{self.triangles:,} triangles, {self.size[0]}x{self.size[1]}, {self.shading}"
        return ", ".join([head, *(note for note, applies in notes.items() if applies)])

    @cached_property
    def geometry(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        vertices, faces = ring(self.triangles)
        normals = np.zeros_like(vertices)
        normals[faces] = raster.Mesh(vertices, faces).smoothed().corner_normals
        return vertices.astype("f4").astype("f8"), faces, normals

    @property
    def uvs(self) -> np.ndarray:
        return self.geometry[0][:, :2] * 0.9

    @cached_property
    def texture(self) -> np.ndarray:
        wave = np.cos(np.arange(1024) * np.pi / 64)
        return (160 + 45 * (wave[:, None, None] * (1, -1, 0.5) + wave[:, None] * (0.5, 1, -1))).astype("u1")

    @cached_property
    def mesh(self) -> raster.Mesh:
        vertices, faces, normals = self.geometry
        image, uvs = (self.texture, self.uvs) if self.textured else (None, None)
        material = raster.Material(diffuse=DIFFUSE, specular=SPECULAR, shininess=SHININESS, diffuse_map=image)
        return raster.Mesh(vertices, faces, normals=normals, uvs=uvs, material=material)

    @cached_property
    def lights(self) -> list:
        return [raster.AmbientLight(AMBIENT), *(raster.PointLight(at, 1 / len(self.lamps)) for at in self.lamps)]

    def camera(self, frame: int) -> raster.Camera:
        return raster.Camera.orbit(10 + frame % 40, 15, target=(0, 0, 0), distance=self.distance, fov=40)

    def render(self, frame: int, vertices: np.ndarray | None = None, threads: int | None = None) -> raster.Frame:
        mesh = self.mesh if vertices is None else self.mesh.with_vertices(vertices)
        return raster.render(
            raster.Scene(mesh, lights=self.lights, background=0),
            self.camera(frame),
            width=self.size[0],
            height=self.size[1],
            shading=self.shading,
            samples=self.samples,
            cull=self.cull,
            buffers=("depth", "face_id") if self.measured else (),
            threads=threads,
        )


HD = 1920, 1080
THREE_LAMPS = (2.0, 3.0, 4.0), (-4.0, 0.0, 3.0), (1.0, -3.0, 2.0)
WORKLOADS = [
    Workload(5_000, (256, 256)),
    Workload(1_000, HD, "gouraud"),
    Workload(1_000, HD),
    Workload(1_000, HD, lamps=THREE_LAMPS, distance=1.2),
    Workload(5_000, HD, textured=True),
    Workload(70_000, (512, 512), "gouraud"),
    Workload(70_000, (800, 600), samples=4, lamps=THREE_LAMPS),
    Workload(70_000, HD, cull="back"),
    Workload(70_000, HD, measured=True),
    Workload(1_000_000, HD, "gouraud"),
    Workload(1_000_000, HD),
    Workload(14_000, (512, 512), deforming=True),
]
