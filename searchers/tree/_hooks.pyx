"""Calls the hooks of a Mix, in Python or Cython, and checks what they return."""

cimport cython
from libc.math cimport isnan

from cython_ext.intrinsics cimport atomic_store
from cython_ext.pieces cimport MAX_MOVES, move_t
from cython_ext.system cimport microseconds
from searchers.thread cimport poll, stopped
from searchers.tree._nodes cimport PRIOR_SCALE, edges_of
from searchers.tree._priors cimport store_priors
from searchers.tree._selection cimport is_open

import reprlib
from collections.abc import Mapping

from searchers.tree.hooks import HookError

cdef enum:
    # A call is taken to hang once it has lasted this many times as long as expected, and then some.
    PATIENCE = 3
    SPARE_MICROSECONDS = 30000


@cython.final
@cython.freelist(64)
cdef class EdgeView:
    """A move's statistics when the hook was called. Values are win rates for the side that plays it."""

    cdef readonly object move
    cdef readonly double value, mean, prior
    cdef readonly int visits, virtual_loss

    def __repr__(self):
        return f"Edge(move={self.move!r}, value={self.value:.3f}, visits={self.visits}, prior={self.prior:.3f})"


@cython.final
cdef class NodeView:
    """A position's statistics when the hook was called. `mean` is the win rate of the side to move."""

    cdef readonly list edges
    cdef readonly double mean, progress
    cdef readonly int visits, virtual_loss, ply

    def __repr__(self):
        return f"Node(ply={self.ply}, mean={self.mean:.3f}, visits={self.visits})"


cdef EdgeView view_of(const Edge* edge, move):
    cdef EdgeView view = EdgeView.__new__(EdgeView)
    view.move, view.value, view.mean, view.prior = move, edge.value, edge.mean, edge.prior / <double>PRIOR_SCALE
    view.visits, view.virtual_loss = edge.visits, edge.virtual_loss
    return view


cdef double as_number(Hooks hooks, Role role, result) except? -1:
    try:
        return result
    except (TypeError, ValueError, OverflowError):
        raise hooks.fault(role, f"returned {reprlib.repr(result)}, not a number") from None


# Each of these four calls a Python hook.

cdef bint score_in_python(
    Hooks hooks, Game game, const Node* node, float weight, int ply, float progress, double* scores
) noexcept with gil:
    cdef NodeView view = NodeView.__new__(NodeView)
    cdef int i
    view.visits, view.virtual_loss, view.mean = max(1, node.visits), node.virtual_loss, node.mean
    view.ply, view.progress = ply, progress
    try:
        edges = [view_of(&edges_of(node)[i], game.describe(edges_of(node)[i].move)) for i in range(node.count)]
        view.edges = edges[:]
        for i in range(node.count):
            scores[i] = 0
            if stopped(hooks.meter):
                return False
            if is_open(&edges_of(node)[i], weight):
                scores[i] = as_number(hooks, SELECTION_HOOK, hooks.call(SELECTION_HOOK, (view, edges[i]), 0))
        return True
    except BaseException as error:
        hooks.fail(error)
        return False


cdef void weigh_in_python(Hooks hooks, Game game, const move_t* moves, int count, float* weights) noexcept with gil:
    cdef int i
    try:
        result = hooks.call_on_game(PRIOR_HOOK, game, ([game.describe(moves[i]) for i in range(count)], game.thread))
        if isinstance(result, Mapping) or not hasattr(result, "__len__") or len(result) != count:
            raise hooks.fault(PRIOR_HOOK, f"returned {reprlib.repr(result)}, not a list of {count} weights")
        for i, weight in zip(range(count), result):
            weights[i] = as_number(hooks, PRIOR_HOOK, weight)
    except BaseException as error:
        hooks.fail(error)


cdef double value_in_python(Hooks hooks, Game game) noexcept with gil:
    try:
        return as_number(hooks, VALUE_HOOK, hooks.call_on_game(VALUE_HOOK, game, (game.thread,)))
    except BaseException as error:
        hooks.fail(error)
        return 0.5


cdef double back_up_in_python(Hooks hooks, const Edge* edge, float result, const Node* child) noexcept with gil:
    cdef int i, count = child.count if child else 0
    if hooks.failure is None:
        try:
            replies = [view_of(&edges_of(child)[i], None) for i in range(count) if edges_of(child)[i].visits]
            return as_number(hooks, BACKUP_HOOK, hooks.call(BACKUP_HOOK, (view_of(edge, None), result, replies), 0))
        except BaseException as error:
            hooks.fail(error)
    return edge.mean


cdef void refuse(Hooks hooks, Role role, double number, const char* wanted) noexcept with gil:
    hooks.fail(hooks.fault(role, f"returned {number:g}, not {wanted.decode()}"))


