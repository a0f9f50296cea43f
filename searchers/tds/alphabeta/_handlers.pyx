"""One null-window search. Each node is searched at its home, which keeps a split point for it until it is decided.

Young Brothers Wait (Feldmann, 1993): the other moves go out only when the eldest has failed low. A job's priority is
its place in depth-first order, and a cutoff cancels the work below it.

Two paths to one position never share a split point, the rules come before the table, and a split point stores no
score that a repetition has touched. So among split points a repetition counts on its own path alone.
"""

cimport cython
from libc.stdint cimport int16_t, int64_t, uint8_t, uint16_t, uint64_t
from libc.stdlib cimport abs, free
from libc.string cimport memcpy

from cython_ext.board cimport key_after
from cython_ext.pieces cimport MAX_MOVES, move_t
from cython_ext.position cimport Move, wrap_move
from cython_ext.score cimport BETTER_HAND, FOUL, INFINITE, MAX_EVAL, NO_SCORE
from searchers.alphabeta cimport (
    MAX_DEPTH, MAX_PLY, Deepener, MoveList, Worker, close_node, list_all_moves, open_node, reported_score, search,
    stored_line,
)
from searchers.tds._cursor cimport BoardGame, Cursor, replay_path
from searchers.tds._jobs cimport Job, allocate, insert
from searchers.tds._rank cimport Rank, home_of, new_job, send
from searchers.thread cimport SearchThread, count_node, stopped

DEEPEST = MAX_DEPTH

cdef enum:
    SEARCH
    RESULT
    CANCEL

cdef enum:
    LOCAL_DEPTH = 8
    TRIES_AT_A_CUT_NODE = 3  # moves that go out one by one
    MAX_LINE = 32

cdef struct Header:  # of all three
    Job job
    uint64_t parent  # the split point's number; its rank is the high half
    uint16_t index  # of the move there

cdef struct Search:
    Header head
    double priority
    double span  # of the priorities below it
    int16_t beta
    int16_t depth
    int16_t[2] static_evals  # one and two plies back
    uint8_t cut_node
    uint8_t wants_line
    uint8_t ply
    move_t[MAX_PLY + 1] path

cdef struct Value:
    int16_t score
    uint8_t by_path  # a repetition has touched it
    uint8_t length
    move_t[MAX_LINE] line

cdef struct Result:
    Header head
    Value value

cdef struct Split:
    Split* next
    uint64_t number
    Search* job
    Value best
    int best_index
    int sent
    int waiting
    MoveList list
    int[MAX_MOVES] homes  # of the moves that are out, and -1 for those that are back


cdef inline void go_to(AlphaBetaRank rank, const Search* job) noexcept nogil:
    cdef int back
    replay_path(rank.cursor, job.path, sizeof(move_t), job.ply)
    rank.worker.frames[job.ply].excluded = 0
    for back in range(min(2, job.ply)):
        rank.worker.frames[job.ply - 1 - back].static_eval = job.static_evals[back]
    if job.ply:
        rank.worker.frames[job.ply - 1].move_count = job.head.index + 1


# Going down

cdef int send_move(AlphaBetaRank rank, Split* split, int index) except -1 nogil:
    """Each move gets a share of its node's priorities: the eldest the first half."""
    cdef const Search* parent = split.job
    cdef int reduction = split.list.reductions[index]
    cdef Search* job = <Search*>new_job(rank, SEARCH, sizeof(Search) - (MAX_PLY - parent.ply) * sizeof(move_t))
    job.head.parent, job.head.index = split.number, index
    job.priority = parent.priority + parent.span * index / (index + 1)
    job.span = parent.span / (index + 1) / (index + 2)
    job.beta, job.depth, job.ply = 1 - parent.beta, split.list.depth - 1 - reduction, parent.ply + 1
    job.static_evals[0], job.static_evals[1] = split.list.static_eval, parent.static_evals[0]
    job.cut_node, job.wants_line = reduction or not parent.cut_node, parent.wants_line and not (index and parent.ply)
    memcpy(job.path, parent.path, parent.ply * sizeof(move_t))
    job.path[parent.ply] = split.list.moves[index]
    replay_path(rank.cursor, parent.path, sizeof(move_t), parent.ply)
    # Most late moves are so reduced that they cost less than their journey.
    cdef bint stays = 2 * job.depth < rank.local_depth
    split.homes[index] = rank.number if stays else home_of(rank, key_after(&rank.worker.board, job.path[parent.ply]))
    split.waiting += 1
    send(rank, &job.head.job, split.homes[index])
    return 0


