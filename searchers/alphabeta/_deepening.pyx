"""The root: iterative deepening, aspiration windows, and when to stop."""

cimport cython
from libc.stdlib cimport abs
from libc.string cimport memmove

cimport searchers.alphabeta._tuning as tuning
from cython_ext.board cimport Board, copy_board, in_check, is_capture, make, piece_after, release, unmake
from cython_ext.exchange cimport capture_value, exchange_at_least
from cython_ext.intrinsics cimport atomic_load
from cython_ext.movegen cimport is_legal
from cython_ext.pieces cimport NO_MOVE, target_of
from cython_ext.position cimport Move, wrap_move
from cython_ext.score cimport INFINITE, MATE, MATE_BOUND, MAX_EVAL, NO_SCORE, is_decisive
from cython_ext.system cimport map_pages, unmap_pages
from searchers.alphabeta._gossip cimport Gossip
from searchers.alphabeta._history cimport Context, context_of, quiet_history
from searchers.alphabeta._policy cimport find_surprises
from searchers.alphabeta._reduction cimport base_reduction
from searchers.alphabeta._search cimport search
from searchers.alphabeta._worker cimport MAX_DEPTH, MAX_PLY, Recall, evaluate, extend_line, play, recall
from searchers.thread cimport poll, stopped, time_spent

from searchers.limits import Line


cdef void promote(Root* root, int index, int place) noexcept nogil:
    """Move a root move up the list, and keep the order of the others."""
    cdef RootMove move = root.moves[index]
    memmove(&root.moves[place + 1], &root.moves[place], (index - place) * sizeof(RootMove))
    root.moves[place] = move


cdef void sort_in(Root* root, int index) noexcept nogil:
    cdef int place = index
    while place and root.moves[place - 1].score < root.moves[index].score:
        place -= 1
    promote(root, index, place)


cdef int first_impression(Worker* worker, move_t move, move_t table_move, int surprise) noexcept nogil:
    """Orders the root moves before any has a score."""
    cdef Board* board = &worker.board
    cdef Context context = context_of(&worker.history, board)
    if move == table_move:
        return 10000000
    if is_capture(board, move):
        return 100 * capture_value(board.piece_on[target_of(move)]) if exchange_at_least(board, move, 0) else -10000
    return quiet_history(&context, piece_after(board, move), move) - tuning.MERIT_PER_LIKELIHOOD * surprise


