"""Ground truth under a lens, against each pixel's own ray."""

import numpy as np
import pytest
import shapes
from crowd import crowd
from lenses import LENSES, SIZE, cv2, lens_camera, pixel_grid

import raster
from raster.scene.distortion import field_of

FOLDING = raster.Camera.from_opencv(
    [(200, 0, 80), (0, 200, 60), (0, 0, 1)], (0, 0, 0), (0, 0, 0), size=SIZE, distortion=(-0.28, 0, 0.002, -0.001)
)


@pytest.mark.parametrize("name", LENSES)
def test_attributes_and_visibility(name):
    objects = crowd()
    del objects[6:8]
    frame = raster.render(objects, lens_camera(name, (np.pi, 0, 0), (0, 0, 4)))
    on_faces, grid = frame.mask & (frame.object_id < 6), pixel_grid(frame.camera)
    assert np.abs(frame.interpolate([each.vertices for each in objects]) - frame.position)[on_faces].max() < 1e-6
    assert frame.visible(frame.position[frame.mask]).mean() > 0.999  # snapping moves an edge past a few centres
    assert frame.visible(frame.camera.unproject(grid, frame.depth + 0.02)[frame.mask]).mean() < 0.001
    assert not frame.visible([(30, 0, 4.1), (0, 0, 5)]).any()
    assert all(each.full_mask[each.mask].all() for each in frame.objects)


@pytest.mark.parametrize("name", [*LENSES, "folding"])
def test_silhouettes_go_on_outside_the_picture(name):
    camera, (width, height) = FOLDING if name == "folding" else lens_camera(name), SIZE
    cards = [
        (0.3, 0.2, -0.1, 0),
        (0.6, 0.3, 0.3, 0.1),
        (0.5, 0.6, -0.7, -0.6),
        (0.4, 30, 0.05, 0.2),
        (0.3, 0.3, 0.7, 0),
    ]
    frame = raster.render([shapes.card(w, h, 1, left=x, top=y) for w, h, x, y in cards], camera)
    # Every third pixel of a canvas three times the size.
    columns, rows = np.meshgrid(np.arange(-width, 2 * width, 3), np.arange(-height, 2 * height, 3))
    u, v, _ = camera.unproject(np.dstack([columns, rows]), 1).transpose(2, 0, 1)
    in_field = np.hypot(u, v) < field_of(camera.projection.optics)
    for (w, h, x, y), seen in zip(cards, frame.objects, strict=True):
        met = in_field & (x < u) & (u < x + w) & (y < v) & (v < y + h)
        left, top, across, down = 3 * np.array(cv2.boundingRect(met.astype(np.uint8)))
        assert np.abs(np.subtract(seen.full_bbox, (left - width, top - height, across, down))).max() <= 5
        assert abs(seen.full_area - 9 * met.sum()) < 1.5 * (across + down)
    assert name == "circular" or frame.objects[3].full_area > frame.objects[3].full_mask.sum()
