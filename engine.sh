#!/bin/sh
# Starts Kodachi; register this file in a GUI. `engine.sh setup [EXTRA...]` only prepares .venv.

self=$0
while [ -L "$self" ]; do
    target=$(readlink "$self")
    case $target in
        /*) self=$target ;;
        *) self=$(dirname -- "$self")/$target ;;
    esac
done
here=$(CDPATH='' cd -P -- "$(dirname -- "$self")" && pwd) || exit 1

# A running Python cannot replace itself, so another one has to finish an unfinished .venv.
if [ -x "$here/.venv/bin/python" ] && [ ! -e "$here/.venv/kodachi-unfinished-venv" ]; then
    exec "$here/.venv/bin/python" -X utf8 "$here/engine/install/launcher.py" "$@"
fi
for python in ${KODACHI_PYTHON:+"$KODACHI_PYTHON"} python3 python python3.14 python3.13 python3.12 python3.11 python3.10; do
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 10))' </dev/null >/dev/null 2>&1; then
        exec "$python" -X utf8 "$here/engine/install/launcher.py" "$@"
    fi
done
cause="Python 3.10 or newer is needed; get it from https://www.python.org/downloads/"
echo "kodachi: error: $cause" >&2
[ $# -gt 0 ] || echo "info string error: $cause"
exit 1
