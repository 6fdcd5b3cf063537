"""What differs between Linux, macOS and Windows. ext/core/system.h is the kernels' share."""

import errno
import ntpath
import os
import re
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, BinaryIO, TypeVar

T = TypeVar("T")

WINDOWS = sys.platform == "win32"
FORKS_SAFELY = sys.platform == "linux"  # the system libraries of macOS do not survive a fork

WAIT_SECONDS = 0.1  # the longest wait on a lock or a queue, since on Windows Ctrl-C does not end one
SHARING_SECONDS = 2.0  # for a virus scanner or an indexer to close a file

# The options of subprocess.Popen for a child that the terminal's Ctrl-C does not reach.
APART: dict[str, Any] = {"creationflags": 0x200} if WINDOWS else {"process_group": 0}  # CREATE_NEW_PROCESS_GROUP

_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP, errno.EINVAL)  # some network file systems
_LOCKED_BYTE = 2**31 - 2  # past any contents, since Windows lets no one else read what is locked
_RESERVED = re.compile(r'(?i)^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\.|$)|[<>:"|?*\0-\x1f]')


def after_fork(function: Callable[[], object]) -> None:
    """Call it in each forked child."""
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=function)


def try_lock(file: BinaryIO) -> bool:
    """Hold an open file until it is closed. False if another holds it; where there are no locks, none ever does."""
    try:
        if sys.platform == "win32":
            import msvcrt

            file.seek(_LOCKED_BYTE)
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
    return True


def remove_locked(file: BinaryIO, path: str) -> None:
    """Never from under its next holder. Windows removes no file that is open, so there it is left to that holder."""
    if WINDOWS:
        file.close()
    with suppress(OSError):
        os.unlink(path)


def patiently(action: Callable[..., T], *arguments: object) -> T:
    """Open, replace or remove a file. Windows refuses while another program has it open, which is seldom for long."""
    deadline = time.monotonic() + SHARING_SECONDS
    while True:
        try:
            return action(*arguments)
        except PermissionError as error:
            if not WINDOWS:
                raise
            if time.monotonic() > deadline:
                cause = "permission denied, or another program has it open"
                raise PermissionError(error.errno, cause, error.filename2 or error.filename) from None
        time.sleep(0.01)


def is_reserved(name: str) -> bool:
    """Whether no file here can have this name. On Windows "aux.png" is a device, and "a:b.png" a hidden stream."""
    return WINDOWS and _RESERVED.search(name) is not None


def is_device(path: str) -> bool:
    """Whether this Windows takes the last name for a device, as some do "aux.png". realpath then raises an error."""
    return WINDOWS and os.path.abspath(os.path.basename(path)).startswith("\\\\.\\")


def is_remote(path: str, folders: Iterable[str]) -> bool:
    """Whether it is on a network share, or a like place outside the drives, that none of the folders is on.

    Merely to ask about such a path, Windows connects to its host and offers the user's credentials.
    """
    if not WINDOWS or not path.replace("/", "\\").startswith(("\\\\", "\\??\\")):
        return False
    share = ntpath.splitdrive(ntpath.normcase(path))[0]
    return not share or all(share != ntpath.splitdrive(ntpath.normcase(folder))[0] for folder in folders)


def path_of_bytes(name: bytes) -> str:
    """Names on Windows are text, so there bytes that are not UTF-8 are in the code page that its old programs write."""
    try:
        return os.fsdecode(name)
    except UnicodeDecodeError:
        return name.decode("mbcs", "replace")


def with_slashes(path: str) -> str:
    """As it is written in results and records, which are the same on every system."""
    return path.replace(os.sep, "/")


def is_closed_pipe(error: BaseException) -> bool:
    """Whether a write failed because its reader has gone, which Windows reports as an invalid argument."""
    invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or (WINDOWS and invalid)
