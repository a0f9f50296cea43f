"""The script that `engine.sh` and `engine.bat` run: it brings `.venv` and the build up to date, then starts Kodachi.

It runs on every launch, so it leaves all that is slow to import to `engine.install.installer`.
"""

from __future__ import annotations

import os
import sys


def main(arguments: list[str]) -> int:
    from engine.install import checkout

    only_set_up = arguments[:1] == ["setup"]
    is_bundled = checkout.runs_in(os.path.join(checkout.ROOT, "python"))
    if is_bundled and only_set_up:
        print("kodachi: this copy brings its own Python and needs no set-up; extras need a clone", file=sys.stderr)
        return 1 if arguments[1:] else 0
    if is_bundled or (checkout.runs_in(checkout.VENV) and not only_set_up and checkout.is_up_to_date()):
        from engine import cli

        return cli.main(arguments)

    from engine.install import installer

    status = installer.set_up(arguments[1:] if only_set_up else [], for_gui=not arguments)
    return status if status or only_set_up else installer.hand_over(arguments)


if __name__ == "__main__":
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit("kodachi: error: Python 3.10 or newer is needed, and this is " + sys.version.split()[0])
    # A script's own folder leads the path, where its modules would hide others of the same name.
    here = os.path.dirname(os.path.realpath(__file__))
    root = os.path.dirname(os.path.dirname(here))
    sys.path[:] = [root, *(path for path in sys.path if os.path.realpath(path) != here)]
    sys.exit(main(sys.argv[1:]))
