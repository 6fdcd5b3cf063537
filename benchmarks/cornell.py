"""The Cornell box for raster and for Mitsuba 3, and the error measure that the ray benchmarks share."""

from pathlib import Path

import numpy as np

import raster

MODELS = Path(__file__).parent.parent / "models"
EYE, TARGET, FOV = (278, 273, -800), (278, 273, 0), 39.3077
CAMERA = raster.Camera.look_at(EYE, TARGET, fov=FOV)
SIZE = {"width": 128, "height": 128}


def scene(*extra):
    return raster.Scene([raster.load(MODELS / "cornell.obj"), *extra], lights=[], background=0)


def lamp_pixels(image):
    """The lamp, and the pixels that touch it."""
    lamp = image[..., 0] > 4
    for axis in (0, 1):
        lamp = lamp | np.roll(lamp, 1, axis) | np.roll(lamp, -1, axis)
    return lamp


def relative_rmse(image, other):
    """Over the mean, with the lamp left out."""
    lamp = lamp_pixels(other)
    return float(np.sqrt(np.mean((image - other)[~lamp] ** 2)) / other[~lamp].mean())


def mitsuba_renderer():
    """A function from (samples, seed) to a linear image, with its kernels already compiled for 256 samples."""
    import mitsuba as mi

    mi.set_variant("llvm_ad_rgb")
    box, shapes = raster.load(MODELS / "cornell.obj"), {}
    for number, material in enumerate(box.materials):
        properties = mi.Properties()
        color = {"type": "rgb", "value": material.diffuse}
        properties["bsdf"] = mi.load_dict({"type": "diffuse", "reflectance": color})
        if any(material.emission):
            radiance = {"type": "rgb", "value": material.emission}
            properties["emitter"] = mi.load_dict({"type": "area", "radiance": radiance})
        faces = box.faces[box.face_materials == number]
        shapes[f"part{number}"] = mesh = mi.Mesh(f"part{number}", len(box.vertices), len(faces), props=properties)
        arrays = mi.traverse(mesh)
        arrays["vertex_positions"] = mi.Float(box.vertices.astype(np.float32).ravel())
        arrays["faces"] = mi.UInt32(faces.astype(np.uint32).ravel())
        arrays.update()
    sensor = {
        "type": "perspective",
        "fov": FOV,
        "fov_axis": "y",
        "to_world": mi.ScalarTransform4f().look_at(EYE, TARGET, (0, 1, 0)),
        "film": {"type": "hdrfilm", **SIZE, "rfilter": {"type": "box"}},
        "sampler": {"type": "multijitter"},
    }
    loaded = mi.load_dict({"type": "scene", "integrator": {"type": "path"}, "sensor": sensor, **shapes})

    def render(samples, seed):
        return np.array(mi.render(loaded, spp=samples, seed=seed))

    render(256, 99)
    return render
