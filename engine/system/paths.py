"""Where Kodachi is, and a user's files. GUIs disagree on the working directory, so it is never used."""

from __future__ import annotations

import os
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
"""The folder that holds the packages."""

KODACHI = (sys.executable, "-m", "engine")
"""The command that starts this very Kodachi, when run in that folder."""


def beside_launcher(path: str) -> Path:
    """A relative path starts at the launchers' folder, or else at that of the installed `kodachi` command."""
    home = CHECKOUT if (CHECKOUT / "engine.bat").exists() else Path(sys.argv[0]).absolute().parent
    return home / os.path.expanduser(path)


def how_to_install(extra: str) -> str:
    if not (CHECKOUT / "engine.bat").exists():
        return f"run `pip install '.[{extra}]'` in Kodachi's source"
    launcher = "engine.bat" if sys.platform == "win32" else "./engine.sh"
    return f"run `{launcher} setup {extra}`" + ("" if (CHECKOUT / "engine.sh").exists() else " in a clone, not the zip")
