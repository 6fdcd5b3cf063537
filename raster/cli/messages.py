"""Lines for the terminal."""

import os
import sys


def printable(text: str) -> str:
    """`text` on one line. Control characters, which a file's name or contents may hold, are shown as escapes."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def say(text: str) -> None:
    """One line on standard error."""
    # A progress bar, which draws itself again, is erased with spaces: Windows' console would print an escape code.
    erase = f"\r{' ' * (_columns() - 1)}\r" if sys.stderr.isatty() else ""
    print(f"{erase}raster: {printable(text)}", file=sys.stderr)


def _columns() -> int:
    try:
        return os.get_terminal_size(sys.stderr.fileno()).columns
    except OSError:  # Windows calls its null device a terminal
        return 0


def say_about(model: str, level: str, text: str) -> None:
    """A warning or an error that names which of several models it concerns."""
    say(f"{level}: {text}" if printable(model) in printable(text) else f"{level}: {model}: {text}")
