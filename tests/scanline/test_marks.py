"""Points and lines: their coverage, their depth against faces, their colours and their data buffers."""

import hashlib
import pickle

import numpy as np
import pytest
import reference
import shapes
from numpy.testing import assert_allclose, assert_array_equal

import raster
from raster import Camera, Lines, Material, Mesh, Points, RasterError, RasterWarning, Scene
from raster._util.value import changed
from raster.illumination import blinn_phong
from raster.scene.vertex_colors import VertexColors

WIDTH, HEIGHT = 45, 37
BUFFERS = ["color", "alpha", "linear", "mask", "depth", "face_id", "object_id", "barycentric", "normal", "position"]
SHADINGS = ["unlit", "flat", "gouraud", "phong"]
RED, BLUE = (1, 0, 0), (0, 0, 1)
FRONT = Camera.look_at((0.3, 0.2, 4), (0, 0, 0), fov=40)
PARALLEL = Camera.orthographic((0.3, 0.2, 4), (0, 0, 0), view_height=3)
quiet = pytest.mark.filterwarnings("ignore:nothing is visible")


def own_model(*arguments):
    return blinn_phong(*arguments)


def flat(objects, **options):
    return raster.render(objects, Camera.pixels(), width=WIDTH, height=HEIGHT, background="black", **options)


def random_ends(rng):
    """Often on the grid of samples, level, upright, of no length, or far off the picture."""
    ends = rng.uniform(-6, 50, (2, 2))
    kind = rng.integers(8)
    if kind < 2:
        ends[1, kind] = ends[0, kind]
    elif kind == 2:
        ends[1] = ends[0] + rng.uniform(-1, 1, 2) * rng.choice([0, 0.01, 1])
    elif kind == 3:
        ends = ends.mean(0) + (ends - ends.mean(0)) * 2000
    step = rng.choice([2, 16, 512, 1 << 20])
    return np.c_[np.round(ends * step) / step, (1, 1)]