cdef int go_on(AlphaBetaRank rank, Split* split) except -1 nogil:
    """When no move is out."""
    if split.sent == split.list.count and split.best.score < -MAX_EVAL and not split.list.is_whole:
        go_to(rank, split.job)
        list_all_moves(rank.worker, split.job.beta, split.list.depth, split.job.ply, &split.list)
        split.sent, split.best_index, split.best.score = 0, -1, -INFINITE
    if split.sent == split.list.count:
        return finish(rank, split)
    cdef bint waits = split.sent < (TRIES_AT_A_CUT_NODE if split.job.cut_node else 1)
    while split.sent < split.list.count and not (waits and split.waiting):
        send_move(rank, split, split.sent)
        split.sent += 1
    return 0


cdef Split* new_split(AlphaBetaRank rank, Search* job, const MoveList* moves) except NULL nogil:
    cdef Split* split = <Split*>allocate(sizeof(Split))
    rank.splits_made += 1
    split.next, split.number, split.job = rank.splits, <uint64_t>rank.number << 32 | rank.splits_made, job
    split.list, split.sent, split.waiting, split.best_index = moves[0], 0, 0, -1
    split.best.score, split.best.by_path, split.best.length = -INFINITE, False, 0
    rank.splits = split
    return split


cdef int search_node(AlphaBetaRank rank, Search* job) except -1 nogil:
    cdef Worker* worker = rank.worker
    cdef MoveList moves
    cdef Value value
    go_to(rank, job)
    count_node(worker.meter)
    if job.depth <= rank.local_depth:
        value.score = search(worker, job.beta - 1, job.beta, job.depth, job.ply, job.cut_node)
    else:
        value.score = open_node(worker, job.beta, job.depth, job.ply, job.cut_node, &moves)
    if not stopped(worker.meter):
        if value.score == NO_SCORE:
            return go_on(rank, new_split(rank, job, &moves))
        value.by_path = abs(value.score) in (abs(worker.draw_score), BETTER_HAND, FOUL)
        value.length = stored_line(worker, value.line, min(job.depth, MAX_LINE)) if job.wants_line else 0
        reply(rank, job, &value)
    free(job)
    return 0


# Coming back

cdef int reply(AlphaBetaRank rank, const Search* job, const Value* value) except -1 nogil:
    if not job.ply:
        rank.value, rank.round_is_over = value[0], True
        return 0
    cdef int unused = (MAX_LINE - value.length) * sizeof(move_t)
    cdef Result* result = <Result*>new_job(rank, RESULT, sizeof(Result) - unused)
    result.head.parent, result.head.index = job.head.parent, job.head.index
    memcpy(&result.value, value, sizeof(Value) - unused)
    send(rank, &result.head.job, job.head.parent >> 32)
    return 0


cdef int take_result(AlphaBetaRank rank, Split* split, int index, const Value* value) except -1 nogil:
    cdef bint cuts = -value.score >= split.job.beta
    split.waiting, split.homes[index] = split.waiting - 1, -1
    if cuts and split.list.reductions[index]:
        split.list.reductions[index] = 0
        return send_move(rank, split, index)
    split.best.by_path = value.by_path or (split.best.by_path and not cuts)
    if -value.score > split.best.score:
        split.best.score, split.best_index = -value.score, index
        split.best.line[0], split.best.length = split.list.moves[index], min(value.length + 1, MAX_LINE)
        memcpy(&split.best.line[1], value.line, (split.best.length - 1) * sizeof(move_t))
    return finish(rank, split) if cuts else 0 if split.waiting else go_on(rank, split)


cdef int finish(AlphaBetaRank rank, Split* split) except -1 nogil:
    cdef Search* job = split.job
    if job.ply:
        go_to(rank, job)
        split.best.score = close_node(
            rank.worker, job.beta, job.ply, job.cut_node, &split.list, split.best_index, split.best.score,
            not split.best.by_path,
        )
    reply(rank, job, &split.best)
    return remove(rank, split)


cdef int remove(AlphaBetaRank rank, Split* split) except -1 nogil:
    """Each rank that still has one of its moves is told once. An answer that comes anyway finds no split point."""
    cdef Split** link = &rank.splits
    cdef Header* cancel
    cdef int i, j, home
    for i in range(split.sent if split.waiting else 0):
        home = split.homes[i]
        if home >= 0:
            cancel = <Header*>new_job(rank, CANCEL, sizeof(Header))
            cancel.parent = split.number
            send(rank, &cancel.job, home)
            for j in range(i, split.sent):
                split.homes[j] = -1 if split.homes[j] == home else split.homes[j]
    while link[0] != split:
        link = &link[0].next
    link[0] = split.next
    free(split.job)
    free(split)
    return 0


