"""Which searchers there are: the built-in ones, and plug-ins, which may bring evaluations too."""

from __future__ import annotations

import contextlib
import importlib.util
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from cython_ext import Evaluation
from searchers.alphabeta import AlphaBeta
from searchers.contract import Searcher
from searchers.minimax import Minimax
from searchers.options import Option, _is_word
from searchers.policy import Policy, WithPolicy
from searchers.random_mover import RandomMover
from searchers.tds.alphabeta import TdsAlphaBeta
from searchers.tds.uct.searcher import TdsDepthFirstUct, TdsHybrid, TdsUct
from searchers.tree.presets import TREE_SEARCHERS
from searchers.tree.searcher import TreeSearcher

BUILT_IN: tuple[type[Searcher], ...] = (
    AlphaBeta,
    Minimax,
    RandomMover,
    *TREE_SEARCHERS,
    TdsUct,
    TdsDepthFirstUct,
    TdsHybrid,
    TdsAlphaBeta,
)
_BUILT_IN_EVALUATIONS = ("shipped", "handcrafted")
_ENTRY_POINT_GROUP = "kodachi.searchers"


class Registry:
    """Searcher classes by name. `reserved` are option names that no searcher may declare."""

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self.classes: dict[str, type[Searcher]] = {}
        self.options: dict[str, Option] = {}
        self.evaluations: dict[str, type[Evaluation]] = {}
        """The plug-ins', by name in lower case."""
        self._reserved = {name.lower() for name in reserved}
        for searcher in BUILT_IN:
            self.add(searcher)

    def add(self, searcher: type[Searcher]) -> None:
        """Raises ValueError, and adds nothing, when a GUI could not tell the searcher or its options from others."""
        if not _is_word(name := getattr(searcher, "name", None)):
            raise ValueError(f"a searcher's name is one ASCII word, not {name!r}")
        if searcher.name.lower() in map(str.lower, self.classes):
            raise ValueError(f"the searcher name {searcher.name} is taken")
        options = dict(self.options)
        for option in searcher.options:
            if not isinstance(option, Option):
                raise ValueError(f"{option!r} is no Check, Spin, Combo, String or Filename")
            # Searchers that declare an option alike share it.
            key = option.name.lower()
            if key in self._reserved or options.setdefault(key, option) != option:
                raise ValueError(f"the option name {option.name} is taken")
        self.options = options
        self.classes[searcher.name] = searcher

    def add_evaluation(self, evaluation: type[Evaluation]) -> None:
        if not _is_word(name := evaluation.name):
            raise ValueError(f"an evaluation's name is one ASCII word, not {name!r}")
        if name.lower() in (*_BUILT_IN_EVALUATIONS, *self.evaluations):
            raise ValueError(f"the evaluation name {name} is taken")
        if evaluation.evaluate is Evaluation.evaluate and evaluation.evaluator is Evaluation.evaluator:
            raise ValueError(f"evaluation {name} has no method evaluate")
        self.evaluations[name.lower()] = evaluation

    def remove_plug_in(self, name: str) -> None:
        if name in self.classes and self.classes[name] not in BUILT_IN:
            del self.classes[name]
            self.options = {option.name.lower(): option for kind in self.classes.values() for option in kind.options}


def create(searcher: type[Searcher], settings: Mapping[str, Any]) -> Searcher:
    """An instance that has been through `init`. Options that `settings` does not name keep their defaults."""
    instance = searcher()
    instance.settings = {option.name: settings.get(option.name, option.default) for option in searcher.options}
    instance.init()
    return instance


def is_built_in(searcher: type[Searcher]) -> bool:
    """Is it one of ours, or a subclass that runs our search, such as a new mix of the tree?"""
    return issubclass(searcher, (*BUILT_IN, TreeSearcher))


def needs_time(searcher: Searcher | None) -> bool:
    """Is it one of ours that has no move until it has searched?"""
    return type(searcher) in BUILT_IN and not isinstance(searcher, RandomMover)


def check_settings(searcher: type[Searcher], settings: Mapping[str, Any]) -> None:
    """Raises ValueError for values of its options that do not go together."""
    searcher._check(settings)


def hash_parts(searcher: type[Searcher]) -> int:
    """The table takes one of this many parts of `USI_Hash`."""
    return searcher._hash_parts


def scores_by_evaluation(searcher: Searcher | None) -> bool:
    """Until a searcher is set up, the Engine's own search stands in for it."""
    return searcher is None or searcher._scores_by_evaluation


def running_hook(searcher: Searcher | None) -> tuple[str, bool] | None:
    """The name of the user's hook that it is in, and whether that seems to hang."""
    return searcher._running_hook() if searcher else None


def give_policy(searcher: Searcher, policy: Policy | Callable[..., Any] | None) -> None:
    """Before `clear`: what `PolicyFile` names, or None for the shipped policy."""
    if isinstance(searcher, WithPolicy) and isinstance(policy, Policy):
        searcher._move_policy = policy
    elif isinstance(searcher, WithPolicy) and callable(policy):
        searcher._model = policy


def runs_model(searcher: Searcher) -> bool:
    return isinstance(searcher, WithPolicy) and searcher._runs_model


class PlugIn(NamedTuple):
    """A plug-in that has been found. Its code first runs in `load`."""

    source: str
    fetch: Callable[[], object]

    def load(self) -> list[type[Searcher] | type[Evaluation]]:
        """The class that an entry point names, or every named searcher and evaluation that a module defines."""
        found = self.fetch()
        if isinstance(found, ModuleType):
            candidates = [item for item in vars(found).values() if _is_defined_in(found, item)]
        else:
            candidates = [found]
        classes = [
            item
            for item in candidates
            if isinstance(item, type) and issubclass(item, Searcher | Evaluation) and "name" in vars(item)
        ]
        if not classes:
            raise ValueError("it defines no Searcher or Evaluation subclass with a name")
        return list(dict.fromkeys(classes))


def plug_ins_in(folder: Path, read_source: Callable[[Path], str | bytes] = Path.read_bytes) -> Iterator[PlugIn]:
    for path in sorted(folder.glob("*.py")):
        if not path.name.startswith(("_", ".")):
            yield PlugIn(path.name, partial(_import_file, path, read_source))


def installed_plug_ins() -> Iterator[PlugIn]:
    if _any_entry_points():
        from importlib.metadata import entry_points

        for entry in sorted(entry_points(group=_ENTRY_POINT_GROUP), key=lambda entry: entry.name):
            yield PlugIn(entry.value, entry.load)


def _any_entry_points() -> bool:
    """A quick look first, because importing importlib.metadata alone takes a tenth of the time to `usiok`."""
    for folder in sys.path:
        for path in Path(folder or os.curdir).glob("*-info/entry_points.txt"):
            with contextlib.suppress(OSError):
                if _ENTRY_POINT_GROUP.encode() in path.read_bytes():
                    return True
    return False


def _is_defined_in(module: ModuleType, item: object) -> bool:
    return isinstance(item, type) and f"{item.__module__}.".startswith(f"{module.__name__}.")


def _import_file(path: Path, read_source: Callable[[Path], str | bytes]) -> ModuleType:
    # Under a name of its own, a plug-in called random.py hides nothing.
    spec = importlib.util.spec_from_file_location(f"kodachi_plugin_{path.stem}", path)
    assert spec
    # Last on the path, its folder lets it import the helper modules beside it.
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    exec(compile(read_source(path), path, "exec", dont_inherit=True), vars(module))
    return module
