"""What the `raster_golden` fixture gives to a test."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import cast

import numpy as np

from raster._util import checks
from raster._util.errors import RasterError
from raster.scene.scene import SceneSource
from raster.testing import store
from raster.testing.asserting import Allowance, ImageMismatch, assert_image_equal
from raster.testing.model import Model, is_model
from raster.testing.usage import USED_FILES
from raster.tools.compare.samples import Picture, Samples, samples
from raster.views import Views

LONGEST_NAME = 100  # a test's and an image's together stay under the 255 bytes of a file name


class Golden:
    """What the `raster_golden` fixture gives to a test, which calls it."""

    def __init__(self, folder: Path, test: str, update: bool, fallback: Path | None = None) -> None:
        """`fallback` is a folder that is only read, for the images that `folder` lacks.

        `written` will hold the files that it has made or replaced, under `update`, each with what changed.
        """
        self._folder, self._test, self._update, self._fallback = folder, test, update, fallback
        self._stems: set[str] = set()
        self.written: dict[Path, ImageMismatch] = {}

    @checks.entry_point
    def __call__(
        self,
        image: "Picture | SceneSource",
        name: str | None = None,
        *,
        views: Views = None,
        size: int | None = None,
        tolerance: float = 0,
        max_pixels: int = 0,
        ignore: "Picture | None" = None,
    ) -> None:
        """Compare an image or a model with the golden image on file for this test.

        Args:
            image: a picture or an array of numbers; or anything that `render` draws.
            name: tells a test's images apart; without it they are numbered.
            views, size: for a mesh or a scene, the views as `batch` takes them, and the pixels along each one's side.
                By default there are six of 256.
            tolerance, max_pixels, ignore: as for `assert_image_equal`.
        """
        __tracebackhide__ = True
        allowance = Allowance.checked(tolerance, max_pixels, ignore)
        if not is_model(image) and (views is not None or size is not None):
            raise RasterError("views and size are for a mesh or a scene, and not for an image")
        subject = Model(cast(SceneSource, image), views, size) if is_model(image) else _Image(cast("Picture", image))
        stem = self._stem(name)
        places = [
            folder / f"{stem}{suffix}"
            for folder in (self._folder, self._fallback)
            if folder
            for suffix in subject.suffixes
        ]
        target, path = places[0], next((place for place in places if place.exists()), None)
        USED_FILES.extend(os.path.abspath(place) for place in (path, target) if place)
        if self._update:
            self._renew(subject, path, target, allowance)
            return
        if path is None:
            raise ImageMismatch(
                f"there is no golden image {target}\npytest --raster-update makes it", subject.image()[0]
            )
        stored = store.read(path)
        try:
            subject.check(stored, allowance)
        except ImageMismatch as mismatch:
            where = f"the golden image is {path}; pytest --raster-update replaces it"
            mismatch.args = ("\n".join([str(mismatch), where, *store.release_notes(stored.version)]),)
            raise

    def _renew(self, subject: "Model | _Image", path: Path | None, target: Path, allowance: Allowance) -> None:
        """Write `target`, unless the golden image at `path` passes."""
        stored, change = None, ImageMismatch("it is new" if path is None else "the last could not be compared")
        if path is not None:
            try:
                with suppress(RasterError):
                    subject.check(stored := store.read(path), allowance)
                    return
            except ImageMismatch as mismatch:
                change = mismatch
        array, model = subject.image(stored)
        store.write(target, array, model)
        if path is not None and path != target and path.parent == self._folder:  # the same image, in an older format
            path.unlink()
        error = change.error if change.actual is not None and np.array_equal(change.actual, array) else None
        self.written[target] = ImageMismatch(
            f"wrote {target}\n{change}", array, stored.array if stored else None, error
        )

    def _stem(self, name: str | None) -> str:
        if not isinstance(name, str | None):
            raise RasterError(f"name must be a string, not {checks.shown(name)}")
        plain = stem = f"{self._test}.{file_name(name.removesuffix('.png'))}" if name else self._test
        count = 1
        while stem in self._stems:
            count += 1
            stem = f"{plain}.{count}"
        self._stems.add(stem)
        return stem


class _Image:
    """What a `Model` is for a picture or an array."""

    def __init__(self, picture: Picture) -> None:
        self._picture, self._array = picture, samples("image", picture)
        self.suffixes = store.suffixes(self._array)

    def check(self, stored: store.Stored, allowance: Allowance) -> None:
        __tracebackhide__ = True
        assert_image_equal(self._picture, stored.array, **allowance._asdict())

    def image(self, stored: store.Stored | None = None) -> tuple[Samples, None]:
        return self._array.copy(), None  # the test may go on to change its own


def folders(test_file: Path, setting: Path, root: Path) -> tuple[Path, Path | None]:
    """The folder of a test file's golden images, and its fallback, given `raster_golden_dir` and pytest's root.

    Test files of one name may share a golden folder that lies elsewhere, so there they go by their whole paths.
    With the extension, none of those is a folder that goes by a name alone.
    """
    top = test_file.parent / setting
    if not setting.is_absolute() and top.resolve() == test_file.parent.resolve() / setting:
        return top / test_file.stem, None
    parts = Path(os.path.relpath(test_file, root)).parts
    return top.resolve().joinpath(*(file_name(part, cased=False) for part in parts)), top.resolve() / test_file.stem


def file_name(text: str, *, cased: bool = True) -> str:
    """A name that is safe on every file system, and that no other text has.

    What had to change gains a hash. So do capitals if `cased`, since some file systems take them for small letters.
    """
    safe = re.sub(r"[^A-Za-z0-9_.,=+\[\]-]|^[.-]", "_", text)[:LONGEST_NAME]
    if safe == text and not (cased and text != text.lower()):
        return text
    return f"{safe}~{hashlib.sha256(text.encode(errors='surrogatepass')).hexdigest()[:8]}"
