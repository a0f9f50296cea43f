"""One search, and each thread's view of it."""

cimport cython

from cython_ext.intrinsics cimport acquire_fence, release_fence
from cython_ext.position cimport Move

from operator import index

from cython_ext.evaluator import raise_fault, watch
from searchers.limits import MATE, Line

# Each search that is running inside another, with that other.
cdef dict outer_searches = {}


cdef int64_t limit_in_microseconds(milliseconds) except -1:
    return 0 if milliseconds is None else max(1, min(int(milliseconds * 1000), 1 << 62))


cdef list nested_in(_Search search):
    return [inner for inner, outer in list(outer_searches.items()) if outer is search]


cdef void keep_within(_Search inner, _Search outer) noexcept:
    """Cut the inner search's time to what the outer has left, and stop it if that is stopped."""
    cdef int64_t allowed = atomic_load(&outer.budget.maximum), own = inner.budget.maximum
    cdef int64_t left = max(1, allowed + outer.budget.clock_start - inner.budget.clock_start)
    if allowed:
        atomic_store(&inner.budget.maximum, min(left, own or left))
    if atomic_load(&outer.budget.stop):
        atomic_store(&inner.budget.stop, 1)


def _checked(line):
    if not isinstance(line, Line):
        raise TypeError(f"report takes Line objects, not {type(line).__name__}")
    pv = tuple(line.pv)
    if not pv or not all([isinstance(move, Move) for move in pv]):
        raise TypeError("a line's pv holds one or more Move objects")
    if line.bound not in ("exact", "lower", "upper"):
        raise ValueError("a line's bound is 'exact', 'lower' or 'upper'")
    return Line(pv, max(-MATE, min(round(line.score), MATE)), index(line.depth), index(line.seldepth), line.bound)


@cython.final
cdef class _Search:
    """What the threads of one `go` share. `searchers.search.new_search` makes it, and its clock starts at once."""

    def __cinit__(
        self, Position position not None, root_moves, limits, TranspositionTable table not None,
        Evaluation evaluation not None, workers=None, on_report=None,
    ):
        self.position = position.copy()
        self.root_moves = tuple(root_moves)
        if not self.root_moves:
            raise ValueError("a search needs at least one root move")
        self.limits = limits
        self.table = table
        self.table.used = True
        self.evaluation = evaluation
        self.workers = workers
        self.on_report = on_report
        self.reports = {}
        self.budget.node_limit = 0 if limits.nodes is None else max(1, min(limits.nodes, 1 << 62))
        self.set_clock(limits.optimum_ms, limits.maximum_ms)

    def thread(self, int thread_id):
        return SearchThread(self, thread_id)

    def set_clock(self, optimum_ms, maximum_ms, spent_ms=0):
        """Start the clock anew, as at `ponderhit`, with `spent_ms` already gone."""
        atomic_store(&self.budget.maximum, 0)
        atomic_store(&self.budget.clock_start, microseconds() - <int64_t>int(spent_ms * 1000))
        release_fence()
        atomic_store(&self.budget.optimum, limit_in_microseconds(optimum_ms))
        atomic_store(&self.budget.maximum, limit_in_microseconds(maximum_ms))
        self.limits = self.limits._replace(optimum_ms=optimum_ms, maximum_ms=maximum_ms)
        for inner in nested_in(self):
            keep_within(inner, self)

    def stop(self):
        atomic_store(&self.budget.stop, 1)
        for inner in nested_in(self):
            inner.stop()

    def _stop_if_late(self):
        cdef int64_t maximum = atomic_load(&self.budget.maximum)
        acquire_fence()
        if maximum and microseconds() - atomic_load(&self.budget.clock_start) >= maximum:
            atomic_store(&self.budget.stop, 1)

    @property
    def nodes(self):
        """Of all threads."""
        return atomic_load(&self.budget.nodes)

    def _ranked_reports(self):
        """Each thread's last report, the most trusted first."""
        main = self.reports.get(0)
        ranked = []
        for thread_id, lines in list(self.reports.items()):
            best = lines[0]
            # Only a deeper search that also scores better overrules the MainThread, whose lines the user has seen.
            overrules = main is not None and len(main) == 1 and best.score > main[0].score and (
                best.depth > main[0].depth or (best.mate or 0) > 0
            )
            if best.pv[0] in self.root_moves:
                ranked.append((overrules, thread_id == 0, best.depth, best.score, -thread_id, lines))
        return [entry[5] for entry in sorted(ranked, reverse=True)]

    def best_move(self):
        """The best reported so far, or else the first root move."""
        ranked = self._ranked_reports()
        return ranked[0][0].pv[0] if ranked else self.root_moves[0]

    def lines_for(self, move):
        """The last report that puts `move` first, or ()."""
        for lines in self._ranked_reports():
            if lines[0].pv[0] == move:
                return lines
        return ()


@cython.final
cdef class SearchThread:
    """One thread's part in a search. `root_pos`, `root_moves` and `evaluator` are its own; `table` is shared."""

    def __cinit__(self, _Search search not None, int thread_id):
        self.search = search
        self.thread_id = thread_id
        self.meter.budget = &search.budget
        self.root_pos = search.position.copy()
        self.root_moves = list(search.root_moves)
        self.table = search.table
        self.evaluator = search.evaluation.checked_evaluator()
        watch(self.evaluator, search._stop_if_late, search.stop)

    @property
    def limits(self):
        return self.search.limits

    @property
    def thread_count(self):
        return 1 if self.search.workers is None else 1 + len(self.search.workers)

    @property
    def is_main(self):
        return self.thread_id == 0

    @property
    def elapsed_ms(self):
        """On the clock that `limits` refers to."""
        return time_spent(&self.meter) / 1000.0

    def count_nodes(self, int64_t nodes=1):
        """Count moves made, toward the node limit and the `info` lines."""
        self.meter.nodes += nodes
        poll(&self.meter)

    def should_stop(self):
        """Is the time up, the node limit reached, or the search told to stop? The depth limit is the searcher's."""
        poll(&self.meter)
        return stopped(&self.meter)

    def report(self, *lines):
        """Give this thread's best lines so far, best first. The MainThread's reach the GUI."""
        if not lines:
            raise TypeError("report takes at least one Line")
        raise_fault(self.evaluator)
        lines = tuple([_checked(line) for line in lines])
        poll(&self.meter)
        self.search.reports[self.thread_id] = lines
        if self.thread_id == 0 and self.search.on_report is not None:
            self.search.on_report(lines)

    def info(self, text):
        """Show a line of text to the user, with the next progress report. A GUI gets it as `info string`."""
        if self.search.on_report is not None:
            self.search.on_report(str(text))

    def _run_nested(self, _Search inner not None, think):
        """Call `think` on another search, which spends this one's time and nodes."""
        cdef Budget* outer = self.meter.budget
        outer_searches[inner] = self.search
        try:
            poll(&self.meter)
            if outer.node_limit:
                left = max(1, outer.node_limit - atomic_load(&outer.nodes))
                inner.budget.node_limit = min(left, inner.budget.node_limit or left)
            keep_within(inner, self.search)
            return think(inner.thread(0))
        finally:
            del outer_searches[inner]
            self.count_nodes(inner.nodes)

    def start_workers(self):
        """Have every other thread run the searcher's `search`."""
        if self.search.workers is not None:
            self.search.workers.start(self.search)

    def stop_workers(self):
        """End the search, and wait until every other thread has returned."""
        self.search.stop()
        if self.search.workers is not None:
            self.search.workers.wait()

    def best_move(self):
        """The first move of the best line that any thread has reported."""
        return self.search.best_move()
