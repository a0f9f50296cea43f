"""Growing one tree from Python, for any game, and looking at it."""

from __future__ import annotations

import contextlib
import heapq
import math
import time
import warnings
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, NamedTuple, Protocol

from cython_ext import Evaluation, Position, TranspositionTable, load_network
from searchers.limits import Limits
from searchers.search import new_search
from searchers.thread import SearchThread
from searchers.tree._game import Game, PythonGame
from searchers.tree._hooks import Hooks
from searchers.tree._nodes import Tree
from searchers.tree._walker import Walker
from searchers.tree.mix import Mix
from searchers.tree.pgame import PGame
from searchers.tree.presets import PRESETS
from searchers.tree.reading import EdgeStats, children, preference, root_stats
from searchers.tree.root_choice import add_noise, ranked, with_drawn_first
from searchers.tree.searcher import TreeSearcher, new_walker
from searchers.tree.shogi_game import Shogi

# Python sees Ctrl-C only between walks.
_WALK_MS = 100


class TwoPlayerGame(Protocol):
    """The sides move in turn, so a pass is a move. It may also have `value()`, the mover's win rate."""

    def moves(self) -> Iterable[Any]:
        """In the same order each time. A side without one has lost."""

    def play(self, move: Any, /) -> object: ...

    def undo(self) -> object: ...

    def outcome(self) -> float | None:
        """For the side to move: 1, 0.5 or 0; None while the game goes on."""

    def key(self) -> Hashable:
        """Equal for equal positions. One that comes round again on a path is a draw."""


class Branch(NamedTuple):
    """`value` is the win rate of the side that plays `move`; at the root, of the side to move."""

    move: Any
    visits: int
    value: float
    proven: bool
    children: tuple[Branch, ...]
    """The moves tried, best first. At the root, a move that `move_temperature` has drawn comes before them."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Flat, because `copy` and `pickle` would recurse too deep for a long line."""
        rows, waiting = [], [self]
        while waiting:
            branch = waiting.pop()
            rows.append((*branch[:-1], len(branch.children)))
            waiting += branch.children
        return _unflatten, (rows,)


def _unflatten(rows: list[tuple[Any, int, float, bool, int]]) -> Branch:
    built: list[Branch] = []
    for move, visits, value, proven, count in reversed(rows):
        first = len(built) - count
        built[first:] = [Branch(move, visits, value, proven, tuple(built[first:]))]
    return built[0]


class Growth(NamedTuple):
    root: Branch
    simulations: int
    nodes: int
    depth: int
    levels_climbed: int

    @property
    def move(self) -> Any:
        """The one to play."""
        return self.root.children[0].move


def grow(
    game: Position | PGame | TwoPlayerGame,
    mix: Mix | str = "uct",
    *,
    simulations: int | None = None,
    milliseconds: float | None = None,
    seed: int = 0,
    evaluation: Evaluation | None = None,
    megabytes: int = 64,
    branches: int = 2000,
) -> Growth:
    """Search until a limit is reached or the root is proven. What a Python game raises is raised.

    The result keeps the main line, and then the most visited branches up to `branches`. `evaluation` is for shogi.
    """
    mix = checked_mix(mix, simulations, milliseconds)
    warn_without_value(game, mix)
    table = new_table(megabytes)
    return _grow(as_game(game, table, evaluation), Hooks(mix), table, mix, simulations, milliseconds, seed, branches)


def grow_on(
    searcher: TreeSearcher,
    main: SearchThread,
    simulations: int | None,
    milliseconds: float | None,
    seed: int,
    branches: int,
) -> tuple[Mix, Growth]:
    """`grow` in place of a TreeSearcher's `think`: with its mix, on that thread's position, table and evaluation."""
    game, hooks = searcher._game_for(main)
    game.attach(main)
    return searcher._mix, _grow(game, hooks, main.table, searcher._mix, simulations, milliseconds, seed, branches)


def _grow(
    adapter: Game,
    hooks: Hooks,
    table: TranspositionTable,
    mix: Mix,
    simulations: int | None,
    milliseconds: float | None,
    seed: int,
    branches: int,
) -> Growth:
    tree = Tree(table)
    walker = new_walker(tree, adapter, mix, seed, hooks)
    with raising_faults(adapter, hooks):
        choice = search(tree, walker, mix, simulations, milliseconds, seed)
        root = _snapshot(tree, walker, mix._chooses_by_value, branches, choice)
    return Growth(root, walker.simulations, walker.nodes_made + 1, max(1, walker.deepest), walker.levels_climbed)


