"""The constants as `examples/tuning` reads and writes them."""

import runpy

import pytest

from engine.system.paths import CHECKOUT

constants = runpy.run_path(str(CHECKOUT / "examples" / "tuning" / "constants.py"))
SOURCE = (CHECKOUT / constants["TUNING"]).read_text()


def test_every_constant_with_a_step_is_read():
    assert len(constants["read_constants"](SOURCE)) == SOURCE.count("  # +-") > 0


def test_new_values_change_nothing_else():
    source = "cdef enum:\n    FIXED = 3\n    MARGIN = 20  # +-2.5, in points\n"
    assert constants["read_constants"](source) == {"MARGIN": (20, 2.5)}
    assert constants["with_values"](source, {"MARGIN": -4.4}) == source.replace("20", "-4")


def test_the_copy_does_not_go_among_other_files(tmp_path):
    (tmp_path / "setup.py").write_text("mine")
    with pytest.raises(ValueError, match="holds other files"):
        constants["build_copy"](tmp_path, SOURCE)
    assert (tmp_path / "setup.py").read_text() == "mine"