cdef int cancel_below(AlphaBetaRank rank, uint64_t parent) except -1 nogil:
    cdef Split* split = rank.splits
    cdef Split* following
    cdef int i, count = rank.tasks.length
    while split:
        following = split.next
        if split.job.head.parent == parent:
            remove(rank, split)
        split = following
    rank.tasks.length = 0
    for i in range(count):
        if (<Header*>rank.tasks.items[i].job).parent == parent:
            free(rank.tasks.items[i].job)
        else:
            insert(&rank.tasks, rank.tasks.items[i].priority, rank.tasks.items[i].job)
    return 0


cdef void free_splits(Split** splits) noexcept nogil:
    cdef Split* split
    while splits[0]:
        split, splits[0] = splits[0], splits[0].next
        free(split.job)
        free(split)


@cython.final
cdef class AlphaBetaRank(Rank):
    """It searches with the deepener's worker, on the thread's position and table. Up to `local_depth`, in one piece."""

    cdef Deepener deepener
    cdef SearchThread thread
    cdef Worker* worker
    cdef Cursor cursor
    cdef Split* splits
    cdef unsigned splits_made
    cdef int local_depth
    cdef Value value

    def __init__(
        self, Deepener deepener not None, SearchThread thread not None, int number, int ranks, local_depth=LOCAL_DEPTH
    ):
        super().__init__(number, ranks)
        cdef move_t[MAX_MOVES] moves
        cdef BoardGame game = BoardGame()
        deepener.attach(thread, moves, MAX_PLY + MAX_LINE + 2)
        self.deepener, self.thread, self.worker, self.meter = deepener, thread, deepener.worker, &thread.meter
        deepener.set_scale(thread)
        game.board, self.cursor, self.local_depth = &self.worker.board, Cursor(game), local_depth
        # Most of the time an eldest move is out, and a rank that slept would hold the whole search up.
        self.spin = 0.01

    def __dealloc__(self):
        free_splits(&self.splits)

    cdef int handle(self, Job* job) except -1 nogil:
        cdef Header* head = <Header*>job
        cdef Split* split = self.splits
        self.steps += 1
        if job.type == SEARCH:
            return insert(&self.tasks, (<Search*>job).priority, job)
        if job.type == CANCEL:
            cancel_below(self, head.parent)
        else:
            while split and split.number != head.parent:
                split = split.next
            if split:
                take_result(self, split, head.index, &(<Result*>job).value)
        free(job)
        return 0

    cdef int work(self, Job* job) except -1 nogil:
        cdef int64_t before = self.meter.nodes
        self.worker.root_depth = (<Search*>job).depth + (<Search*>job).ply
        search_node(self, <Search*>job)
        self.work_done += self.meter.nodes - before
        return 0

    cdef void forget_round(self) noexcept nogil:
        free_splits(&self.splits)

    def _reported(self, line):
        """From the search's scale, which `beta` and `score` have, to the evaluation's."""
        return line._replace(score=reported_score(self.worker, line.score))

    def start_pass(self, moves, Move first, int beta, int depth):
        """For rank 0: does one of these root moves score `beta`? `score` and `pv` answer, once the round is over."""
        cdef MoveList listed
        cdef int i
        self.begin_round()
        cdef Search* job = <Search*>new_job(self, SEARCH, sizeof(Search))
        job.head.parent, job.priority, job.span, job.beta, job.ply = 0, 0, 1, beta, 0
        job.static_evals[0], job.cut_node, job.wants_line = NO_SCORE, False, True
        go_to(self, job)
        list_all_moves(self.worker, beta, depth, 0, &listed)
        allowed = dict.fromkeys(moves, 0)
        order = {} if first is None else {first: 0}
        for i in range(listed.count):
            order.setdefault(wrap_move(listed.moves[i]), listed.reductions[i])
        listed.count = 0
        for move in {**order, **allowed}:
            if move in allowed:
                listed.moves[listed.count] = (<Move?>move).code
                listed.reductions[listed.count] = order.get(move, 0) if listed.count else 0
                listed.count += 1
        go_on(self, new_split(self, job, &listed))
        self.settle()

    @property
    def is_selective(self):
        return self.worker.selective

    @property
    def score(self):
        return self.value.score

    @property
    def pv(self):
        return tuple([wrap_move(move) for move in self.value.line[:self.value.length]])
