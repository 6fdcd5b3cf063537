"""The images of one model, decoded side by side."""

import io
import os
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from raster._native.tasks import each
from raster._util import threads
from raster._util.errors import RasterError
from raster.formats.assets import Assets
from raster.scene.images import Disposable, any_size, why_unreadable
from raster.scene.texture import Texture


class Embedded:
    """The bytes of an image that lies inside a model."""

    def __init__(self, data: bytes) -> None:
        self.data = data


Source: TypeAlias = str | Embedded  # a path, or the data


class Images:
    """Decodes each image once, whether or not that succeeds.

    A RasterError from here holds the cause alone, so that notes can group by it.
    """

    def __init__(self, assets: Assets) -> None:
        self._assets = assets
        self._paths: dict[str, str] = {}  # by real path
        self._decoded: dict[Source, Texture | str] = {}  # the image, or why it cannot be used

    def find(self, names: Sequence[str], folder: str | None = None) -> str:
        """The path that `Assets.find` gives."""
        path = self._assets.find(names, folder)
        if path is None:
            raise RasterError(self._assets.why_not(names[-1], folder))
        return path

    def decode(self, sources: Iterable[Source | None]) -> None:
        """Get ready for these, on all cores. None stands for one that was not found."""
        named = dict.fromkeys(self._first_name(source) for source in dict.fromkeys(sources) if source)
        new = [source for source in named if source not in self._decoded]

        def decode_one(number: int) -> None:
            self._decoded[new[number]] = _texture_or_cause(new[number])

        if new:
            with any_size():  # the threads' own uses overlap, and would leave the warning filters changed
                each(decode_one, len(new), threads.count())

    def texture(self, source: Source) -> Texture:
        self.decode([source])
        image = self._decoded[self._first_name(source)]
        if isinstance(image, str):
            raise RasterError(image)
        return image

    def _first_name(self, source: Source) -> Source:
        """Two spellings of one file's path must not be decoded side by side."""
        return self._paths.setdefault(os.path.realpath(source), source) if isinstance(source, str) else source


def _texture_or_cause(source: Source) -> Texture | str:
    try:
        return Texture(source) if isinstance(source, str) else _from_data(source.data)
    except OSError as error:
        return why_unreadable(error)
    except RasterError as error:
        return str(error).replace(f"texture {source!r}", "the file").replace(f" {source!r}", "")


def _from_data(data: bytes) -> Texture:
    from PIL import Image

    try:
        image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP"))
        return Texture(Disposable(image))  # type: ignore[arg-type]  # not a kind of source for users
    except RasterError:
        raise
    except (OSError, ValueError):
        raise RasterError("the data is not PNG, JPEG or WebP") from None
    except Image.DecompressionBombError as error:
        raise RasterError(why_unreadable(error)) from None
