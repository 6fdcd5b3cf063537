"""Pictures through real lenses, against each pixel's own ray."""

import hashlib
from functools import cache, partial

import numpy as np
import pytest
import shapes
from lenses import LENSES, directions, lens_camera, nearest_hits, opencv_pixels, pixel_grid

import raster
from raster import Camera, Lines, Material, Mesh, Points, Scene
from raster._util.exact import sin_cos
from raster.frame.frame import BUFFERS, MEASUREMENTS, PICTURES
from raster.renderers.sampling import STANDARD_POSITIONS
from raster.renderers.scanline.kernels import rasterizer

every_lens = pytest.mark.parametrize("name", LENSES)
CLIPPED = {"near": 0.4, "far": 2.5}
some_lenses = pytest.mark.parametrize("name", ["barrel", "fisheye"])


def soup(count, seed=0):
    """(N,3,3) triangles of all sizes, all around the origin."""
    rng = np.random.default_rng(seed)
    sizes = rng.choice([0.03, 0.1, 0.3, 0.6, 2], (count, 1, 1))
    return rng.uniform((-3, -3, -0.5), (3, 3, 3), (count, 1, 3)) + rng.uniform(-1, 1, (count, 3, 3)) * sizes


def mesh_of(triangles, **material):
    return Mesh(triangles.reshape(-1, 3), np.arange(triangles.size // 3).reshape(-1, 3), material=Material(**material))


@cache
def globe(levels, opacity):
    return Mesh(*shapes.sphere(levels), material=Material(opacity=opacity))


@pytest.mark.parametrize(
    ("name", "planes"), [*((name, {}) for name in LENSES), ("barrel", CLIPPED), ("circular", CLIPPED)]
)
def test_ids_and_depth_are_those_of_each_ray(name, planes):
    camera, triangles = lens_camera(name, (0.1, -0.2, 0.3), **planes), soup(60)
    frame = raster.render(mesh_of(triangles), camera, buffers=BUFFERS)
    face, depth, _ = nearest_hits(camera, triangles)
    same = frame.face_id == face
    assert len(np.unique(face)) > 8 and (~same).sum() <= 8  # snapping moves an edge past a few centres
    assert np.quantile(np.abs(frame.depth / depth - 1)[same & frame.mask], 0.995) < 1e-5
    assert np.abs(opencv_pixels(camera, frame.position[frame.mask]) - pixel_grid(camera)[frame.mask]).max() < 0.01
    blend = np.einsum("nk,nkc->nc", frame.barycentric[frame.mask], triangles[frame.face_id[frame.mask]])
    assert np.abs(blend - frame.position[frame.mask]).max() < 1e-5


@every_lens
@pytest.mark.parametrize(("levels", "samples"), [(0, 1), (3, 4), (4, 8), (6, 1)])
def test_a_closed_mesh_covers_every_sample_once(name, levels, samples):
    camera = lens_camera(name, (0.3, 0.2, 0.1) if levels else (0, 0, 0))
    tangents = np.linalg.norm(directions(camera) @ camera.R[:2].T, axis=2)
    for opacity in 1, 0.5:
        alpha = raster.render(globe(levels, opacity), camera, background=None, shading="unlit", samples=samples).alpha
        assert (alpha[tangents < 20] == opacity).all()
        assert not alpha[np.isnan(tangents)].any() or samples > 1


@some_lenses
def test_layers_and_samples_count_what_their_rays_meet(name):
    camera, triangles = lens_camera(name), soup(40, 1)
    frame = raster.render(mesh_of(triangles, opacity=0.5), camera, background=None, samples=4)
    counts = [nearest_hits(camera, triangles, np.divide(at, 16) - 0.5)[2] for at in STANDARD_POSITIONS[4]]
    assert np.max(counts) > 1 and (np.abs(frame.alpha - (1 - 0.5 ** np.array(counts)).mean(0)) > 1e-5).sum() < 30
    assert (frame.face_id != nearest_hits(camera, triangles)[0]).sum() <= 8


def test_a_photo_stays_and_nothing_folds_back_over_it():
    K, photo = [(130, 0, 80), (0, 130, 60), (0, 0, 1)], np.random.default_rng(0).integers(0, 256, (120, 160, 3), "u1")
    camera = Camera.from_opencv(K, (0, 0, 0), (0, 0, 0), size=(160, 120), distortion=(-0.1, 0, 0, 0))
    aside = np.array([(3.1, 0, 1), (3.2, 0.1, 1), (3.2, -0.1, 1)])
    assert (np.abs(opencv_pixels(camera, aside) - (80, 60)) < 60).all()
    ahead = Mesh(*shapes.box((-0.1, 0.3, 1), (0.1, 0.4, 1.1)))
    scene = Scene(
        [ahead, mesh_of(aside[None]), Points(aside), Points(aside, radius=0.1), Lines(aside)], background=photo
    )
    for frame in raster.render(scene, camera), raster.trace(scene, camera, samples=1):
        assert frame.object_id.max() == 0 and np.array_equal(frame.color[:90], photo[:90])


def still_life():
    """On a textured floor, under a near lamp."""
    waves = np.array([sin_cos(step * 180 / 16)[1] for step in range(64)])  # np.cos differs between machines
    image = (128 + 100 * waves[:, None, None] * waves[:, None] * (1, -1, 0.5)).astype("u1")
    floor = Mesh(*shapes.floor(6, -0.6), uvs=[(0, 0), (0, 3), (3, 3), (3, 0)], material=Material(diffuse_map=image))
    ball = Mesh(*shapes.sphere(3), material=Material(diffuse=(0.8, 0.3, 0.2), specular=0.5))
    pane = Mesh(*shapes.box((0.2, -0.5, -0.2), (0.9, 0.4, 0)), material=Material(diffuse=(0.2, 0.4, 0.9), opacity=0.5))
    lights = [raster.AmbientLight(0.2), raster.PointLight((-1.5, 2, 1.5), 0.8)]
    return Scene([floor, ball.transformed(shapes.moved(0.5, (-0.7, 0, 0))), pane], lights=lights)


def looking_down(name, **options):
    return lens_camera(name, (np.pi + 0.5, 0, 0), (0, 0, 1.6), **options)


def pinhole_view(camera, scene, draw=raster.render, **options):
    """A finer pinhole picture, read at each of the lens's rays."""
    K = [(200, 0, 300), (0, 200, 240), (0, 0, 1)]
    pinhole = Camera.from_opencv(K, camera.R, camera.t, size=(600, 480))
    x, y = np.rint(pinhole.project(camera.eye + directions(camera))[0]).astype(int).T
    inside = ((x >= 0) & (x < 600) & (y >= 0) & (y < 480)).T
    return draw(scene, pinhole, **options).linear[y.T * inside, x.T * inside], inside


@some_lenses
@pytest.mark.parametrize(
    "options",
    [
        {"shading": "flat"},
        {"shading": "gouraud", "shadows": True},
        {"shadows": True, "samples": 4},
        {"illumination": lambda *arguments: raster.illumination.phong(*arguments)},
        {"ground": True, "samples": 4},
        {"ground": "soft", "background": raster.EnvironmentLight()},
    ],
)
def test_colours_are_those_along_each_ray(name, options):
    camera = looking_down(name)
    scene = still_life()
    if "ground" in options:
        scene = scene.replace(meshes=scene.meshes[1:])
    expected, inside = pinhole_view(camera, scene, **options)
    errors = np.abs(raster.render(scene, camera, **options).linear - expected).max(2)[inside]
    assert inside.mean() > 0.7 and np.quantile(errors, 0.93) < 0.04 and np.median(errors) < 0.01


@pytest.mark.parametrize("name", ["barrel", "circular"])
@pytest.mark.parametrize("samples", [1, 4])
def test_trace_agrees_with_render(name, samples):
    camera = looking_down(name)
    scene = still_life()
    scene = scene.replace(meshes=scene.meshes[:2])
    drawn, traced = (
        raster.render(scene, camera, shadows=True, samples=samples),
        raster.trace(scene, camera, samples=samples),
    )
    assert np.quantile(np.abs(drawn.linear - traced.linear), 0.95) < 0.03
    assert np.array_equal(drawn.face_id, traced.face_id)
    paths = raster.trace(scene, camera, method="path", samples=2, max_depth=1, background=None)
    assert (np.abs(paths.alpha - drawn.mask) > 0.75).mean() < 0.002


@pytest.mark.parametrize("draw", [raster.render, raster.trace])
def test_textures_are_filtered_over_the_real_pixels(draw):
    """At the side of a fisheye, stripes on a wall are under a pixel wide, though a pinhole's would not be."""
    camera, stripes = lens_camera("circular"), np.tile(np.repeat(np.array([0, 255], "u1"), 4), (8, 1))
    wall = Mesh(
        [(-8, -8, 1), (8, -8, 1), (8, 8, 1), (-8, 8, 1)],
        shapes.QUAD,
        uvs=np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * 100,
        material=Material(diffuse_map=np.dstack([stripes] * 3), unlit=True),
    )
    row = draw(wall, camera, samples=1).linear[62, :, 0]
    assert np.ptp(row[72:87]) > 0.9 and np.abs(row[135:139] - 0.5).max() < 0.05


def distance_to(camera, points):
    """From each pixel to the nearest of these points' images."""
    pixels = camera.project(points)[0]
    pixels = pixels[(np.abs(pixels - 80) < 100).all(1)].astype("f4")
    x, y = (np.arange(side, dtype="f4")[:, None] - at for side, at in zip(camera.size, pixels.T, strict=True))
    return np.sqrt([(x * x + row * row).min(1) for row in y])


@every_lens
def test_lines_curve_and_marks_keep_their_size(name):
    camera, ends = lens_camera(name), np.array([(-3, -0.5, 1), (2.5, -0.7, 2)])
    dots = np.array([(0, 0, 1), (0.5, 0.35, 1), (-0.52, 0.4, 1)])
    frame = raster.render([Lines(ends, width=5), Points(dots, size=9)], camera, buffers=BUFFERS)
    from_line = distance_to(camera, np.linspace(*ends, 1000))
    for number, radius, apart in (0, 2.5, from_line), (1, 4.5, distance_to(camera, dots)):
        shown = frame.object_id == number
        assert shown[apart < radius - 0.15].all() and not shown[apart > radius + 0.15].any()
    line = frame.object_id == 0
    gaps = np.linalg.norm(opencv_pixels(camera, frame.position[line]) - pixel_grid(camera)[line], axis=1)
    assert np.median(gaps - from_line[line]) < 0.05 and gaps.max() < 2.7


@every_lens
def test_balls_are_met_by_each_ray(name):
    camera, centers = lens_camera(name), np.array([(0.5, 0.3, 1), (-1.3, -0.2, 1.5)])
    frame, rays = raster.render(Points(centers, radius=0.3), camera), directions(camera)
    rays /= np.linalg.norm(rays, axis=2, keepdims=True)
    met = (np.linalg.norm(np.cross(rays[:, :, None], centers), axis=3) < 0.3).any(2)
    assert (frame.mask != met).sum() <= 3
    assert np.abs(opencv_pixels(camera, frame.position[frame.mask]) - pixel_grid(camera)[frame.mask]).max() < 0.01


@some_lenses
@pytest.mark.parametrize("opacity", [1, 0.5])
def test_marks_show_on_a_slanting_face_but_not_behind_it(name, opacity):
    camera, floor = looking_down(name), Mesh(*shapes.floor(9, -0.6), material=Material(opacity=opacity))
    on = np.array([(-2, -0.6, 0.6), (3, -0.6, -1), (0.7, -0.6, 0.4)])
    marks = [Lines(on[:2], width=6, colors=(1.0, 0, 0)), Points(on[2:], size=12, colors=(1.0, 0, 0))]
    alone = raster.render(marks, camera, samples=1)
    assert np.array_equal(raster.render([*marks, floor], camera, samples=1).color[alone.mask], alone.color[alone.mask])
    raised = floor.transformed(shapes.moved(1, (0, 0.3, 0)))
    assert (raster.render([*marks, raised], camera, samples=1).color[alone.mask][:, 1] > 0).all()


@some_lenses
@pytest.mark.parametrize("options", [{"shading": "wireframe"}, {"edges": True}])
def test_wires_and_edges_follow_the_curves_at_their_width(name, options):
    camera, (vertices, faces) = lens_camera(name), shapes.box((-0.5, -0.4, 1), (0.55, 0.38, 1.2))
    front = vertices[[0, 2, 6, 4]]
    diagonal = [np.linspace(front[0], front[2], 400)] if "shading" in options else []
    apart = distance_to(camera, np.vstack([*map(np.linspace, front, np.roll(front, 1, 0), [400] * 4), *diagonal]))
    box = Mesh(vertices, faces, material=Material(diffuse=1, unlit=True))
    light = raster.render(box, camera, background=1, wire_color=0, wire_width=4, **options).linear[..., 0]
    assert (light[apart < 1.3] < 0.01).all() and (light[apart > 2.7] > 0.99).all()


@pytest.mark.parametrize("name", ["barrel", "circular"])
@pytest.mark.parametrize("samples", [1, 4])
def test_leaving_out_hidden_faces_changes_no_byte(name, samples, monkeypatch):
    """Piles of large faces, the backs of closed meshes, tiny faces, and instances behind a wall."""
    camera, rng, ball = lens_camera(name), np.random.default_rng(2), Mesh(*shapes.sphere(3))
    balls = [ball.transformed(shapes.moved(0.2, at)) for at in rng.uniform((-3, -2, 3), (3, 2, 4), (80, 3))]
    wall, pile = Mesh(*shapes.box((-1.5, -1, 1), (0.4, 1, 1.1))), rng.uniform((-4, -4, 1), (4, 4, 2), (60, 3, 3))
    make = rasterizer.Visible
    for scene in [wall, *balls], mesh_of(pile):
        frames = []
        for shortcuts in True, False:
            monkeypatch.setattr(rasterizer, "Visible", partial(make, shortcuts=shortcuts))
            frames.append(raster.render(scene, camera, samples=samples, buffers=["linear", "face_id", "object_id"]))
        for buffer in "linear", "face_id", "object_id":
            assert np.array_equal(getattr(frames[0], buffer), getattr(frames[1], buffer))


@some_lenses
def test_a_decal_in_its_wall_shows_whole(name):
    camera, floor = looking_down(name), Mesh(*shapes.floor(9, -0.6))
    decal = Mesh(*shapes.floor(0.9, -0.6))
    alone = raster.render(decal, camera).mask
    pinhole = Camera.from_opencv(camera.K, camera.R, camera.t, size=camera.size)
    (winner,) = np.unique(raster.render([floor, decal], pinhole).object_id[raster.render(decal, pinhole).mask])
    assert (raster.render([floor, decal], camera).object_id[alone] == winner).all()


@some_lenses
def test_cut_outs_are_clear_where_their_rays_meet_a_hole(name):
    camera, holes = lens_camera(name), np.kron(np.eye(2), np.full((8, 8), 255)).astype("u1")
    material = Material(opacity_map=raster.Texture(holes, filter="nearest"))
    corners, uvs = [(-3, -3, 1), (3, -3, 1), (3, 3, 1), (-3, 3, 1)], [(0, 6), (6, 6), (6, 0), (0, 0)]
    frame = raster.render(Mesh(corners, shapes.QUAD, uvs=uvs, material=material), camera)
    x, y, _ = directions(camera).transpose(2, 0, 1)
    solid = (np.floor(2 * x) + np.floor(2 * y)) % 2 == 0
    assert (frame.mask != solid)[np.hypot(x, y) < 3].sum() < 5


def test_an_empty_picture_is_explained():
    with pytest.warns(UserWarning, match="off screen"):
        raster.render(Points([(3, 0, 1)]), lens_camera("barrel"))


HASHES = {"barrel": "cf46fbe4fda293a6", "tilted": "e1852d65ffbe27ef", "circular": "229a47dd64076b0c"}


@pytest.mark.parametrize("name", HASHES)
@pytest.mark.parametrize("threads", [1, 3])
def test_pinned_hashes_through_lenses(name, threads):
    camera = looking_down(name)
    scene, corners = still_life(), np.array([(-2, -0.5, 1), (0, 0.6, -1), (2, -0.5, 0.5)])
    scene = scene.replace(meshes=[*scene.meshes, Lines(corners), Points(corners, radius=0.2)])
    frame = raster.render(
        scene, camera, samples=4, shadows=True, wireframe=True, buffers=PICTURES + MEASUREMENTS, threads=threads
    )
    arrays = [getattr(frame, buffer) for buffer in PICTURES + MEASUREMENTS]
    arrays += [raster.trace(scene, camera, samples=2, threads=threads).linear, np.nan_to_num(directions(camera))]
    assert hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:16] == HASHES[name]