def checked_mix(mix: Mix | str, simulations: int | None, milliseconds: float | None) -> Mix:
    if isinstance(mix, str) and mix not in PRESETS:
        raise ValueError(f"the tree searchers are {', '.join(PRESETS)}, not {mix!r}")
    if (simulations is None and milliseconds is None) or (simulations is not None and simulations < 1):
        raise ValueError("give a limit: at least one simulation, or milliseconds")
    return PRESETS[mix] if isinstance(mix, str) else mix


def warn_without_value(game: Any, mix: Mix) -> None:
    calls_value = isinstance(mix.leaf, str) and mix.leaf != "playout" and mix.network is None
    if calls_value and not isinstance(game, Position | PGame) and not hasattr(game, "value"):
        cause = f"leaf {mix.leaf} calls value(), which {type(game).__name__} lacks"
        warnings.warn(f"{cause}, so every unfinished position counts as 0.5", stacklevel=3)


def new_table(megabytes: int) -> TranspositionTable:
    return TranspositionTable(megabytes, TreeSearcher._hash_parts)


def as_game(
    game: Any, table: TranspositionTable, evaluation: Evaluation | None, numbers: dict[Any, int] | None = None
) -> Game:
    if isinstance(game, PGame):
        return game.copy()
    if not isinstance(game, Position):
        return PythonGame(game, numbers)
    if not game.legal_moves():
        raise ValueError("the position has no legal move")
    shogi = Shogi()
    shogi.attach(new_search(game, Limits(), table, evaluation or load_network()).thread(0))
    return shogi


@contextlib.contextmanager
def raising_faults(adapter: Game, hooks: Hooks) -> Iterator[None]:
    """A game or a hook that fails only stops the search. Its fault is the cause of any other."""
    try:
        yield
    finally:
        adapter.raise_if_failed()
        hooks.raise_if_failed()


def search(tree: Tree, walker: Walker, mix: Mix, simulations: int | None, milliseconds: float | None, seed: int) -> int:
    """Returns the index of the root move to play."""
    walker.set_root()
    add_noise(walker, mix, seed)
    deadline = time.perf_counter() + (math.inf if milliseconds is None else milliseconds / 1000)
    if milliseconds is not None:
        walker.expect(milliseconds)
    try:
        while walker.walk(simulations, min(_WALK_MS, 1000 * (deadline - time.perf_counter()))):
            if walker.simulations == simulations or time.perf_counter() >= deadline:
                break
    finally:
        walker.finish()
    stats = root_stats(tree)
    if not stats:
        raise ValueError("the game has no move")
    best = with_drawn_first(ranked(stats, mix._chooses_by_value), stats, mix, seed)
    return best[0] if best else 0


_Path = tuple[int, ...]


def _snapshot(tree: Tree, walker: Walker, by_value: bool, branches: int, choice: int) -> Branch:
    kept: dict[_Path, list[tuple[int, _Path, Any, EdgeStats]]] = {}
    waiting: list[tuple[bool, int, int, int, _Path, Any, EdgeStats]] = []

    def open_node(path: _Path, is_main: bool) -> list[EdgeStats]:
        kept[path] = []
        # No line is longer than a walk was, but a cycle of shared nodes would make it seem so.
        found = children(walker, path) if len(path) <= walker.deepest else []
        found.sort(key=lambda child: (bool(path) or child[0] != choice, -preference(child[2], by_value)))
        for place, (index, move, stats) in enumerate(found):
            is_aside = place > 0 or not is_main
            heapq.heappush(waiting, (is_aside, -stats.visits, len(path), place, (*path, index), move, stats))
        return [stats for _, _, stats in found]

    def build(path: _Path, move: Any, stats: EdgeStats) -> Branch:
        below = tuple(build(*child[1:]) for child in sorted(kept[path], key=lambda child: child[0]))
        return Branch(move, stats.visits, stats.value, stats.proof is not None, below)

    top = open_node((), True)
    if not top:
        raise ValueError("the game has no move")
    while waiting and (len(kept) <= branches or not waiting[0][0]):
        is_aside, _, _, place, path, move, stats = heapq.heappop(waiting)
        kept[path[:-1]].append((place, path, move, stats))
        open_node(path, not is_aside)
    is_proven = (top[0].proof or 0) > 0 or all(stats.proof is not None for stats in root_stats(tree))
    root = EdgeStats(sum(stats.visits for stats in top), top[0].value, top[0].proof if is_proven else None)
    return build((), None, root)
