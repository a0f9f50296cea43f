import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from engine.tools.files import write_atomically

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it needs symbolic links and FIFOs")


@pytest.mark.parametrize("exists", [True, False])
def test_a_symbolic_link_is_written_through(tmp_path, exists):
    (tmp_path / "link").symlink_to("page")
    if exists:
        (tmp_path / "page").write_bytes(b"old")
    write_atomically(tmp_path / "link", b"new")
    assert ((tmp_path / "link").is_symlink(), (tmp_path / "page").read_bytes()) == (True, b"new")


def test_a_fifo_is_written_through(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    with ThreadPoolExecutor() as threads:
        read = threads.submit((tmp_path / "fifo").read_bytes)
        write_atomically(tmp_path / "fifo", b"new")
    assert ((tmp_path / "fifo").is_fifo(), read.result()) == (True, b"new")
