import shutil
import subprocess
from pathlib import Path

import pytest

from cython_ext.nnue.network import kernel_names
from engine.system.paths import CHECKOUT


def digests(folder, compiler, *runner):
    program, source = folder / "kernels", Path(__file__).with_name("kernels_agree.c")
    flags = ["-O2", "-I", CHECKOUT / "cython_ext", *(["-static"] if runner else [])]
    subprocess.run([compiler, *flags, source, "-o", program], check=True)
    # An emulator must not inherit a sanitizer's runtime.
    output = subprocess.run([*runner, program], check=True, capture_output=True, text=True, env={}).stdout
    return dict(line.split() for line in output.splitlines())


@pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")
def test_the_kernels_agree_to_the_bit_even_on_overflow(tmp_path):
    found = digests(tmp_path, "cc")
    assert list(found) == kernel_names()
    assert len(set(found.values())) == 1


@pytest.mark.skipif(
    not (shutil.which("aarch64-linux-gnu-gcc") and shutil.which("qemu-aarch64")),
    reason="it needs an arm64 cross compiler and QEMU",
)
def test_neon_agrees_under_emulation(tmp_path):
    emulated = digests(tmp_path, "aarch64-linux-gnu-gcc", shutil.which("qemu-aarch64"))
    assert emulated == dict.fromkeys(["neon", "plain"], digests(tmp_path, "cc")["plain"])
