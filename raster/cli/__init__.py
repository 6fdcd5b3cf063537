"""The `raster` command.

Each subcommand is the module of its name here, with `configure(parser)` and `run(args)`, which may return an exit
status. Only the one in use is imported. It reports bad input by raising, and doubtful input by warning.
"""

import argparse
import io
import os
import re
import sys
import warnings
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Any, NoReturn

from raster import RasterError, RasterWarning, __version__
from raster._util.errors import described
from raster._util.system import is_closed_pipe
from raster.cli.messages import say
from raster.cli.signals import unwinding

COMMANDS = {
    "render": "draw a model into an image file",
    "compare": "draw a model in several ways, and measure how they differ",
    "diff": "say how and why two images or folders differ; the exit status is 1 if they do",
    "trace": "draw a model by ray tracing, with shadows, mirrors, glass or all indirect light",
    "radiosity": "solve the diffuse light in a model, and draw it or save it as a coloured mesh",
    "info": "describe a model, with all that was skipped or repaired",
    "turntable": "animate a model turning, or write the frames",
    "sheet": "draw models, or one model's views, side by side",
    "batch": "draw many models from many views, on all cores or on a cluster",
}

# Status 1 is left to subcommands, for an answer such as "the images differ".
REFUSED = 2
INTERRUPTED = 130  # 128 + SIGINT, as a shell reports it
PIPE_CLOSED = 141  # 128 + SIGPIPE


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command on `argv`, or on the process's arguments, and return its exit status."""
    if "numpy" not in sys.modules:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # nothing here calls BLAS, whose threads spin at import
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a file's name may hold what the terminal's encoding lacks
    try:
        with unwinding(exiting=argv is None), warnings.catch_warnings(action="always", category=RasterWarning):
            say_once = cache(say)  # every frame of a turn may give the same warning
            warnings.showwarning = lambda message, *where, **more: say_once(f"warning: {message}")
            status = _run(list(sys.argv[1:] if argv is None else argv))
        print(end="", flush=True)  # here, where a closed pipe can be caught
        return status
    except KeyboardInterrupt:
        return INTERRUPTED
    except (RasterError, OSError, MemoryError) as error:
        if is_closed_pipe(error):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails again
            return PIPE_CLOSED
        say(f"error: {described(error)}")
        return REFUSED


def _run(argv: list[str]) -> int:
    parser = _Parser(
        prog="raster",
        description="Pictures of meshes with no GPU, GL driver or display.",
        epilog="'raster COMMAND --help' lists a command's options.",
    )
    parser.add_argument("--version", action="version", version=f"raster {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if argv[:1] == [name]:
            module = import_module(f"raster.cli.{name}")
            module.configure(subparser)
            subparser.set_defaults(run=module.run)
    try:
        args = parser.parse_args(argv or ["--help"])
    except SystemExit:  # --help or --version has been printed
        return 0
    return int(args.run(args) or 0)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)
        self._negative_number_matcher = re.compile(r"-\.?\d")  # before Python 3.14, -1e3 is taken for an option

    def error(self, message: str) -> NoReturn:
        raise RasterError(f"{message} (see '{self.prog} --help')")
