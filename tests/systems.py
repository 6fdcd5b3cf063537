"""Marks and helpers for tests that depend on the operating system."""

import os
import signal
import sys
import tempfile
from _thread import interrupt_main
from contextlib import contextmanager, nullcontext, suppress
from threading import Timer

import pytest
from samples import until


def _makes_links():
    """Windows asks for a privilege, and Wine reports success and makes nothing."""
    with tempfile.TemporaryDirectory() as folder, suppress(OSError):
        os.symlink("nowhere", link := os.path.join(folder, "link"))
        return os.path.islink(link)
    return False


LINKS = _makes_links()
WINDOWS = sys.platform == "win32"

needs_links = pytest.mark.skipif(not LINKS, reason="there are no symbolic links here")
needs_posix = pytest.mark.skipif(WINDOWS, reason="needs POSIX's processes or files")
needs_windows = pytest.mark.skipif(not WINDOWS, reason="only Windows does this")


@contextmanager
def interrupted_after(seconds, wait=lambda: None):
    """As by Ctrl-C, which comes after so long and then `wait()`. The block must last until it does."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background ignores it
    timer = Timer(seconds, lambda: (wait(), interrupt_main()))
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            yield
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)


@contextmanager
def interrupted_at_work(monkeypatch, module, past=0.0):
    """As by Ctrl-C, once the progress bar of `module` has passed a share. Gives the list of the shares reported."""
    shares = []
    with monkeypatch.context() as patch, interrupted_after(0, lambda: until(lambda: max(shares, default=0) > past)):
        patch.setattr(module, "share_bar", lambda *_: nullcontext(shares.append))
        yield shares
