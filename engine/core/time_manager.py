"""Time management: how much of the clock one move may take. All times are in milliseconds."""

from __future__ import annotations

from typing import NamedTuple

from cython_ext import Color
from engine.core.limits import GoLimits

STOP_GRACE = 20
"""How long a searcher has to return once it has been told to stop."""

_LEAST_TIME = 1
_LEAST_SHARE = 0.05
# Kept back in sudden death, for some hundred moves at the least that a move can cost.
_RESERVE = 100
_MOST_FOR_AN_ONLY_MOVE = 250
_LEAST_GRACE = 5
_LEAST_MARGIN = 10
_LEAST_AFTER_WORST_DELAY = 100
# Below this much time the margin shrinks in proportion: whoever plays so fast has no network in between.
_SMALL_CLOCK = 500
# But the system may keep any process waiting for about this long.
_SYSTEM_STALL = 24
# The main time is shared out as if this many moves were always still to come. Byoyomi makes running out harmless.
_HORIZON = 35
_HORIZON_WITH_BYOYOMI = 25
# A move swings the winning chances three times as far with full hands as with empty ones, so it gets more time.
_USUAL_IN_HANDS, _MOST_IN_HANDS = 4, 10


class TimeBudget(NamedTuple):
    """`optimum` and `maximum` are as in `Limits`. At `deadline` the engine answers without the searcher.

    Until `minimum` has passed, the searcher is not told of `optimum`.
    """

    optimum: float | None
    maximum: float
    deadline: float
    minimum: float = 0

    @property
    def is_nearly_out(self) -> bool:
        """Waking the MainThread would take longer than this."""
        return self.maximum < 4 * _LEAST_SHARE


class TimeOptions(NamedTuple):
    NetworkDelay: int
    NetworkDelay2: int = 0
    MinimumThinkingTime: int = 0
    SlowMover: int = 100


def time_budget(
    limits: GoLimits, side: Color, options: TimeOptions, *, only_move: bool = False, in_hands: int = _USUAL_IN_HANDS
) -> TimeBudget | None:
    """None when the search has no time limit. `in_hands` counts the pieces in both hands."""
    budgets = []
    if limits.has_clock:
        budget = _from_clock(limits, side, options, in_hands)
        budgets.append(_for_an_only_move(budget) if only_move else budget)
    if limits.movetime is not None:
        movetime = max(_LEAST_TIME, limits.movetime)
        budgets.append(TimeBudget(limits.optimum_ms, movetime, movetime + STOP_GRACE))
    if not budgets:
        return None
    deadline = min(budget.deadline for budget in budgets)
    return min(budgets, key=lambda budget: budget.maximum)._replace(deadline=deadline)


def _for_an_only_move(budget: TimeBudget) -> TimeBudget:
    """There is nothing to choose, but a GUI that analyses on a byoyomi still wants a true score."""
    brief = min((budget.optimum or budget.maximum) / 4, _MOST_FOR_AN_ONLY_MOVE)
    return TimeBudget(None, brief, budget.deadline)


def _from_clock(limits: GoLimits, side: Color, options: TimeOptions, in_hands: int) -> TimeBudget:
    network_delay, pace = options.NetworkDelay, options.SlowMover / 100
    main_time = (limits.btime if side == Color.BLACK else limits.wtime) or 0
    increment = (limits.binc if side == Color.BLACK else limits.winc) or 0
    byoyomi = limits.byoyomi or 0

    available = main_time + increment + byoyomi
    margin = _margin(available, network_delay)
    ceiling = max(_LEAST_TIME, available - margin)
    if options.NetworkDelay2:
        ceiling = min(ceiling, max(_LEAST_AFTER_WORST_DELAY, main_time + byoyomi - options.NetworkDelay2))
    # A delay that is longer than the clock must not put the deadline past it.
    last_moment = max(_LEAST_TIME + _LEAST_GRACE, available - _LEAST_GRACE)
    if byoyomi > 0 and not increment and main_time <= byoyomi / 2:
        # Unused byoyomi is lost, so there is nothing to save for.
        return TimeBudget(None, ceiling, min(ceiling + max(_LEAST_GRACE, margin / 2), last_moment))

    horizon = _HORIZON_WITH_BYOYOMI if byoyomi else _HORIZON
    horizon = min(horizon, limits.movestogo or horizon)
    income = max(0, increment + byoyomi - _margin(increment + byoyomi, network_delay))
    savings = max(0, main_time - network_delay - (0 if income else _RESERVE))
    share = savings / horizon
    if not income:
        # In sudden death every move costs a little however fast we are, so the last seconds are spent ever slower.
        share *= savings / (savings + 1000 + 10 * network_delay)

    # An increment can be saved for later, and a byoyomi cannot.
    weight = (1 + min(in_hands, _MOST_IN_HANDS) / _USUAL_IN_HANDS) / 2
    average = income + weight * share if byoyomi else weight * (income + share)

    minimum = min(options.MinimumThinkingTime - network_delay, ceiling)
    maximum = min(3 * max(1, pace) * average, income + max(share, savings / 3), ceiling)
    maximum = max(_LEAST_SHARE, minimum, maximum)
    grace = max(_LEAST_GRACE, min(margin / 2, maximum / 4))
    optimum = max(_LEAST_SHARE, min(pace * average, maximum))
    return TimeBudget(optimum, maximum, maximum + grace, max(0, minimum))


def _margin(available: float, network_delay: int) -> float:
    """What is left on the clock for the answer to reach the GUI."""
    for_a_stall = min(network_delay, _SYSTEM_STALL, available * 2 / 3)
    return max(_LEAST_MARGIN, for_a_stall, network_delay * min(1, available / _SMALL_CLOCK))
