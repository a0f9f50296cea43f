"""Compiles extensions for Windows with the Clang inside PyPI's `ziglang`, so that nobody needs Visual Studio."""

from __future__ import annotations

import importlib.util
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from setuptools import Extension
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError, LinkError
from setuptools.modified import newer_group

__all__ = ["BuildExtensions"]

# Set on Linux, this names the folder of the Windows Python to build for. It must be of our own version.
_CROSS = os.environ.get("KODACHI_WINDOWS_PYTHON")
_FOR_WINDOWS = bool(_CROSS) or sys.platform == "win32"
_PLATFORM = "win-amd64" if _CROSS else sysconfig.get_platform()
_TARGET = ("-target", f"{'aarch64' if _PLATFORM == 'win-arm64' else 'x86_64'}-windows-gnu")
_VERSION = "{}{}".format(*sys.version_info)


class BuildExtensions(build_ext):
    """The `build_ext` for Kodachi and for Cython plug-ins. Except for Windows, it is the usual one."""

    def get_ext_filename(self, fullname: str) -> str:
        if _CROSS:
            return f"{os.path.join(*fullname.split('.'))}.cp{_VERSION}-win_amd64.pyd"
        return str(super().get_ext_filename(fullname))  # type: ignore[no-untyped-call]

    def build_extension(self, ext: Extension) -> None:
        if not _FOR_WINDOWS:
            super().build_extension(ext)
            return
        module = Path(self.get_ext_fullpath(ext.name))
        sources = list(map(str, ext.sources))
        if self.force or newer_group([*sources, *ext.depends], str(module), "newer"):
            for folder in (module.parent, Path(self.build_temp)):
                folder.mkdir(parents=True, exist_ok=True)
            objects = [Path(self.build_temp, f"{ext.name}.{number}.obj") for number in range(len(sources))]
            for source, compiled in zip(sources, objects, strict=True):
                _compile(ext, source, compiled)
            # Elsewhere, because the linker leaves an import library beside it.
            draft = Path(self.build_temp, ext.name, module.name)
            draft.parent.mkdir(exist_ok=True)
            _link(ext, objects, draft)
            shutil.move(draft, module)


def prefer_clang() -> None:
    """Its build is the faster. It is tried first, as a Python that GCC built may bring flags that Clang refuses."""
    if _FOR_WINDOWS or "CC" in os.environ or not shutil.which("clang"):
        return
    flags = [*sysconfig.get_config_var("CFLAGS").split(), *sysconfig.get_config_var("LDSHARED").split()[1:]]
    with tempfile.TemporaryDirectory() as folder:
        trial = ["clang", *flags, "-fPIC", "-x", "c", "-", "-o", os.path.join(folder, "trial")]
        if subprocess.run(trial, input=b"#include <stdatomic.h>\n", capture_output=True).returncode == 0:
            os.environ["CC"] = "clang"


def _compile(ext: Extension, source: str, compiled: Path) -> None:
    library = _zig_folder() / "lib"
    system = [f"-isystem{library / 'include'}", f"-isystem{library / 'libc' / 'include' / 'any-windows-any'}"]
    folders = [f"-I{folder}" for folder in (*ext.include_dirs, _python_folder() / "include")]
    macros = [f"-D{name}" if value is None else f"-D{name}={value}" for name, value in ext.define_macros]
    flags = ["-O3", "-fwrapv", "-DMS_WIN64", "-D_UCRT", "-nostdinc", *system, *folders, *macros]
    if not _zig("clang", *_TARGET, *flags, *ext.extra_compile_args, "-c", source, "-o", compiled):
        raise CompileError(f"{source} does not compile")


def _link(ext: Extension, objects: list[Path], module: Path) -> None:
    inputs = [*objects, _python_folder() / "libs" / f"python{_VERSION}.lib"]
    own = [*ext.extra_objects, *ext.extra_link_args]
    own += [f"-L{folder}" for folder in ext.library_dirs] + [f"-l{name}" for name in ext.libraries]
    # `zig cc` first compiles a C runtime, which takes minutes. The system's own DLLs have all that a module calls.
    if not (_CROSS or own) and _link_to_system(inputs, module):
        return
    if not _zig("cc", *_TARGET, "-shared", "-s", "-O2", *inputs, *own, "-o", module):
        raise LinkError(f"{module.name} does not link")


def _link_to_system(inputs: list[Path], module: Path) -> bool:
    system = Path(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32")
    libraries = [system / f"{name}.dll" for name in ("ucrtbase", "kernel32", "ntdll")]
    aliases = ["-alternatename:vsnprintf=PyOS_vsnprintf", "-alternatename:___chkstk_ms=__chkstk"]
    flags = ["-lldmingw", "-dll", "-noentry", "-nodefaultlib", "-noimplib", *aliases]
    return _zig("lld-link", *flags, *inputs, *libraries, f"-out:{module}")


def _zig(*arguments: str | Path) -> bool:
    return subprocess.call([_zig_folder() / "zig", *arguments]) == 0


def _zig_folder() -> Path:
    package = importlib.util.find_spec("ziglang")
    if not package or not package.origin:
        raise CompileError("building for Windows needs the package ziglang")
    return Path(package.origin).parent


def _python_folder() -> Path:
    return Path(_CROSS or sys.base_prefix)
