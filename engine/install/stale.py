"""Removes what an earlier build made from sources that have since been renamed or deleted."""

from __future__ import annotations

from pathlib import Path

from engine.install.checkout import BINARIES, PACKAGES


def remove_stale_outputs(root: Path) -> None:
    """Python prefers an extension to a `.py` of its name, and setuptools packs all that it finds in `build`."""
    for tree in (root, *root.glob("build/*/lib*"), *root.glob("build/*/windows/lib*")):
        for output in [path for package in PACKAGES for path in (tree / package).rglob("*") if path.is_file()]:
            source = root / output.relative_to(tree)
            if output.suffix in BINARIES:
                source = source.with_name(f"{source.name.partition('.')[0]}.pyx")
            if not source.exists():
                output.unlink()
