"""Files are written whole or not at all."""

import os

import pytest
from systems import needs_posix

from raster._util.files import replacing


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "out").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "out") as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert os.listdir(tmp_path) == ["out"] and (tmp_path / "out").read_bytes() == b"old"


@needs_posix
def test_links_and_permissions_are_kept(tmp_path):
    (tmp_path / "out").touch(0o600)
    (tmp_path / "link").symlink_to("out")
    with replacing(tmp_path / "link") as file:
        file.write(b"new")
    assert (tmp_path / "out").read_bytes() == b"new" and (tmp_path / "out").stat().st_mode & 0o777 == 0o600


def test_an_error_names_the_users_path(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"nowhere[/\\]+out"), replacing(tmp_path / "nowhere" / "out"):
        pass


def test_a_write_protected_file_stays(tmp_path):
    (tmp_path / "out").write_bytes(b"old")
    (tmp_path / "out").chmod(0o444)
    with pytest.raises(PermissionError, match=r"out: .*write-protected"), replacing(tmp_path / "out") as file:
        file.write(b"new")
    assert (tmp_path / "out").read_bytes() == b"old"
