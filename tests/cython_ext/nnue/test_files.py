import struct

import pytest
from random_networks import Ours, Theirs

from cython_ext import NetworkError, load_network
from cython_ext.nnue.files import network_bytes

OURS, THEIRS = Ours(32).file, Theirs(half_kp=False).file


def patched(data, at, new):
    return data[:at] + new + data[at + len(new) :]


FAULTS = {
    "empty": (b"", "cut short"),
    "text": (b"<html>Not Found</html>", "neither a Kodachi network nor"),
    "our header cut": (OURS[:15], "cut short"),
    "our body cut": (OURS[:-1], "cut short"),
    "ours too long": (OURS + b"x", "too long"),
    "our weight changed": (patched(OURS, 5000, b"\x7f\x7f"), "checksum"),
    "our scale changed": (patched(OURS, 20, b"\x01"), "checksum"),
    "later version": (patched(OURS, 8, b"\x09"), "version 9"),
    "absurd width": (patched(OURS, 16, struct.pack("<I", 1 << 31)), "shape"),
    "no scale": (network_bytes(32, 0, OURS[24:-4]), "scale"),
    "huge output weight": (network_bytes(32, 600, patched(OURS, len(OURS) - 10, b"\x00\x10")[24:-4]), "beyond 127"),
    "their header cut": (THEIRS[:9], "cut short"),
    "their weights cut": (THEIRS[:100_000], "cut short"),
    "their layers cut": (THEIRS[:-1], "cut short"),
    "theirs too long": (THEIRS + b"x", "too long"),
    "absurd description": (patched(THEIRS, 8, b"\xff\xff\xff\xff"), "description"),
    "other inputs": (patched(THEIRS, 16, b"\x01"), "corrupt"),
    "other layers": (patched(THEIRS, len(THEIRS) - 17704, b"\x01"), "another architecture"),
    "SFNN": (patched(THEIRS, 20, b"COMPRESSED_LEB128"), "SFNN"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_file_is_named_with_its_fault(tmp_path, fault):
    content, cause = FAULTS[fault]
    (tmp_path / "bad.net").write_bytes(content)
    with pytest.raises(NetworkError, match=rf"bad\.net: .*{cause}"):
        load_network(tmp_path / "bad.net")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(NetworkError, match=r"nn\.bin: there is no such file"):
        load_network(tmp_path)
    with pytest.raises(NetworkError, match="cannot load"):
        load_network("a\0b")
