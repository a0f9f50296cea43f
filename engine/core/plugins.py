"""Loads the plug-ins at launch, so that none of them can keep the engine from starting."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from cython_ext import Evaluation
from engine.core.clock import now
from engine.core.jobs import JobThread, describe
from engine.core.options import RESERVED_NAMES
from engine.system.paths import beside_launcher
from engine.system.textfile import text_of
from searchers import Searcher
from searchers.registry import PlugIn, Registry, installed_plug_ins, plug_ins_in

_SET_UP_SECONDS = 10


def set_up_seconds(report: Callable[[str], object]) -> float:
    """For a searcher's `init` and `clear` in `prepare`, and for any one call of an evaluation. Imports get half."""
    text = os.environ.get("KODACHI_PLUGIN_SECONDS") or str(_SET_UP_SECONDS)
    if text.isdecimal() and len(text) < 6 and int(text) > 0:
        return int(text)
    report(f"KODACHI_PLUGIN_SECONDS is a whole number from 1 to 99999, not '{text}'")
    return _SET_UP_SECONDS


def load_plug_ins(report: Callable[[str], object], seconds: float, folder: Path | None = None) -> Registry:
    """Imports all plug-ins side by side, for at most `seconds`. One that fails is reported and skipped."""
    registry = Registry(RESERVED_NAMES)
    imports = [_Import(plug_in) for plug_in in _find_plug_ins(report, folder)]
    deadline = now() + seconds
    for pending in imports:
        if failure := pending.finish(registry, deadline):
            report(f"plug-in {pending.source} is skipped: {failure}")
    return registry


def plug_in_folder() -> Path:
    named = os.environ.get("KODACHI_PLUGINS")
    return beside_launcher(os.path.abspath(os.path.expanduser(named)) if named else "plugins")


def _find_plug_ins(report: Callable[[str], object], folder: Path | None) -> list[PlugIn]:
    named = None if folder else os.environ.get("KODACHI_PLUGINS")
    folder = folder or plug_in_folder()
    found: list[PlugIn] = []
    try:
        if named and not folder.is_dir():
            report(f"KODACHI_PLUGINS names no folder: {named}")
        found += plug_ins_in(folder, _read_source)
        found += installed_plug_ins()
    except Exception as error:
        report(f"the plug-ins cannot be listed: {describe(error)}")
    return found


def _read_source(path: Path) -> str | bytes:
    """A source that names its encoding (PEP 263) is for Python to decode. Any other is a text file like the rest."""
    raw = path.read_bytes()
    return raw if re.match(rb"(.*\n)?\s*#.*coding[:=]", raw) else text_of(path, raw)


class _Import:
    def __init__(self, plug_in: PlugIn) -> None:
        self.source = plug_in.source
        self._classes: list[type[Searcher] | type[Evaluation]] = []
        self._thread = JobThread(plug_in.source)
        self._job = self._thread.submit(partial(self._load, plug_in))

    def _load(self, plug_in: PlugIn) -> None:
        self._classes = plug_in.load()

    def finish(self, registry: Registry, deadline: float) -> str | None:
        """Registers the plug-in's classes, or says why not."""
        in_time = self._job.wait(max(0, deadline - now()))
        self._thread.abandon()
        if not in_time:
            return "its import did not end in time"
        try:
            for kind in self._classes:
                if issubclass(kind, Searcher):
                    registry.add(kind)
                else:
                    registry.add_evaluation(kind)
        except Exception as error:
            return str(error)
        return self._job.failure
