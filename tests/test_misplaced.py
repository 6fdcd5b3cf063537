import pytest
from samples import SPHERE

import raster


@pytest.mark.parametrize("function", [raster.render, raster.trace, raster.compare])
@pytest.mark.parametrize(
    ("option", "advice"),
    [
        ("up", "belongs to the scene, as in Scene(model, up=...), or to the camera, as in Camera.look_at(up=...)"),
        ("names", "belongs to the scene"),
        ("azimuth", "belongs to the camera, as in Camera.orbit(azimuth=...)"),
        ("eye", "Camera.look_at(eye=...)"),
        ("K", "Camera.from_opencv(K=...)"),
        ("roughness", "Material(roughness=...)"),
        ("size", "give width and height"),
        ("widht", "did you mean 'width'?"),
        ("xyzzy", "it takes "),
    ],
)
def test_a_wrong_option_is_told_where_it_belongs(function, option, advice):
    with pytest.raises(raster.RasterError, match=f"{function.__name__} has no option '{option}'") as error:
        function(SPHERE, **{option: 1})
    assert advice in str(error.value)


def test_the_other_tools_tell_it_too():
    for function in raster.turntable, raster.radiosity:
        with pytest.raises(raster.RasterError, match="belongs to the scene"):
            function(SPHERE, up="z")
