"""The root: iterative deepening, aspiration windows, and when to stop."""

cimport cython
from libc.stdlib cimport abs
from libc.string cimport memmove

cimport searchers.alphabeta._tuning as tuning
from cython_ext.board cimport Board, copy_board, in_check, is_capture, make, piece_after, release, unmake
from cython_ext.exchange cimport capture_value, see_ge
from cython_ext.intrinsics cimport atomic_load
from cython_ext.movegen cimport is_legal
from cython_ext.pieces cimport NO_MOVE, target_of
from cython_ext.position cimport Move, wrap_move
from cython_ext.score cimport INFINITE, MATE, MATE_BOUND, MAX_EVAL, NO_SCORE, is_decisive
from cython_ext.system cimport map_pages, unmap_pages
from cython_ext.table cimport EXACT, LOWER, UPPER
from searchers.alphabeta._history cimport HistoryRows, history_rows, quiet_history
from searchers.alphabeta._logarithms cimport times_log
from searchers.alphabeta._search cimport search
from searchers.alphabeta._tt_sharing cimport TTOutbox
from searchers.alphabeta._worker cimport (
    MAX_DEPTH, MAX_PLY, TTData, evaluate, play, probe_tt, reported_score, shrunk, update_pv,
)
from searchers.policy cimport find_policy_gaps
from searchers.thread cimport poll, stopped, time_spent

from cython_ext.nnue.layered_network import LayeredNetwork
from searchers.limits import Line
from searchers.policy import shipped_policy

_BOUNDS = {EXACT: "exact", LOWER: "lower", UPPER: "upper"}


cdef void move_up(Root* root, int index, int place) noexcept nogil:
    """Move a root move up the list, and keep the order of the others."""
    cdef RootMove move = root.moves[index]
    memmove(&root.moves[place + 1], &root.moves[place], (index - place) * sizeof(RootMove))
    root.moves[place] = move


cdef void sort_in(Root* root, int index) noexcept nogil:
    cdef int place = index
    while place and root.moves[place - 1].score < root.moves[index].score:
        place -= 1
    move_up(root, index, place)


cdef int root_order_score(Worker* worker, move_t move, move_t tt_move, int policy_gap) noexcept nogil:
    """Root move ordering, before any move has a score."""
    cdef Board* board = &worker.board
    cdef HistoryRows rows = history_rows(&worker.history, board)
    if move == tt_move:
        return 10000000
    if is_capture(board, move):
        return 100 * capture_value(board.piece_on[target_of(move)]) if see_ge(board, move, 0) else -10000
    return quiet_history(&rows, piece_after(board, move), move) - tuning.SCORE_PER_LOGIT * policy_gap


