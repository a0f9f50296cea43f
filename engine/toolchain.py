"""The name by which a plug-in's `setup.py` imports the build command."""

from engine.install.toolchain import BuildExtensions

__all__ = ["BuildExtensions"]
