"""An image in a named pipe, which can be opened only once."""

import io
import os

import pytest
from PIL import Image
from samples import python
from systems import needs_posix

READER = """
import sys, raster
try:
    print(raster.render(raster.Points([(0, 0, 0)]), background=sys.argv[1]).color[0, 0])
except raster.RasterError as error:
    print(error)
"""


@needs_posix
@pytest.mark.parametrize("form", ["PNG", "PPM", None])  # Pillow would map a grey PPM's pixels from its path
def test_a_pipe_is_read_once(form, tmp_path):
    data = io.BytesIO(b"" if form else b"no image")
    if form:
        Image.new("L", (16, 16), 77).save(data, form)
    os.mkfifo(pipe := tmp_path / "pipe")
    with python("-c", READER, pipe) as process:
        try:
            pipe.write_bytes(data.getvalue())
            output, errors = process.communicate(timeout=30)
        finally:
            process.kill()
    assert ("[77 77 77]" if form else "it is in no known format") in output and not errors