cdef int root_reduction(Worker* worker, const RootMove* move, int depth, int move_count) noexcept nogil:
    """The root's moves come in the order of earlier iterations, which the odds against a move know nothing of."""
    if not worker.selective or move_count <= 2 or depth <= 2 or is_capture(&worker.board, move.pv.moves[0]):
        return 0
    cdef int reduction = times_log(times_log(tuning.LMR_ROOT_PER_LOG_PRODUCT, depth), move_count)
    reduction += tuning.LMR_ROOT_PER_POLICY_GAP * move.policy_gap
    return min(depth - 2, (reduction - tuning.LMR_LESS_AT_ROOT) // tuning.PLY)


cdef int search_root_move(
    Worker* worker, RootMove* move, int alpha, int beta, int depth, int move_count
) noexcept nogil:
    cdef int score = alpha + 1, reduction = root_reduction(worker, move, depth, move_count)
    worker.frames[0].move_count = move_count
    play(worker, move.pv.moves[0])
    if reduction > 0:
        score = -search(worker, -alpha - 1, -alpha, depth - 1 - reduction, 1, True)
    if score > alpha and move_count > 1:
        score = -search(worker, -alpha - 1, -alpha, depth - 1, 1, True)
    if score > alpha:
        score = -search(worker, -beta, -alpha, depth - 1, 1, False)
    unmake(&worker.board)
    return score


cdef int search_root(
    Worker* worker, Root* root, int first, int alpha, int beta, int depth, int fail_highs
) noexcept nogil:
    """Bring the best of the root moves from `first` on to that place. A stopped search keeps what it has proved."""
    cdef int index, score = 0, best = -INFINITE, earlier_score = root.moves[first].score
    cdef int64_t nodes
    cdef RootMove* move
    for index in range(first, root.count):
        move, nodes = &root.moves[index], worker.meter.nodes
        if not stopped(worker.meter):
            score = search_root_move(worker, move, alpha, beta, depth - fail_highs, index - first + 1)
        if stopped(worker.meter):
            if -INFINITE < best < -MAX_EVAL and not -INFINITE < earlier_score < -MAX_EVAL:
                # Every move so far loses, which proves nothing of the position. This one may yet hold.
                move.score, move.bound, move.pv.length = earlier_score, UPPER, 1
                move.depth = move.seldepth = 0 if earlier_score == -INFINITE else max(1, depth - 1)
                move_up(root, index, first)
            break
        move.nodes += worker.meter.nodes - nodes
        best = max(best, score)
        if score > alpha:
            alpha = score
            move.score, move.depth, move.seldepth = score, depth, max(depth, worker.seldepth)
            move.bound = LOWER if score >= beta else EXACT
            update_pv(&move.pv, move.pv.moves[0], &worker.frames[1].pv)
            move_up(root, index, first)
            if score >= beta:
                break
    return best


cdef void aspiration_search(Worker* worker, Root* root, int first, int depth) noexcept nogil:
    """Aspiration windows: a narrow window round the last score prunes more. Widen it while the score falls outside."""
    cdef int score = root.moves[first].score, alpha = -INFINITE, beta = INFINITE
    cdef int width = tuning.ASPIRATION_WINDOW + abs(score) // 16
    if depth >= tuning.ASPIRATION_DEPTH and root.moves[first].depth and not is_decisive(score):
        alpha, beta = max(score - width, -INFINITE), min(score + width, INFINITE)
    # A move that fails high at full depth is good enough to play. So the next pass is a little less deep.
    cdef int fail_highs = 0
    while True:
        score = search_root(worker, root, first, alpha, beta, depth, fail_highs)
        if score >= beta and worker.selective and not is_decisive(score):
            fail_highs = min(fail_highs + 1, 3, depth - 2)
        else:
            fail_highs = 0
        if stopped(worker.meter) or alpha < score < beta:
            return
        width += width // 2
        if score <= alpha:
            # The score will hardly rise above the old alpha again, and a window that reaches higher costs nodes.
            beta = beta if is_decisive(score) or beta == INFINITE else alpha + 1
            alpha = -INFINITE if is_decisive(score) else max(score - width, -INFINITE)
        else:
            beta = INFINITE if is_decisive(score) else min(score + width, INFINITE)


cdef bint should_stop_iterating(Worker* worker, Root* root, int depth, int earlier_score) noexcept nogil:
    """Time management, between iterations."""
    cdef RootMove* best = &root.moves[0]
    cdef int64_t optimum = atomic_load(&worker.meter.budget.optimum)
    if not atomic_load(&worker.meter.budget.maximum):
        return False
    if abs(best.score) >= MATE_BOUND and depth >= 2 * (MATE - abs(best.score)) + 6:
        return True
    if not optimum:
        return False
    # A best move that took nearly all the nodes has no rival; a falling score needs a second look.
    cdef double share = best.nodes / <double>max(1, worker.meter.nodes)
    cdef double falling_eval = max(0, min(earlier_score - best.score, 200)) / 400.0
    return time_spent(worker.meter) >= optimum * (2.22 - 2 * share + falling_eval)


cdef bint skips_depth(const Worker* worker, int depth) noexcept nogil:
    """Ranks hear of each other's entries late, and would search alike. So every other one runs ahead."""
    return worker.outbox != NULL and worker.outbox.rank % 2 and depth > 2 and depth % 2


cdef void add_ponder_move(Worker* worker, Variation* pv) noexcept nogil:
    """A line cut short at beta still needs a reply to ponder on, and the TT may have one."""
    cdef TTData tt
    if pv.length > 1:
        return
    make(&worker.board, pv.moves[0])
    probe_tt(worker, &tt, 1)
    if is_legal(&worker.board, tt.move):
        pv.moves[1], pv.length = tt.move, 2
    unmake(&worker.board)


cdef line_of(Worker* worker, RootMove* move):
    add_ponder_move(worker, &move.pv)
    pv = tuple([wrap_move(code) for code in move.pv.moves[:move.pv.length]])
    return Line(pv, reported_score(worker, move.score), move.depth, move.seldepth, _BOUNDS[move.bound])


cdef list lines_after(Worker* worker, Root* root, int finished, int wanted, list earlier):
    """The lines that an iteration has finished. If it was stopped, those of the one before make up the number."""
    cdef RootMove* best = &root.moves[0]
    cdef int index
    lines = [line_of(worker, &root.moves[index]) for index in range(finished)]
    if not finished and best.depth:
        # An unfinished line is news only if it changes the move, or proves a mate.
        line = line_of(worker, best)
        if not earlier or best.score >= MATE_BOUND or line.pv[0] != earlier[0].pv[0] or best.bound == EXACT:
            lines = [line]
    moves = {line.pv[0] for line in lines}
    lines += [line for line in earlier if line.pv[0] not in moves][:wanted - len(lines)]
    # The deeper search has shown that no later line is better than those before it.
    for index in range(1, len(lines)):
        if lines[index].score > lines[index - 1].score:
            lines[index] = lines[index]._replace(score=lines[index - 1].score)
    return lines


@cython.final
cdef class Deepener:
    """One thread's alpha-beta search, which keeps its histories from run to run. `policy` defaults to the shipped."""

    def __cinit__(self, bint selective=True, Policy policy=None):
        self.policy = shipped_policy() if policy is None else policy
        self.worker = <Worker*>map_pages(sizeof(Worker))
        if not self.worker:
            raise MemoryError("no memory for a search thread")
        self.worker.selective, self.worker.policy = selective, self.policy.weights
        self.worker.eval_share = tuning.WHOLE_SHARE

    def __dealloc__(self):
        if self.worker:
            release(&self.worker.board)
        unmap_pages(self.worker, sizeof(Worker))

    cdef int attach(self, SearchThread thread, move_t* moves, int plies) except -1:
        cdef int count = 0
        cdef Move move
        if not copy_board(&self.worker.board, &thread.root_pos.board, plies):
            raise MemoryError
        for move in dict.fromkeys(thread.root_moves):
            if move is None or not is_legal(&self.worker.board, move.code):
                raise ValueError(f"the root move {move} is not legal")
            moves[count] = move.code
            count += 1
        if not count:
            raise ValueError("there is no root move")
        self.worker.table = thread.table.table
        self.worker.evaluator = <void*>thread.evaluator
        self.worker.meter = &thread.meter
        return count

    cdef void begin(self, const move_t* moves, int count) noexcept nogil:
        cdef Worker* worker = self.worker
        cdef RootMove* move
        cdef TTData tt
        cdef int index
        probe_tt(worker, &tt, 0)
        worker.frames[0].static_eval = NO_SCORE if in_check(&worker.board) else evaluate(worker)
        worker.frames[1].killer = NO_MOVE
        self.root.count = count
        cdef int[MAX_MOVES] gaps
        find_policy_gaps(worker.policy, &worker.board, moves, count, gaps)
        # Sort small keys, and not the root moves themselves, which carry whole lines.
        cdef int64_t[MAX_MOVES] order
        cdef int64_t key
        cdef int place
        for index in range(count):
            key = root_order_score(worker, moves[index], tt.move, gaps[index])
            key, place = (key * 65536 + moves[index]) * 1024 + index, index
            while place and order[place - 1] < key:
                order[place] = order[place - 1]
                place -= 1
            order[place] = key
        for place in range(count):
            move, index = &self.root.moves[place], order[place] & 1023
            move.score, move.depth, move.nodes, move.policy_gap = -INFINITE, 0, 0, gaps[index]
            move.pv.moves[0], move.pv.length = moves[index], 1

    cdef int deepen(self, int depth, int lines) noexcept nogil:
        cdef int first
        self.worker.root_depth, self.worker.seldepth = depth, 0
        for first in range(lines):
            aspiration_search(self.worker, &self.root, first, depth)
            if stopped(self.worker.meter):
                return first
            sort_in(&self.root, first)
        return lines

    cdef int set_scale(self, SearchThread thread) except -1:
        cdef bint shrinks = self.worker.selective and isinstance(thread.search.evaluation, LayeredNetwork)
        self.worker.eval_share = tuning.NN_BIN_SHARE if shrinks else tuning.WHOLE_SHARE
        self.worker.reported_draw_score = max(-MAX_EVAL, min(thread.limits.draw_score, MAX_EVAL))
        self.worker.draw_score = shrunk(self.worker, self.worker.reported_draw_score)
        return 0

    def run(self, SearchThread thread not None, TTOutbox outbox=None):
        """Search ever deeper, and report, until a limit is reached."""
        cdef move_t[MAX_MOVES] moves
        if self.running:
            raise RuntimeError("this search is already running on another thread")
        self.running, self.worker.softens_fail_highs = True, self.worker.selective
        self.worker.outbox = NULL if outbox is None else &outbox.ring
        try:
            self.set_scale(thread)
            self.begin(moves, self.attach(thread, moves, MAX_PLY + 2))
            lines = max(1, min(thread.limits.multipv, self.root.count))
            iterate(self, thread, min(thread.limits.depth or MAX_DEPTH, MAX_DEPTH), lines)
        finally:
            self.running = self.worker.softens_fail_highs = False
            self.worker.eval_share = tuning.WHOLE_SHARE


cdef iterate(Deepener deepener, SearchThread thread, int max_depth, int wanted):
    cdef Worker* worker = deepener.worker
    cdef Root* root = &deepener.root
    cdef int depth, earlier_score, finished = 0
    lines = []
    with nogil:
        for depth in range(1, max_depth + 1):
            if depth < max_depth and skips_depth(worker, depth):
                continue
            earlier_score = root.moves[0].score
            finished = deepener.deepen(depth, wanted)
            if stopped(worker.meter) or depth == max_depth:
                break
            if thread.thread_id == 0:
                if should_stop_iterating(worker, root, depth, earlier_score):
                    break
                with gil:
                    lines = lines_after(worker, root, finished, wanted, lines)
                    thread.report(*lines)
        poll(worker.meter)
    lines = lines_after(worker, root, finished, wanted, lines)
    if lines:
        thread.report(*lines)
