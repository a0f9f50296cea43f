"""Builds every .pyx as an extension. KODACHI_SANITIZE=1 adds bounds checks, assertions and sanitizers."""

import os
import shlex
import sys
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

sys.path.insert(0, str(Path(__file__).parent))
from engine.install.stale import remove_stale_outputs
from engine.install.toolchain import BuildExtensions, prefer_clang

CROSS = bool(os.environ.get("KODACHI_WINDOWS_PYTHON"))
SANITIZE = os.environ.get("KODACHI_SANITIZE") == "1"
OWN_FLAGS = shlex.split(os.environ.get("KODACHI_CFLAGS", ""))
JOBS = min(os.cpu_count() or 1, 61)  # the most that Windows can wait for

DIRECTIVES = {
    "language_level": 3,
    "cdivision": True,
    "auto_pickle": False,
}


def flags() -> list[str]:
    # Fused multiply-adds would make node counts differ between processors.
    common = ["-ffp-contract=off", "-fno-math-errno", "-Wno-unused-function"]
    if CROSS or sysconfig.get_platform().endswith(("x86_64", "amd64")):
        # This is x86-64-v2, a name that GCC knows only from version 11.
        common += ["-march=nehalem", "-mtune=generic"]
    if SANITIZE:
        return [*common, "-O1", "-g1", "-UNDEBUG", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    # `cdef inline` must mean it: the generators and the search are specialised by their constant arguments.
    inline = "-DCYTHON_INLINE=inline __attribute__((always_inline))"
    return [*common, "-O3", "-g0", "-fno-stack-protector", "-fvisibility=hidden", "-DNDEBUG", inline, *OWN_FLAGS]


def extensions() -> list[Extension]:
    sources = [path for package in ("cython_ext", "searchers", "engine") for path in Path(package).rglob("*.pyx")]
    return [
        Extension(
            ".".join(source.with_suffix("").parts),
            [source.as_posix()],
            include_dirs=["cython_ext"],
            depends=[header.as_posix() for header in Path("cython_ext").rglob("*.h")],
            extra_compile_args=flags(),
            extra_link_args=["-fsanitize=address,undefined"] if SANITIZE else [],
        )
        for source in sorted(sources)
    ]


# Cython's worker processes import this file again where there is no fork.
if __name__ == "__main__":
    remove_stale_outputs(Path())
    if not SANITIZE:
        prefer_clang()
    build = Path("build", "sanitized" if SANITIZE else "release")
    setup(
        ext_modules=cythonize(extensions(), build_dir=str(build), nthreads=JOBS, compiler_directives=DIRECTIVES),
        cmdclass={"build_ext": BuildExtensions},
        options={"build": {"build_base": str(build / "windows" if CROSS else build)}, "build_ext": {"parallel": JOBS}},
    )
