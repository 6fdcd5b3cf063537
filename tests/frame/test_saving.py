import io
import re
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image
from samples import SPHERE, read, square

import raster
from raster.frame import png
from raster.frame.frame import BUFFERS


@pytest.mark.parametrize("shape", [(1, 1, 3), (7, 5, 1), (3, 9, 2), (400, 300, 3), (2, 70_000, 4), (1000, 1, 4)])
def test_png_reads_back_in_pillow(shape):
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)[::-1]
    assert np.array_equal(read(io.BytesIO(png.encoded(pixels))).reshape(shape), pixels)


def test_a_png_is_one_zlib_stream_with_the_same_bytes_on_any_threads():
    pixels = np.random.default_rng(0).integers(0, 4, (1500, 2000, 3), np.uint8)  # more than one round of strips
    files = io.BytesIO(), io.BytesIO()
    for file, threads in zip(files, (1, 3), strict=True):
        png.write(file, pixels, threads=threads)
    assert files[0].getvalue() == files[1].getvalue()
    assert np.array_equal(read(files[1]), pixels)
    assert len(zlib.decompress(b"".join(png._compressed(pixels)))) == pixels.size + len(pixels)  # by its checksum


def test_16_bit_png_reads_back_in_libpng():
    pixels = np.random.default_rng(0).integers(0, 65536, (300, 500), np.uint16)
    assert np.array_equal(cv2.imdecode(np.frombuffer(png.encoded(pixels), np.uint8), cv2.IMREAD_UNCHANGED), pixels)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("a.png", "PNG"),
        ("a.WEBP", "WEBP"),
        ("a.tif", "TIFF"),
        ("a.bmp", "BMP"),
        ("a.tga", "TGA"),
        ("a.ppm", "PPM"),
        ("a.gif", "GIF"),
    ],
)
def test_the_extension_is_the_format(tmp_path, name, kind):
    frame = square()
    frame.save(tmp_path / name)
    with Image.open(tmp_path / name) as image:
        assert image.format == kind
    assert np.array_equal(read(tmp_path / name, "RGB"), frame.color)


def test_jpeg_is_close(tmp_path):
    frame = raster.render(SPHERE, width=160)
    frame.save(tmp_path / "a.jpg")
    assert np.abs(read(tmp_path / "a.jpg").astype(int) - frame.color).mean() < 1


@pytest.mark.parametrize("name", ["a.png", "a.webp", "a.tiff", "a.tga"])
def test_transparency_is_straight_alpha(tmp_path, name):
    square(background=None, shift=0.5, samples=4).save(tmp_path / name)
    pixels = read(tmp_path / name)
    assert pixels[5, 0, 3] == 0
    assert pixels[5, 4].tolist() == [0xC0, 0x30, 0x20, 128]
    assert pixels[5, 5].tolist() == [0xC0, 0x30, 0x20, 255]


def test_a_gif_is_clear_or_opaque(tmp_path):
    frame = square("black", background=None)
    frame.save(tmp_path / "a.gif")
    assert np.array_equal(read(tmp_path / "a.gif", "RGBA")[..., 3], 255 * frame.mask)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("a.jpg", "no transparency"), ("a.bmp", "no transparency"), ("a.xyz", "must end in"), ("a", "must end in")],
)
def test_a_refusal_leaves_the_old_file(tmp_path, name, cause):
    (tmp_path / name).write_text("old")
    with pytest.raises(raster.RasterError, match=cause):
        square(background=None).save(tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_too_wide_for_webp(tmp_path):
    with pytest.raises(raster.RasterError, match="16,383"):
        raster.render(SPHERE, width=16_384, height=2).save(tmp_path / "a.webp")


def test_npz_holds_the_buffers_and_the_camera(tmp_path):
    frame = raster.render(SPHERE, width=40)
    frame.save(tmp_path / "all.npz")
    frame.save(tmp_path / "two.npz", ["depth", "face_id"])
    with np.load(tmp_path / "all.npz") as every, np.load(tmp_path / "two.npz") as two:
        assert list(two) == ["depth", "face_id", "K", "R", "t"]
        for name in BUFFERS:
            np.testing.assert_array_equal(every[name], getattr(frame, name), strict=True)
        camera = raster.Camera.from_opencv(two["K"], two["R"], two["t"], size=(40, 30))
        assert np.array_equal(raster.render(SPHERE, camera).face_id, two["face_id"])
    with pytest.raises(raster.RasterError, match="an image holds one"):
        frame.save(tmp_path / "two.png", ["depth", "face_id"])


def test_depth_is_scaled_and_rounded(tmp_path):
    frame = square(depth=1.2346)
    frame.save_depth(tmp_path / "d.png")
    assert np.array_equal(read(tmp_path / "d.png"), 1235 * frame.mask)
    square(depth=3).save_depth(tmp_path / "d.png", 21845)
    with Image.open(tmp_path / "d.png") as image:
        assert (np.max(image), image.text) == (65535, {"depth_scale": "21845.0"})


@pytest.mark.parametrize("depth", [65.536, 0.0004, 1e9])
def test_depth_that_does_not_fit_is_refused_with_scales_that_do(tmp_path, depth):
    frame = square(depth=depth)
    with pytest.raises(raster.RasterError, match="do not fit") as refusal:
        frame.save_depth(tmp_path / "d.png")
    assert not any(tmp_path.iterdir())
    for scale in re.search(r"scale from (\S+) to (\S+)", str(refusal.value)).groups():
        frame.save_depth(tmp_path / "d.png", float(scale))


def test_negative_depth_fits_no_scale(tmp_path):
    with pytest.raises(raster.RasterError, match="no scale fits"):
        square(depth=-1).save_depth(tmp_path / "d.png")


def test_pictures_of_buffers():
    frame = raster.render(SPHERE, width=80)
    pictures = {name: np.asarray(frame.to_image(name)) for name in BUFFERS}
    assert all(picture.shape == (60, 80, 3) for picture in pictures.values())
    assert not any(pictures[name][~frame.mask].any() for name in ("depth", "normal", "face_id", "position"))
    by_depth = pictures["depth"][frame.mask][frame.depth[frame.mask].argsort(), 0].astype(int)
    assert (by_depth[0], by_depth[-1]) == (255, 51)
    assert (np.diff(by_depth) <= 0).all()
    assert np.abs(pictures["normal"][frame.mask] - (frame.normal[frame.mask] + 1) * 127.5).max() < 0.501
    assert len(np.unique(pictures["face_id"].reshape(-1, 3), axis=0)) == len(np.unique(frame.face_id))


def test_jupyter_shows_the_picture():
    frame = square(background=None)
    assert np.array_equal(read(io.BytesIO(frame._repr_png_())), frame.to_image())
