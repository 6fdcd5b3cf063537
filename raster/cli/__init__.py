"""The `raster` command.

Each subcommand is the module of its name here, with the `USAGE`, `ABOUT` and `EXAMPLES` of its help,
`configure(parser)`, and `run(args)`, which may return an exit status. Only the one in use is imported. It reports bad
input by raising, and doubtful input by warning.
"""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from functools import cache
from importlib import import_module

from raster import RasterError, RasterWarning, __version__
from raster._util.errors import described
from raster._util.system import is_closed_pipe
from raster.cli.messages import say
from raster.cli.parser import Parser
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

EPILOG = f"""
'raster COMMAND --help' describes a command and its options.

A file that you name is replaced whole or not at all, and never if it is write-protected or is an input: a model, a
background, or any file that a model names. A file that the command names never replaces another. Each error or
warning is one line on standard error.

exit status:
  0    done, perhaps with warnings
  1    diff: the images differ; batch and sheet: some models failed
  {REFUSED}    bad arguments or input, a file that cannot be used, or no memory
  {INTERRUPTED}  Ctrl-C; likewise {PIPE_CLOSED} for a closed pipe, and 143 for SIGTERM
"""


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
    parser = Parser(prog="raster", description="Pictures of meshes with no GPU, GL driver or display.", epilog=EPILOG)
    parser.add_argument("--version", action="version", version=f"raster {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    subparsers = {name: commands.add_parser(name, help=summary) for name, summary in COMMANDS.items()}
    first, *rest = argv or ["--help"]
    if first in COMMANDS:
        _configured(subparsers[first], first)
    try:
        args = parser.parse_args([first, *rest])
    except SystemExit:  # --help or --version has been printed
        return 0
    except RasterError:  # a misspelt option is the cause of whatever else went wrong
        if first in COMMANDS:
            _refuse_unknown(subparsers[first], rest)
        elif option := parser.first_unknown([first]):
            parser.error(f"there is no option {option}{parser.suggestion(option) or ' before the command'}")
        elif os.path.splitext(first)[1] and os.path.isfile(first):
            parser.error(f"{first} is not a command; did you mean 'raster render {first}'?")
        raise
    return int(args.run(args) or 0)


def _configured(parser: Parser, command: str) -> Parser:
    module = import_module(f"raster.cli.{command}")
    parser.usage, parser.description = f"%(prog)s {module.USAGE} [options]", module.ABOUT
    parser.epilog = "\n  ".join(["examples:", *(f"raster {command} {line}" for line in module.EXAMPLES)])
    module.configure(parser)
    parser.set_defaults(run=module.run)
    return parser


def _refuse_unknown(parser: Parser, words: list[str]) -> None:
    if option := parser.first_unknown(words):
        owners = [command for command in COMMANDS if option in _configured(Parser(), command).options]
        advice = f"; it is an option of {', '.join(owners)}" if owners else parser.suggestion(option)
        parser.error(f"{parser.prog} has no option {option}{advice}")
