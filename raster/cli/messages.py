"""Lines for the terminal."""

import sys


def printable(text: str) -> str:
    """`text` on one line. Control characters, which a file's name or contents may hold, are shown as escapes."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def say(text: str) -> None:
    """One line on standard error."""
    erase = "\r\x1b[K" if sys.stderr.isatty() else ""  # a progress bar, which draws itself again
    print(f"{erase}raster: {printable(text)}", file=sys.stderr)


def say_about(model: str, level: str, text: str) -> None:
    """A warning or an error that names which of several models it concerns."""
    say(f"{level}: {text}" if printable(model) in printable(text) else f"{level}: {model}: {text}")
