"""What a client may ask of one `go`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple

from cython_ext import Move
from searchers import Limits

CLOCKS = ("btime", "wtime", "binc", "winc", "byoyomi")
_TIMES = (*CLOCKS, "movetime", "optimum_ms")
_COUNTS = ("depth", "nodes", "movestogo", "multipv", "seed")
LARGEST_LIMIT = 10**15


class GoLimits(NamedTuple):
    """The first limit that is reached ends the search. None is no limit, and times are in milliseconds."""

    depth: int | None = None
    nodes: int | None = None
    movetime: float | None = None
    btime: float | None = None
    wtime: float | None = None
    binc: float | None = None
    winc: float | None = None
    byoyomi: float | None = None
    movestogo: int | None = None
    searchmoves: Sequence[Move | str] = ()
    """Those that are not legal are left out; with none left, all moves are searched."""
    ponder: bool = False
    infinite: bool = False
    optimum_ms: float | None = None
    """With `movetime`: what an average move should take."""
    multipv: int | None = None
    """In place of the option, as is `seed`."""
    seed: int | None = None

    @property
    def has_clock(self) -> bool:
        return any(getattr(self, name) is not None for name in CLOCKS)


def is_on_clock(limits: GoLimits) -> bool:
    """The times may come with `ponderhit`, unless the search has a limit of another kind."""
    return limits.has_clock or (limits.ponder and limits.movetime is None and limits.nodes is None)


def go_limits(limits: GoLimits | Limits | None, keywords: Mapping[str, Any]) -> GoLimits:
    """The keywords are the fields of either class, and come first. Raises TypeError or ValueError."""
    if isinstance(limits, Limits):
        fields = {name: value for name, value in limits._asdict().items() if value != Limits._field_defaults[name]}
    elif isinstance(limits, GoLimits) or limits is None:
        fields = (limits or GoLimits())._asdict()
    else:
        raise TypeError(f"limits are a Limits or a GoLimits, or keywords such as nodes=1000, not {limits!r}")
    fields = {"movetime" if name == "maximum_ms" else name: v for name, v in (*fields.items(), *keywords.items())}
    return GoLimits(**{name: _checked(name, value) for name, value in fields.items()})


def _checked(name: str, value: Any) -> Any:
    if name not in GoLimits._fields:
        raise TypeError(f"there is no limit {name!r}; choose from {', '.join(GoLimits._fields)}")
    if name == "searchmoves":
        return tuple(str(value).split() if isinstance(value, str | Move) else map(str, value or ()))
    if value is None or name not in (*_TIMES, *_COUNTS):
        return value
    if not isinstance(value, Real if name in _TIMES else Integral):
        raise TypeError(f"{name} is a {'' if name in _TIMES else 'whole '}number, not {value!r}")
    number = int(value) if name in _COUNTS and isinstance(value, Integral) else float(value)
    # A GUI sends a negative clock when a player has overstepped it.
    if not number >= (-LARGEST_LIMIT if name in CLOCKS else 0):
        raise ValueError(f"{name} cannot be {value}")
    return min(number, LARGEST_LIMIT)
