"""A robot's camera: small views of a moving arm, beside MuJoCo's renderer on llvmpipe. It needs the `bench` extra.

Both draw the meshes that MuJoCo compiled, under the same lights, with the same samples and culling, into a NumPy array.
The time runs from the links' poses to the picture. MuJoCo has its shadows, reflections and sky off. It lights
vertices, as "gouraud" does, so at one sample that must give its picture but for rounding. The other rows may differ
by a level or so in shading. The exit status is 1 if pictures disagree, or the default shading is below the target.
"""

import os
import sys
from statistics import median
from time import perf_counter

import numpy as np

import raster

os.environ.update(MUJOCO_GL="egl", LIBGL_ALWAYS_SOFTWARE="1")
import mujoco  # which reads them as it is imported

SIDE, FOV, TARGET = 84, 45, 5
ROUNDS, STEPS = 5, 30  # the two take turns, a round each
LINKS = [(0.16, 0.09), (0.18, 0.07), (0.2, 0.06), (0.16, 0.055), (0.2, 0.05), (0.12, 0.045), (0.1, 0.04)]  # long, wide
AMBIENT, SPECULAR, SHININESS = 0.15, 0.3, 16
LAMPS = [((0.4, -0.6, 1.0), 0.55), ((-1.0, -0.5, 0.3), 0.25)]  # the direction to each, and its level
SAME, ALIKE = 0.1, 1.5  # mean errors on the arm, in levels
FAR_OFF, FAR_OFF_SHARE = 16, 0.01  # an error in levels, and how many pixels may pass it, as a share of the arm's


def link(length: float, radius: float, triangles: int) -> tuple[np.ndarray, np.ndarray]:
    """A rounded, waisted rod up the Z axis."""
    around = round((triangles / 2) ** 0.5)
    polar, turn = np.meshgrid(np.linspace(0.02, np.pi - 0.02, around + 1), np.arange(around) * 2 * np.pi / around)
    reach = radius * np.sin(polar) ** 0.5 * (1 - 0.25 * np.sin(polar) ** 8)
    height = length * (0.5 - 0.6 * np.cos(polar))
    vertices = np.stack([reach * np.cos(turn), reach * np.sin(turn), height], -1).reshape(-1, 3)
    here = np.arange(len(vertices)).reshape(around, around + 1)
    beside = np.roll(here, -1, 0)
    a, b, c, d = here[:, :-1], beside[:, :-1], beside[:, 1:], here[:, 1:]
    return vertices, np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)


def words(numbers) -> str:
    return " ".join(map(str, np.ravel(numbers)))


def mesh_element(name: str, vertices, faces) -> str:
    normals = np.zeros((len(vertices), 3))
    normals[faces] = raster.Mesh(vertices, faces).smoothed().corner_normals
    arrays = f'vertex="{words(vertices)}" normal="{words(normals)}" face="{words(faces)}"'
    return f'<mesh name="{name}" inertia="shell" {arrays}/>'


