"""`raster diff`, of two images or of two folders of them."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from raster._util import checks
from raster._util.errors import RasterError, described
from raster._util.files import protect
from raster.cli import REFUSED, outputs
from raster.cli.compare import add_report, check_report, report
from raster.cli.messages import printable, say_about
from raster.frame import saving
from raster.tools.compare import Comparison, diff, page
from raster.tools.compare.comparing import two_labels
from raster.tools.compare.samples import Samples, samples, size

USAGE = "A B [-o OUT]"
ABOUT = """
Say how two images differ: the pixels changed, the greatest and mean error, the PSNR, whether the outline moved, and any
simple cause, such as a flip or swapped channels. A file is written only with -o.

The exit status is 0 if they agree and 1 if they differ. Images of different sizes differ, and so does one that is in
only one of two folders. One that cannot be read does not stop the rest, and makes the status 2.
"""
EXAMPLES = ("new.png old.png -o sheet.png", "new/ old/ -o report.html --tolerance 1 --max-pixels 20")

IMAGES = (*saving.FORMATS, ".pgm", ".pnm")  # the names that count in a folder


class Verdict(NamedTuple):
    status: int  # as the exit status: 0 passes and 1 differs
    lines: list[str]
    images: dict[str, Samples]  # by label
    comparison: Comparison | None = None

    def figures(self) -> object:
        if self.comparison is not None:
            return self.comparison.figures()
        return {"sizes": [image.shape[1::-1] for image in self.images.values()], "note": self.lines[0]}

    def section(self, title: str) -> page.Section:
        error = None if self.comparison is None else self.comparison.difference
        return page.section(title, "\n".join(self.lines), self.images, error)


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("first", metavar="A", help="an image file, or a folder of them")
    add("second", metavar="B", help="another; the images of two folders are paired by their paths")
    add_report(
        parser, "write the pictures, a heat map and the figures to an image, or to an .html page, as folders need"
    )
    add("--labels", nargs=2, metavar=("A", "B"), help="what to call the two (default: their paths)")
    add(
        "--tolerance",
        type=float,
        default=0,
        metavar="LEVELS",
        help="the largest error that is no difference (default: 0)",
    )
    add(
        "--max-pixels",
        type=int,
        default=0,
        metavar="N",
        help="how many pixels may be further off than that (default: 0)",
    )


def run(args: Namespace) -> int:
    checks.number("--tolerance", args.tolerance, 0)
    checks.integer("--max-pixels", args.max_pixels, 0, sys.maxsize)
    folders = os.path.isdir(args.first), os.path.isdir(args.second)
    if any(folders) and not all(folders):
        os.stat(args.second if folders[0] else args.first)
        raise RasterError(f"give two images or two folders, not one of each: {args.first} and {args.second}")
    into_page = args.output is not None and (all(folders) or saving.extension(args.output) == ".html")
    if args.scanline is not None and (into_page or all(folders)):
        raise RasterError("--scanline is drawn on the sheet of two images, and not on a page")
    if into_page:
        outputs.check(args.output, [".html"])
    else:
        check_report(args)
    labels = two_labels(args.first, args.second, args.labels)
    return _folders(args, labels) if all(folders) else _files(args, labels, into_page)


def _files(args: Namespace, labels: tuple[str, str], into_page: bool) -> int:
    protect([args.first, args.second], [args.output])
    verdict = _judged(args, labels, (args.first, args.second))
    if into_page:
        page.write(args.output, "raster diff", [verdict.section(" against ".join(labels))])
    if verdict.comparison is None:
        print(json.dumps(verdict.figures()) if args.json else verdict.lines[0])
        return verdict.status
    if args.output is not None and not into_page:
        verdict.comparison.save(args.output, scanline=args.scanline)
    report(args, verdict.comparison)
    return verdict.status


def _folders(args: Namespace, labels: tuple[str, str]) -> int:
    """One pair is held at a time. An image that cannot be read does not stop the rest."""
    found = _images_in(args.first), _images_in(args.second)
    if not (names := sorted({*found[0], *found[1]})):
        raise RasterError(f"there are no images in {args.first} or {args.second}")
    protect([*found[0].values(), *found[1].values()], [args.output])
    statuses, figures = [], {}

    def sections() -> Iterator[page.Section]:
        for name in names:
            try:
                verdict = _judged(args, labels, (found[0].get(name), found[1].get(name)))
            except (RasterError, OSError) as error:
                say_about(name, "error", described(error))
                verdict = Verdict(REFUSED, [described(error)], {})
            statuses.append(verdict.status)
            if args.json:
                figures[name] = {"passes": not verdict.status, "figures": verdict.figures()}
            elif verdict.status == 1:
                print("\n  ".join(map(printable, [f"{name}:", *verdict.lines])))
            if verdict.status and args.output is not None:
                yield verdict.section(name)
        yield page.Section(_summary(statuses), "", [])

    if args.output is None:
        list(sections())
    else:
        page.write(args.output, printable(" against ".join(labels)), sections())
    print(json.dumps(figures, indent=2) if args.json else _summary(statuses))
    return max(statuses)


def _judged(args: Namespace, labels: tuple[str, str], paths: tuple[str | None, str | None]) -> Verdict:
    images = {label: samples("image", path) for label, path in zip(labels, paths, strict=True) if path is not None}
    if len(images) == 1:
        return Verdict(1, [f"it is only in {next(iter(images))}"], images)
    first, second = images.values()
    if first.shape[:2] != second.shape[:2]:
        return Verdict(1, [f"the sizes differ: {size(first)} against {size(second)}"], images)
    comparison = diff(first, second, labels=labels)
    differs = np.count_nonzero(comparison.difference > args.tolerance) > args.max_pixels
    return Verdict(int(differs), comparison.lines() if differs or args.output else [], images, comparison)


def _images_in(folder: str) -> dict[str, str]:
    """By their paths within it. Hidden files and folders are left out."""
    paths = {path.relative_to(folder): path for path in Path(folder).rglob("*") if path.suffix.lower() in IMAGES}
    visible = (name for name in paths if not any(part.startswith(".") for part in name.parts))
    return {name.as_posix(): str(paths[name]) for name in visible if paths[name].is_file()}


def _summary(statuses: list[int]) -> str:
    unread = f", and {statuses.count(REFUSED):,} could not be compared" if REFUSED in statuses else ""
    return f"{statuses.count(1):,} of {len(statuses):,} images differ{unread}"