@quiet
@pytest.mark.parametrize("samples", [1, 4, 8])
def test_coverage_is_that_of_the_integer_oracle(samples):
    rng = np.random.default_rng(samples)
    for case in range(160 // samples):
        ends, size = random_ends(rng), rng.choice([0.3, 1, 1.5, 2, 3, 4.25, 17, 256])
        ends[1] = ends[0] if case % 4 == 0 else ends[1]
        marks = Points(ends[:1], size=size) if case % 4 == 0 else Lines(ends, width=size)
        covered = [reference.mark_coverage(*ends, size, WIDTH, HEIGHT, at) for at in reference.SAMPLES[samples]]
        frame = flat(marks, samples=samples)
        assert_array_equal(frame.alpha, np.mean(covered, 0))
        assert samples > 1 or np.array_equal(frame.mask, covered[0])


def test_a_level_line_of_whole_width_covers_that_many_rows_wherever_it_lies():
    for y in np.arange(10, 11, 1 / 8):
        assert flat(Lines([(3, y, 1), (40, y, 1)], width=3), samples=1).mask[:, 20].sum() == 3


def test_the_nearest_of_many_marks_shows_and_the_first_wins_a_tie():
    rng = np.random.default_rng(0)
    positions = np.c_[rng.uniform(0, 45, (20_000, 2)), rng.integers(1, 50, 20_000)]
    frame = flat([Points(positions[:9000]), Points(positions[9000:])], samples=1)
    y, x = np.mgrid[:HEIGHT:3, :WIDTH:3]
    snapped = np.round(positions[:, :2] * 256)
    covers = (x[..., None] * 256 + 128 - snapped[:, 0]) ** 2 + (y[..., None] * 256 + 128 - snapped[:, 1]) ** 2 < 384**2
    assert_array_equal((frame.face_id + 9000 * frame.object_id)[y, x], np.where(covers, positions[:, 2], 99).argmin(2))


@pytest.mark.parametrize("shading", [*SHADINGS, "wireframe"])
def test_a_face_hides_what_is_behind_it_unless_that_is_on_top(shading):
    card = shapes.card(20, 37, 2.0, diffuse=0)
    lines = [
        Lines([(0, y, z), (45, y, z)], colors=RED, width=2, on_top=y == 30)
        for y, z in ((10, 1.999), (20, 2.001), (30, 9))
    ]
    frame = flat([card, *lines], shading=shading, wire_color="black")
    assert frame.color[[10, 20, 30], 10, 0].tolist() == [255, 0, 255] and frame.color[20, 30, 0] == 255
    assert frame.object_id[[10, 20, 30], 10].tolist() == [1, 0, 3]


@pytest.mark.parametrize("opacity", [1, 0.7])
@pytest.mark.parametrize("orthographic", [False, True])
def test_marks_on_a_surface_keep_every_sample_from_every_side(orthographic, opacity):
    floor = Mesh(*shapes.floor(1), material=Material(diffuse=0, opacity=opacity))
    ring = [(0.7 * np.cos(turn), 0, 0.7 * np.sin(turn)) for turn in range(8)]
    marks = [Lines(ring, colors=1, width=5), Points([(0, 0, 0)], colors=1, size=9)]
    for azimuth, elevation in zip(range(0, 360, 45), (2, 5, 10, 30, 60, 89, -4, -45), strict=True):
        camera = Camera.orbit(azimuth, elevation, orthographic=orthographic)
        frame = raster.render([floor, *marks], camera, width=160, height=120, background="black", shading="unlit")
        assert_array_equal(frame.color, raster.render(marks, frame.camera, background="black").color)


def test_a_box_hides_only_its_far_edges():
    vertices, faces = shapes.box()
    edges = np.array([(a, b) for a in range(8) for b in range(a) if a ^ b in (1, 2, 4)])
    options = {"background": "black", "shading": "unlit", "width": 200, "height": 150}
    frame = raster.render(
        [Mesh(vertices, faces, material=Material(diffuse=0)), Lines(vertices, edges, colors=1, width=3)], **options
    )
    alone = raster.render(Lines(vertices, edges[(edges != 0).all(1)], colors=1, width=3), frame.camera, **options)
    assert (frame.linear >= alone.linear).all() and (frame.linear - alone.linear)[..., 0].sum() < 3


@pytest.mark.parametrize("samples", [1, 4])
def test_a_translucent_face_tints_only_what_is_behind_it(samples):
    glass = shapes.card(45, 37, 2.0, diffuse=BLUE, opacity=0.25)
    lines = [Lines([(0, y, z), (45, y, z)], colors=RED, width=2) for y, z in ((10, 1), (20, 3))]
    frame = flat([glass, *lines], shading="unlit", samples=samples)
    assert_allclose(frame.linear[[10, 20, 30], 9], [RED, (0.75, 0, 0.25), (0, 0, 0.25)])
    assert_allclose(frame.alpha[[10, 20, 30], 9], [1, 1, 0.25])


@pytest.mark.parametrize(
    "options", [*({"shading": name} for name in SHADINGS), {"illumination": own_model}, {"shadows": True}]
)
def test_pixels_that_no_mark_touches_keep_their_bits(options):
    ball, glass = (
        Mesh(*shapes.sphere(), material=Material(specular=0.5)),
        Mesh(*shapes.floor(1), material=Material(opacity=0.5)),
    )
    lines = Lines(np.random.default_rng(0).uniform(-1, 1, (12, 3)))
    both, faces, marks = (
        raster.render(s, FRONT, width=90, height=70, **options) for s in ([ball, glass, lines], [ball, glass], lines)
    )
    assert_array_equal(both.linear[marks.alpha == 0], faces.linear[marks.alpha == 0])
    assert (both.linear != faces.linear).any()


@pytest.mark.parametrize("camera", [FRONT, PARALLEL])
def test_the_buffers_and_colours_of_a_line_follow_it_in_space(camera):
    vertices, colors = np.array([(9, 9, 9), (-1, -0.5, -3), (0.6, 0.4, 2)]), np.array([(0, 0, 0), RED, BLUE], float)
    lines = Lines(vertices, [(1, 1), (2, 1)], colors=colors, color_space="linear", width=3)
    frame = raster.render(lines, camera, width=120, height=90, samples=1)
    on = frame.face_id == 1
    weights, (pixels, depths) = frame.barycentric[on], frame.camera.project(frame.position[on])
    assert on.sum() > 100 and not weights[:, 2].any() and not frame.uv.any()
    assert_allclose(frame.position[on], weights[:, :2] @ vertices[[2, 1]], atol=1e-6)
    assert_allclose(frame.linear[on], weights[:, :2] @ colors[[2, 1]], atol=1e-5)
    assert_allclose(frame.depth[on], depths, 1e-6)
    assert np.linalg.norm(pixels - np.argwhere(on)[:, ::-1], axis=1).max() < 1.51


def test_a_line_is_clipped_by_the_near_and_far_planes():
    camera = Camera.look_at((0, 1, 0), (0, 0, -3), fov=90, near=1.5, far=5)
    frame = raster.render(Lines([(0.1, 0, 1e6), (0.1, 0, -1e6)]), camera, width=200, height=200)
    assert_allclose([frame.depth[frame.mask].min(), frame.depth[frame.mask].max()], [1.5, 5], 0.03)
    past_the_eye = raster.render(Lines([(0.1, 0, 9), (0.1, 0, -9)]), Camera.look_at((0, 1, 0), (0, 0, -3), fov=90))
    assert past_the_eye.mask[-1].any()
    assert (
        np.abs(
            past_the_eye.camera.project(past_the_eye.position[past_the_eye.mask])[0]
            - np.argwhere(past_the_eye.mask)[:, ::-1]
        ).max()
        < 0.8
    )


@pytest.mark.parametrize("camera", [Camera.look_at((0, 0, 3), (1.2, 0.5, 0), fov=80), PARALLEL])
def test_a_ball_is_where_rays_meet_it_and_is_lit_as_a_mesh_is(camera):
    options = {"width": 120, "height": 90, "samples": 1}
    frame = raster.render(Points([(0, 0, 0)], radius=0.5).transformed(shapes.moved(2)), camera, **options)
    origin, ray = reference.rays(frame.camera)
    a, b = (ray * ray).sum(2), (origin * ray).sum(2)
    room = b * b - a * ((origin * origin).sum(2) - 1)
    assert_array_equal(frame.mask[np.abs(room) > 1e-3], (room > 0)[np.abs(room) > 1e-3])
    inner = room > 0.1
    assert_allclose(frame.depth[inner], ((-b - np.sqrt(np.abs(room))) / a)[inner], atol=1e-3)
    assert_allclose(frame.normal[inner], frame.position[inner], atol=1e-5)
    vertices, faces = shapes.sphere(5)
    assert_allclose(
        frame.color[inner],
        raster.render(Mesh(vertices, faces, normals=vertices), camera, **options).color[inner],
        atol=2,
    )


def test_only_points_with_normals_are_lit():
    normals = [(0, 0, -1), (0, 3, -4), (0, -3, 4), (0, 0, 0)]
    points = Points([(5 + 10 * i, 9, 1) for i in range(4)], normals=normals, colors=0.5, size=5)
    frame = flat(points, lights=raster.DirectionalLight((0, 0, -1)), illumination="lambert")
    assert_allclose(frame.linear[9, 5::10, 0], [0.5, 0.4, 0.4, 0.5], 1e-6)
    assert_allclose(frame.normal[9, 5::10], [(0, 0, -1), (0, 0.6, -0.8), (0, 0.6, -0.8), (0, 0, -1)], 1e-6)
    assert_array_equal(flat(points, shading="unlit").linear[9, 5::10], 0.5)
    with pytest.warns(RasterWarning, match="lit by Lambert's law"):
        flat(points, illumination=own_model)


def test_eight_bit_colours_come_out_as_they_went_in():
    colors = np.array([(1, 128, 254), (77, 3, 200)], np.uint8)
    assert_array_equal(flat(Points([(9, 9, 1), (19, 9, 1)], colors=colors / 255, size=5)).color[9, [9, 19]], colors)
    assert_array_equal(
        flat(Lines([(0, 9, 1), (15, 9, 1), (30, 9, 1)], edge_colors=colors, width=4)).color[9, [9, 19]], colors
    )


def test_scalars_are_mapped_along_a_line():
    frame = flat(Lines([(0.5, 9, 1), (40.5, 9, 1)], scalars=[0, 1], cmap=[RED, (0, 1, 0), BLUE], width=4))
    assert_allclose(frame.color[9, [0, 10, 20, 40]], [(255, 0, 0), (128, 128, 0), (0, 255, 0), (0, 0, 255)], atol=1)


@pytest.mark.parametrize(
    "marks", [Points([(0, 0, 0), (3, 1, 2), (1, 4, 1)]), Lines([(0, 0, 0), (3, 1, 2)]), Points([(5, 5, 5)], radius=2)]
)
def test_the_default_view_is_filled(marks):
    rows, columns = np.nonzero(raster.render(marks, width=200, height=200).mask)
    assert 180 <= max(np.ptp(rows), np.ptp(columns)) <= 188


def test_bounds_hold_balls_and_only_the_vertices_in_use():
    assert Points([(1, 2, 3)], radius=1).transformed(shapes.moved(2)).bounds.tolist() == [[0, 2, 4], [4, 6, 8]]
    assert Lines([(0, 0, 0), (1, 2, 3), (9, 9, 9)], [(0, 1)]).bounds.tolist() == [[0, 0, 0], [1, 2, 3]]
    assert raster.render(Points([(7, 7, 7)]), width=21, height=21).mask[10, 10]


def mixed_scene(matrix=None):
    rng, (vertices, faces) = np.random.default_rng(1), shapes.sphere()
    spots = rng.integers(-1000, 1000, (3, 300, 3)) / 800
    objects = [
        Mesh(vertices * 0.8, faces, scalars=np.where(vertices[:, 0] > 0.9, np.nan, vertices[:, 1])),
        Points(spots[0], normals=spots[1], colors=rng.random((300, 3)), size=4),
        Points(spots[1, :30], scalars=spots[0, :30, 0], radius=0.125, cmap="magma"),
        Lines(spots[2, :20], scalars=np.arange(20), cmap="coolwarm"),
        Lines(spots[2, 20:23], on_top=True, width=0.7),
        Mesh(*shapes.floor(1.2), face_colors=[RED, BLUE], material=Material(opacity=0.5)),
    ]
    return Scene(objects if matrix is None else [each.transformed(matrix) for each in objects])


def digest(frame):
    return hashlib.sha256(b"".join(getattr(frame, buffer).tobytes() for buffer in BUFFERS)).hexdigest()[:16]


PINNED = {
    "phong": (raster.render, None, {}, "418f58220d55790f"),
    "gouraud": (raster.render, PARALLEL, {"shading": "gouraud", "samples": 1}, "8753bc23000d994f"),
    "inside": (raster.render, Camera.look_at((0.1, 0.3, 1), (1, 0, 0), fov=100), {"samples": 8}, "c3a6b3910169d5ae"),
    "traced": (raster.trace, FRONT, {}, "1bcc53306e59259a"),
}


@pytest.mark.parametrize("name", PINNED)
def test_pinned_hashes_of_marks_and_scalars(name):
    draw, camera, options, expected = PINNED[name]
    for threads in 1, 5:
        assert digest(draw(mixed_scene(), camera, width=131, height=99, threads=threads, **options)) == expected


def test_poses_pickles_and_offsets_change_nothing():
    turn = np.array([(0, 0, 2, 1), (0, 2, 0, 0), (-2, 0, 0, 3), (0, 0, 0, 1.0)])
    size = {"width": 80, "height": 60}
    posed = mixed_scene().with_poses([turn] * 6)
    assert [type(each) for each in posed.meshes] == [Mesh, Points, Points, Lines, Lines, Mesh]
    assert digest(raster.render(pickle.loads(pickle.dumps(posed)), **size)) == digest(
        raster.render(mixed_scene(turn), **size)
    )
    far = raster.render(mixed_scene(shapes.moved(1 / 1024, (4e6, 5e6, 0))), **size)
    assert (far.face_id != raster.render(mixed_scene(), **size).face_id).mean() < 0.002


@pytest.mark.parametrize("method", ["whitted", "path"])
def test_trace_draws_them_as_render_does(method):
    wall = Mesh(*shapes.box((-1, -1, -0.1), (0, 1, 0.1)), material=Material(diffuse=0.3, unlit=True))
    objects, size = [wall, *mixed_scene().meshes[1:5]], {"width": 90, "height": 70, "samples": 4}
    traced, drawn = raster.trace(objects, FRONT, method=method, **size), raster.render(objects, FRONT, **size)
    clear_of_its_edges = np.isin(raster.render(wall, FRONT, **size).alpha, (0, 1))
    assert (np.abs(traced.color.astype(int) - drawn.color).max(2) > 1)[clear_of_its_edges].mean() < 0.01
    assert_array_equal(traced.face_id, drawn.face_id)
    assert_array_equal(
        raster.trace(objects[1:], FRONT, method=method, **size).alpha, raster.render(objects[1:], FRONT, **size).alpha
    )


def veil(back=False, alpha=None, **material):
    card = shapes.card(16, 16, diffuse=(0, 0, 1), unlit=True, **material)
    mesh = Mesh(card.vertices, card.faces[:, :: -1 if back else 1], material=card.materials[0])
    if alpha is None:
        return mesh
    colors = VertexColors(np.ones((4, 3), np.float32), np.full(4, alpha, np.float32))
    return Mesh.from_prototype(changed(mesh.prototype, colors=colors))


@pytest.mark.parametrize("method", ["whitted", "path"])
@pytest.mark.parametrize(
    ("face", "hides"),
    [
        (veil(double_sided=False), True),
        (veil(double_sided=False, back=True), False),
        (veil(opacity=0.6, alpha_cutoff=0.5), True),
        (veil(opacity=0.4, alpha_cutoff=0.5), False),
        (veil(alpha=0.6, alpha_cutoff=0.5), True),
        (veil(alpha=0), False),
    ],
)
def test_under_rays_a_face_hides_them_only_where_it_is_drawn(method, face, hides):
    line = Lines([(0, 8, 2), (16, 8, 2)], width=4, colors=(1.0, 0.0, 0.0))
    frame = raster.trace([face, line], Camera.pixels(), method=method, width=16, height=16, background=(0, 1.0, 0))
    assert_allclose(frame.linear[8, 8], (0, 0, 1) if hides else (1, 0, 0), atol=1e-6)


def sheet(z, color, opacity):
    face = veil(opacity=opacity).with_material(Material(diffuse=color, opacity=opacity, unlit=True))
    return face.transformed(shapes.moved(1, (0, 0, z - face.vertices[0, 2])))


@pytest.mark.parametrize("method", ["whitted", "path"])
@pytest.mark.parametrize("background", [(0, 1.0, 0), None])
@pytest.mark.parametrize(
    ("faces", "expected"),
    [
        ([veil(opacity=0.5)], (0.5, 0, 0.5)),
        ([veil(alpha=0.25)], (0.75, 0, 0.25)),
        ([veil(opacity=0.5), sheet(3, 1, 1)], (0.5, 0, 0.5)),
        ([veil(opacity=0.5), sheet(3, 1, 0.5)], (0.5, 0, 0.5)),
        ([veil(opacity=0.25), sheet(1.5, (0, 1, 0), 1 / 3), sheet(3, 1, 0.5)], (0.5, 0.25, 0.25)),
        ([veil(opacity=0.5), sheet(1.5, (0, 1, 0), 1)], (0, 0.5, 0.5)),
        ([sheet(3, 1, 0.5)], (1, 0, 0)),
    ],
)
def test_under_rays_translucent_faces_blend_over_them_as_in_render(method, background, faces, expected):
    marks = [Lines([(0, 8, 2), (16, 8, 2)], width=3, colors=RED), Points([(4, 3, 2)], size=4, colors=RED)]
    scene, size = Scene([*faces, *marks], background=background), {"width": 16, "height": 16}
    samples = 64 if method == "path" else 8
    traced = raster.trace(scene, Camera.pixels(), method=method, samples=samples, **size)
    drawn = raster.render(scene, Camera.pixels(), samples=8, **size)
    assert_allclose(traced.linear[[8, 3], [8, 4]], [expected] * 2, atol=1e-6)
    assert_allclose(traced.linear, drawn.linear, atol=1e-6)  # where they cover part of a pixel too
    assert_allclose(traced.alpha, drawn.alpha, atol=1e-6)
    assert np.abs(traced.color.astype(int) - drawn.color).max() <= 1


def test_a_face_before_them_keeps_the_light_that_rays_give_it():
    face = veil().with_material(Material(diffuse=(0, 0, 1), opacity=0.5))
    shade = Mesh(*shapes.box((17, -9, -9), (25, 25, -8)))  # out of view, and its shadow is on half of the face
    lit = {"lights": [raster.DirectionalLight((1, 0, -1))], "background": 0, "width": 16, "height": 16}
    bare = raster.trace([face, shade], Camera.pixels(), **lit).linear
    lined = raster.trace([face, shade, Lines([(0, 8, 2), (16, 8, 2)], width=4, colors=RED)], Camera.pixels(), **lit)
    assert bare[8, 2, 2] > 0.3 and bare[8, 12, 2] == 0
    assert_allclose(lined.linear[8], bare[8] + (0.5, 0, 0), atol=1e-6)


def test_points_and_lines_may_share_their_scalars():
    line = Lines([(2, 4, 1), (30, 4, 1)], scalars=[0, 1], width=2)
    points = Points([(2, 9, 1), (30, 9, 1)], scalars=[0, 1])
    sharing = Points.from_prototype(changed(points.prototype, colors=line.prototype.colors))
    fresh = Lines(line.vertices, scalars=[0, 1], width=2)
    assert_array_equal(flat([sharing, line]).color, flat([points, fresh]).color)


def test_a_section_cuts_them_and_keeps_their_ids():
    lines = Lines([(30, 5, 1), (40, 5, 1), (0.5, 9, 1), (40.5, 9, 1)], [(0, 1), (3, 2)], scalars=[0, 0, 0, 1], width=4)
    objects = [lines, Points([(30, 20, 1), (10, 20, 1)], colors=[RED, BLUE])]
    whole, cut = flat(objects), flat(objects, section=((20, 0, 0), (1, 0, 0)))
    assert not cut.mask[:, 23:].any()
    for name in "color", "face_id", "barycentric":
        assert_allclose(getattr(cut, name)[:, :19], getattr(whole, name)[:, :19], atol=1 if name == "color" else 1e-5)


def test_radiosity_says_that_it_leaves_them_out():
    with pytest.warns(RasterWarning, match="radiosity leaves out"):
        solution = raster.radiosity([Points([(0, 1, 0)]), Mesh(*shapes.floor(1))], patches=8, refinements=0)
    assert set(solution.render(width=40, height=30).object_id.ravel()) == {-1, 1}


ONE, TWO = [(0, 0, 0)], [(0, 0, 0), (1, 1, 1)]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Points([]), "positions is empty"),
        (lambda: Points([(0, np.nan, 0)]), r"positions\[0, 1\] is nan"),
        (lambda: Points([0, 0, 0]), r"positions must have shape \(N, 3\)"),
        (lambda: Points(np.broadcast_to(0.0, (100_000_001, 3))), "points are past the limit"),
        (lambda: Points(ONE, size=257), "size must be a number from .* to 256"),
        (lambda: Points(ONE, size=0), "size must be"),
        (lambda: Points(ONE, radius=-1), "radius must be"),
        (lambda: Points(ONE, normals=TWO), r"normals must have shape \(1, 3\)"),
        (lambda: Points(ONE, colors=(200, 30, 30)), "colors .* is above 1"),
        (lambda: Points(ONE, colors="red", scalars=[1]), "colors and scalars cannot both be given"),
        (lambda: Lines(ONE), "at least two vertices"),
        (lambda: Lines(TWO, []), "edges is empty"),
        (lambda: Lines(TWO, [(0, 2)]), r"edges\[0, 1\] is 2"),
        (lambda: Lines(TWO, width=np.nan), "width must be"),
        (lambda: Lines(TWO, edge_colors=TWO), r"edge_colors must have shape \(1, 3\)"),
        (lambda: Scene([Points(np.zeros((100_001, 3)))] * 1000), "points and lines are past the limit"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(RasterError, match=message):
        make()


@quiet
def test_wild_sizes_and_places_stay_finite():
    rng = np.random.default_rng(0)
    for _ in range(60):
        vertices = rng.normal(size=(6, 3)) * 10.0 ** rng.integers(-30, 30, (6, 1))
        marks = [
            Lines(vertices, scalars=vertices[:, 0], width=rng.choice([0.01, 256])),
            Points(vertices, radius=10.0 ** rng.integers(-40, 40)),
        ]
        frame = raster.render(marks, rng.choice([None, FRONT, PARALLEL]), width=33, height=19)
        assert all(np.isfinite(getattr(frame, name)).all() for name in BUFFERS)


@pytest.mark.parametrize("renderer", [raster.render, raster.trace])
@pytest.mark.parametrize("kind", [Points, Lines])
def test_marks_in_the_colour_of_the_background_warn(renderer, kind):
    marks = kind(np.eye(3), colors="white")
    with pytest.warns(RasterWarning, match="have the colour of the background"):
        renderer(marks, width=WIDTH)
    assert renderer(marks, background="black", width=WIDTH).color.max() == 255