cdef inline float checked_win_rate(Hooks hooks, Role role, double number, float fallback) noexcept nogil:
    # A mean in single precision may stray that far.
    if -1e-5 <= number <= 1 + 1e-5:
        return max(0, min(number, 1))
    refuse(hooks, role, number, "a win rate from 0 to 1")
    return fallback


@cython.final
cdef class Hooks:
    def __cinit__(self, mix):
        self.functions, self.names = tuple(mix._hooks().values()), tuple(map(mix._describe_hook, mix._hooks()))
        selection, prior, leaf, backup = self.functions[:NETWORK_HOOK]
        self.has_selection, self.has_prior = selection is not None, prior is not None
        self.has_backup = backup is not None
        self.selection = selection if isinstance(selection, SelectionHook) else None
        self.prior = prior if isinstance(prior, PriorHook) else None
        self.leaf = leaf if isinstance(leaf, LeafHook) else None
        self.backup = backup if isinstance(backup, BackupHook) else None
        self.running = NO_HOOK

    def raise_if_failed(self):
        failure, self.failure = self.failure, None
        if failure is not None:
            raise failure

    def running_hook(self):
        """For another thread: the name of the hook that is being called and whether it seems to hang, or None."""
        cdef Role role = self.running
        return None if role == NO_HOOK else (self.names[role], microseconds() > self.due)

    cdef void attach(self, Game game) noexcept:
        self.meter, self.failure, game.hooks = game.meter, None, <void*>self

    cdef Edge* select(self, Game game, const Node* node, float weight, int ply, float progress) noexcept nogil:
        """As `select` in _selection.pxd."""
        cdef double[MAX_MOVES] scores
        cdef int i, best = -1
        if self.selection is not None:
            self.running = SELECTION_HOOK
            self.selection.score(node, ply, progress, scores)
            self.running = NO_HOOK
        elif not score_in_python(self, game, node, weight, ply, progress, scores):
            return NULL
        for i in range(node.count):
            if (best < 0 or not scores[i] <= scores[best]) and is_open(&edges_of(node)[i], weight):
                if isnan(scores[i]):
                    refuse(self, SELECTION_HOOK, scores[i], "a number")
                    return NULL
                best = i
        return &edges_of(node)[best] if best >= 0 else NULL

    cdef void set_priors(self, Game game, Node* node) noexcept nogil:
        cdef move_t[MAX_MOVES] moves
        cdef float[MAX_MOVES] weights
        cdef int i
        if not node.count or stopped(self.meter):
            return
        for i in range(node.count):
            moves[i], weights[i] = edges_of(node)[i].move, 0
        if self.prior is not None:
            self.running = PRIOR_HOOK
            self.prior.weigh(game, moves, node.count, weights)
            self.running = NO_HOOK
        else:
            weigh_in_python(self, game, moves, node.count, weights)
        for i in range(node.count):
            if not 0 <= weights[i] <= 1e30:
                refuse(self, PRIOR_HOOK, weights[i], "a weight from 0 to 1e30")
                return
        store_priors(node, weights)

    cdef float leaf_value(self, Game game) noexcept nogil:
        if stopped(self.meter):
            return 0.5
        if self.leaf is None:
            return checked_win_rate(self, VALUE_HOOK, value_in_python(self, game), 0.5)
        self.running = VALUE_HOOK
        cdef float win_rate = self.leaf.value(game)
        self.running = NO_HOOK
        return checked_win_rate(self, VALUE_HOOK, win_rate, 0.5)

    cdef float backed_up_value(self, const Edge* edge, float result, const Node* child) noexcept nogil:
        if self.backup is None:
            return checked_win_rate(self, BACKUP_HOOK, back_up_in_python(self, edge, result, child), edge.mean)
        self.running = BACKUP_HOOK
        cdef float win_rate = self.backup.value(edge, result, child)
        self.running = NO_HOOK
        return checked_win_rate(self, BACKUP_HOOK, win_rate, edge.mean)

    cdef object call(self, Role role, tuple arguments, double expected):
        self.running, self.due = role, microseconds() + <int64_t>(PATIENCE * expected) + SPARE_MICROSECONDS
        try:
            return self.functions[role](*arguments)
        except (Exception, SystemExit) as error:
            what = f"raised {type(error).__name__}: {error}".removesuffix(": ")
            # With its traceback, the Engine names the hook's own line.
            raise self.fault(role, what).with_traceback(error.__traceback__) from error
        finally:
            self.running, self.due = NO_HOOK, 0
            # A call may last as long as a great many nodes.
            poll(self.meter)

    cdef object call_on_game(self, Role role, Game game, tuple arguments):
        result = self.call(role, (game.view(), *arguments), 0)
        if not game.is_in_place():
            raise self.fault(role, "did not take back its moves")
        return result

    cdef object fault(self, Role role, str what):
        return HookError(f"{self.names[role]} {what}")

    cdef void fail(self, error) noexcept:
        if self.failure is None:
            self.failure = error
        atomic_store(&self.meter.budget.stop, 1)