def arm(triangles: int, samples: int) -> mujoco.MjModel:
    """Seven links on a table."""
    corners = [(-0.7, -0.7, 0), (0.7, -0.7, 0), (0.7, 0.7, 0), (-0.7, 0.7, 0)]
    assets, bodies, height = mesh_element("table", corners, np.array([(0, 1, 2), (0, 2, 3)])), "", 0
    for number, (length, radius) in enumerate(LINKS):
        assets += mesh_element(f"link{number}", *link(length, radius, triangles // len(LINKS)))
        axis, color = ("0 1 0", "0.9 0.5 0.1") if number % 2 else ("0 0 1", "0.8 0.8 0.8")
        bodies += f'<body pos="0 0 {height}"><joint axis="{axis}"/><geom mesh="link{number}" rgba="{color} 1"/>'
        height = length
    ambient = words([AMBIENT / len(LAMPS)] * 3)  # each lamp has its own
    lights = "".join(
        f'<light directional="true" castshadow="false" dir="{words(np.negative(to_light))}" '
        f'diffuse="{words([level] * 3)}" specular="{words([level] * 3)}" ambient="{ambient}"/>'
        for to_light, level in LAMPS
    )
    return mujoco.MjModel.from_xml_string(f"""<mujoco>
        <visual><quality offsamples="{samples if samples > 1 else 0}"/><headlight active="0"/>
            <global offwidth="{SIDE}" offheight="{SIDE}"/></visual>
        <default><geom type="mesh" material="paint" contype="0" conaffinity="0"/></default>
        <asset>{assets}<material name="paint" specular="{SPECULAR}" shininess="{SHININESS / 128}"/></asset>
        <worldbody>{lights}<camera name="eye" pos="0 -1.3 0.9" xyaxes="1 0 0 0 0.33 1" fovy="{FOV}"/>
            <geom mesh="table" rgba="0.2 0.3 0.4 1"/>{bodies}{"</body>" * len(LINKS)}</worldbody>
        </mujoco>""")


def scene_of(model: mujoco.MjModel, mirror: np.ndarray) -> raster.Scene:
    """An object for each geom, in the geom's own frame, and the lamps as seen in the `mirror`."""

    def rows(array: np.ndarray, starts: np.ndarray, counts: np.ndarray, mesh: int) -> np.ndarray:
        return array[starts[mesh] : starts[mesh] + counts[mesh]]

    meshes = []
    for mesh, color in zip(model.geom_dataid, model.geom_rgba, strict=True):
        vertices = rows(model.mesh_vert, model.mesh_vertadr, model.mesh_vertnum, mesh)
        normals = rows(model.mesh_normal, model.mesh_normaladr, model.mesh_normalnum, mesh)
        faces = rows(model.mesh_face, model.mesh_faceadr, model.mesh_facenum, mesh)
        material = raster.Material(diffuse=color[:3], specular=SPECULAR, shininess=SHININESS)
        meshes.append(raster.Mesh(vertices, faces, normals=normals, material=material))
    lamps = (raster.DirectionalLight(mirror[:3, :3] @ to_light, level) for to_light, level in LAMPS)
    return raster.Scene(meshes, lights=[raster.AmbientLight(AMBIENT), *lamps], background=0, up="z")


def matrices(rotations: np.ndarray, positions: np.ndarray) -> np.ndarray:
    poses = np.zeros((len(positions), 4, 4))
    poses[:, :3, :3], poses[:, :3, 3], poses[:, 3, 3] = rotations.reshape(-1, 3, 3), positions, 1
    return poses


def loop(model: mujoco.MjModel, data: mujoco.MjData, draw, first: int) -> tuple[float, np.ndarray]:
    """The usual time of a picture, and the pictures."""
    times, pictures = [], []
    for step in range(first, first + STEPS):
        data.qpos = 0.9 * np.sin(0.02 * step * np.arange(2, 2 + model.nq) + np.arange(model.nq))
        mujoco.mj_kinematics(model, data)
        start = perf_counter()
        pictures.append(draw())
        times.append(perf_counter() - start)
    return median(times), np.array(pictures, int)


def race(triangles: int, shading: str, samples: int) -> bool:
    model = arm(triangles, samples)
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    eye = matrices(data.cam_xmat, data.cam_xpos)[0]
    # OpenGL's rows run upwards. To sample a pixel at the same places, raster draws the world upside down too.
    mirror = eye @ np.diag([1, -1, 1, 1]) @ np.linalg.inv(eye)
    scene, camera = scene_of(model, mirror), raster.Camera.from_pose(eye, fov=FOV, size=(SIDE, SIDE))

    def ours() -> np.ndarray:
        posed = scene.with_poses(mirror @ matrices(data.geom_xmat, data.geom_xpos))
        frame = raster.render(posed, camera, shading=shading, samples=samples, cull="back", encoding="linear")
        return frame.color[::-1]

    with mujoco.Renderer(model, SIDE, SIDE) as renderer:
        for effect in "SHADOW", "REFLECTION", "SKYBOX", "HAZE":
            renderer.scene.flags[getattr(mujoco.mjtRndFlag, f"mjRND_{effect}")] = False

        def theirs() -> np.ndarray:
            renderer.update_scene(data, "eye")
            return renderer.render()

        rounds = [[loop(model, data, draw, STEPS * turn) for draw in (ours, theirs)] for turn in range(ROUNDS)]
    our_times, their_times = np.array([[time for time, _ in pair] for pair in rounds]).T
    our_pictures, their_pictures = np.concatenate([[pictures for _, pictures in pair] for pair in rounds], axis=1)
    on_arm = (our_pictures[..., 0] >= our_pictures[..., 2]) & our_pictures.any(-1)  # the table is blue
    errors = np.abs(our_pictures - their_pictures).max(-1)
    mean, far_off = errors[on_arm].mean(), (errors > FAR_OFF).sum() / on_arm.sum()
    ratio = median(their_times / our_times)
    print(
        f"| {sum(len(mesh.faces) for mesh in scene.meshes):,} | {shading} | {samples} | {median(our_times) * 1e3:.3f} "
        f"| {median(their_times) * 1e3:.2f} | {ratio:.1f} | {mean:.2f} | {far_off:.2%} |"
    )
    agree = mean <= (SAME if (shading, samples) == ("gouraud", 1) else ALIKE) and far_off <= FAR_OFF_SHARE
    return agree and (ratio >= TARGET or shading == "gouraud")


if __name__ == "__main__":
    print(
        f"| Triangles | Shading | Samples | raster, ms | MuJoCo {mujoco.__version__}, ms | Ratio "
        f"| Mean error on the arm, levels | Off by over {FAR_OFF} |\n|--:|---|--:|--:|--:|--:|--:|--:|"
    )
    ways = ("phong", 1), ("phong", 4), ("gouraud", 1)
    passed = [race(triangles, *way) for triangles in (7_000, 70_000) for way in ways]
    sys.exit(not all(passed))
