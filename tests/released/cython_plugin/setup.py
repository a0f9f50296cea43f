from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

import cython_ext
from engine.toolchain import BuildExtensions

# The .pxd files are found from the folder that holds Kodachi's packages, and the C headers lie beside them.
HEADERS = Path(cython_ext.__file__).parent

setup(
    py_modules=[],
    cmdclass={"build_ext": BuildExtensions},
    ext_modules=cythonize(
        [Extension("squeeze", ["squeeze.pyx"], include_dirs=[str(HEADERS)])],
        include_path=[str(HEADERS.parent)],
        build_dir="build",
        compiler_directives={"language_level": 3, "cdivision": True},
        # The board's layout is compiled in, so nothing made for another version of Kodachi may be reused.
        force=True,
    ),
)
