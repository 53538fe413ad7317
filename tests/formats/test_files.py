import os

import numpy as np
import pytest

from idiovox.errors import InputError
from idiovox.formats.table import write_table
from idiovox.runtime.files import atomic_write, read_text
from idiovox.runtime.kinds import Kind


def test_a_failed_write_leaves_the_old_file(tmp_path, write):
    path = write("a", "old")
    with pytest.raises(KeyboardInterrupt), atomic_write(path, replaces=[Kind.TEXT]) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions and links")
def test_private_files_and_links(tmp_path):
    target, link = tmp_path / "new" / "a", tmp_path / "link"
    link.symlink_to(target)
    with atomic_write(link, private=True) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (b"new", 0o600)
    with atomic_write(target, replaces=[Kind.TEXT]):
        pass
    assert target.stat().st_mode & 0o777 == 0o600


def test_an_unwritable_path_is_named(tmp_path, write):
    for path in (write("file") / "a.csv", tmp_path):
        with pytest.raises(InputError, match=f"{path.name}: can't write"):
            write_table(path, ["a"], [])


def test_size_limit(write):
    with pytest.raises(InputError, match="limit of 1 MB"):
        read_text(write("a", "x" * 1_000_001), max_megabytes=1)


def test_text_stays_text_and_numbers_stay_numbers(tmp_path):
    row = ["=1+1", " @x", "-a", "a,b", -1.5, np.float32(0.1), np.nan, None]
    write_table(tmp_path / "t.csv", ["+h"], [row])
    assert (tmp_path / "t.csv").read_text() == "'+h\n'=1+1,' @x,'-a,\"a,b\",-1.5,0.1,,\n"
