import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def write(tmp_path):
    """Write text, bytes, a Pillow image or an array of levels to a path under tmp_path/model."""

    def write(name, content):
        path = tmp_path.resolve() / "model" / name
        (tmp_path / "model").mkdir(exist_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str | bytes):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        else:
            (content if isinstance(content, Image.Image) else Image.fromarray(np.array(content, np.uint8))).save(path)
        return path

    return write