cdef int root_reduction(Worker* worker, const RootMove* move, int depth, int tried) noexcept nogil:
    if not worker.selective or tried <= 2 or depth <= 2 or is_capture(&worker.board, move.pv.moves[0]):
        return 0
    cdef int reduction = base_reduction(depth, tried) + tuning.ROOT_REDUCTION_PER_SURPRISE * move.surprise
    return min(depth - 2, (reduction - tuning.RELIEF_AT_ROOT) // tuning.PLY)


cdef int search_root_move(Worker* worker, RootMove* move, int alpha, int beta, int depth, int tried) noexcept nogil:
    cdef int score = alpha + 1, reduction = root_reduction(worker, move, depth, tried)
    worker.frames[0].tried = tried
    play(worker, move.pv.moves[0])
    if reduction > 0:
        score = -search(worker, -alpha - 1, -alpha, depth - 1 - reduction, 1, True)
    if score > alpha and tried > 1:
        score = -search(worker, -alpha - 1, -alpha, depth - 1, 1, True)
    if score > alpha:
        score = -search(worker, -beta, -alpha, depth - 1, 1, False)
    unmake(&worker.board)
    return score


cdef int search_root(Worker* worker, Root* root, int first, int alpha, int beta, int depth, int eased) noexcept nogil:
    """Bring the best of the root moves from `first` on to that place. A stopped search keeps what it has proved."""
    cdef int index, score = 0, best = -INFINITE, earlier_score = root.moves[first].score
    cdef int64_t nodes
    cdef RootMove* move
    for index in range(first, root.count):
        move, nodes = &root.moves[index], worker.meter.nodes
        if not stopped(worker.meter):
            score = search_root_move(worker, move, alpha, beta, depth - eased, index - first + 1)
        if stopped(worker.meter):
            if -INFINITE < best < -MAX_EVAL and not -INFINITE < earlier_score < -MAX_EVAL:
                # Every move so far loses, which proves nothing of the position. This one may yet hold.
                move.score, move.pv.length = evaluate(worker) if earlier_score == -INFINITE else earlier_score, 1
                move.depth = move.seldepth = max(1, depth - 1)
                promote(root, index, first)
            break
        move.nodes += worker.meter.nodes - nodes
        best = max(best, score)
        if score > alpha:
            alpha = score
            move.score, move.depth, move.seldepth = score, depth, max(depth, worker.seldepth)
            extend_line(&move.pv, move.pv.moves[0], &worker.frames[1].pv)
            promote(root, index, first)
            if score >= beta:
                break
    return best


cdef void aspirate(Worker* worker, Root* root, int first, int depth) noexcept nogil:
    """A narrow window round the last score prunes more. Widen it for as long as the score falls outside."""
    cdef int score = root.moves[first].score, alpha = -INFINITE, beta = INFINITE
    cdef int width = tuning.ASPIRATION_WINDOW + abs(score) // 16
    if depth >= tuning.ASPIRATION_DEPTH and root.moves[first].depth and not is_decisive(score):
        alpha, beta = max(score - width, -INFINITE), min(score + width, INFINITE)
    # A move that fails high at full depth is good enough to play. So the next pass is a little less deep.
    cdef int eased = 0
    while True:
        score = search_root(worker, root, first, alpha, beta, depth, eased)
        eased = min(eased + 1, 3, depth - 2) if score >= beta and worker.selective and not is_decisive(score) else 0
        if stopped(worker.meter) or alpha < score < beta:
            return
        width += width // 2
        if score <= alpha:
            alpha = -INFINITE if is_decisive(score) else max(score - width, -INFINITE)
        else:
            beta = INFINITE if is_decisive(score) else min(score + width, INFINITE)


cdef bint has_thought_enough(Worker* worker, Root* root, int depth, int earlier_score) noexcept nogil:
    """Between iterations of a timed search."""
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
    cdef double worry = max(0, min(earlier_score - best.score, 200)) / 400.0
    return root.count == 1 or time_spent(worker.meter) >= optimum * (1.5 - share + worry)


cdef void add_reply(Worker* worker, Variation* pv) noexcept nogil:
    """A line cut short at beta still needs a reply to ponder on, and the table may have one."""
    cdef Recall known
    if pv.length > 1:
        return
    make(&worker.board, pv.moves[0])
    recall(worker, &known, 1)
    if is_legal(&worker.board, known.move):
        pv.moves[1], pv.length = known.move, 2
    unmake(&worker.board)


cdef report(SearchThread thread, Worker* worker, Root* root, int count):
    cdef RootMove* move
    cdef int index
    lines = []
    for index in range(count):
        move = &root.moves[index]
        if move.depth:
            add_reply(worker, &move.pv)
            pv = tuple([wrap_move(code) for code in move.pv.moves[:move.pv.length]])
            lines.append(Line(pv, move.score, move.depth, move.seldepth))
    if lines:
        thread.report(*lines)


@cython.final
cdef class Deepener:
    """One thread's alpha-beta search, which keeps its history from one run to the next."""

    def __cinit__(self, bint selective=True):
        self.worker = <Worker*>map_pages(sizeof(Worker))
        if not self.worker:
            raise MemoryError("no memory for a search thread")
        self.worker.selective = selective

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
        cdef Recall known
        cdef int index
        recall(worker, &known, 0)
        worker.frames[0].static_eval = NO_SCORE if in_check(&worker.board) else evaluate(worker)
        worker.frames[1].killer = NO_MOVE
        self.root.count = count
        cdef int[MAX_MOVES] surprises
        find_surprises(&worker.board, moves, count, surprises)
        # Sort small keys, and not the root moves themselves, which carry whole lines.
        cdef int64_t[MAX_MOVES] order
        cdef int64_t key
        cdef int place
        for index in range(count):
            key = first_impression(worker, moves[index], known.move, surprises[index])
            key, place = (key * 65536 + moves[index]) * 1024 + index, index
            while place and order[place - 1] < key:
                order[place] = order[place - 1]
                place -= 1
            order[place] = key
        for place in range(count):
            move, index = &self.root.moves[place], order[place] & 1023
            move.score, move.depth, move.nodes, move.surprise = -INFINITE, 0, 0, surprises[index]
            move.pv.moves[0], move.pv.length = moves[index], 1

    cdef void deepen(self, int depth, int lines) noexcept nogil:
        cdef int first
        self.worker.root_depth, self.worker.seldepth = depth, 0
        for first in range(lines):
            aspirate(self.worker, &self.root, first, depth)
            if stopped(self.worker.meter):
                return
            sort_in(&self.root, first)

    def run(self, SearchThread thread not None, Gossip gossip=None):
        """Search ever deeper, and report, until a limit is reached."""
        cdef move_t[MAX_MOVES] moves
        if self.running:
            raise RuntimeError("this search is already running on another thread")
        self.running = True
        self.worker.gossip = NULL if gossip is None else &gossip.ring
        try:
            self.begin(moves, self.attach(thread, moves, MAX_PLY + 2))
            lines = max(1, min(thread.limits.multipv, self.root.count))
            iterate(self, thread, min(thread.limits.depth or MAX_DEPTH, MAX_DEPTH), lines)
        finally:
            self.running = False


cdef iterate(Deepener deepener, SearchThread thread, int max_depth, int lines):
    cdef Worker* worker = deepener.worker
    cdef Root* root = &deepener.root
    cdef int depth, earlier_score
    with nogil:
        for depth in range(1, max_depth + 1):
            earlier_score = root.moves[0].score
            deepener.deepen(depth, lines)
            if stopped(worker.meter) or depth == max_depth:
                break
            if thread.thread_id == 0:
                if has_thought_enough(worker, root, depth, earlier_score):
                    break
                with gil:
                    report(thread, worker, root, lines)
        poll(worker.meter)
    report(thread, worker, root, lines)
