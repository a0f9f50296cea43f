"""What a rank does with a job. Start at `handle`.

Nothing here knows how jobs travel: MPI, the simulation and the tests all empty the same outbox.
"""

cimport cython
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy

from cython_ext.intrinsics cimport next_random, scale_down
from cython_ext.pieces cimport MAX_MOVES
from cython_ext.score cimport DRAW, NO_SCORE, one_ply_earlier
from cython_ext.system cimport microseconds, yield_core
from searchers.tds._jobs cimport PLAY, PV_QUERY, PV_REPLY, REPORT, SEARCH, Step, Tally, packed, packed_size, pop, push
from searchers.tds._selection cimport UNTRIED, Choice, choose, level_to_resume, set_threshold
from searchers.tds._store cimport Edge, Node, edges_of
from searchers.thread cimport Meter, count_node, stopped
from searchers.tree cimport LeafValue, combine_proofs, evaluate_leaf, win_rate_of_proof

from searchers.tree.reading import EdgeStats

cdef enum:
    MAX_PV_LENGTH = 64
    MAX_WAITING_LEAVES = 2
    MAX_REFUSALS = 3
    MESSAGE_BYTES = 1 << 16  # a message that has grown to this takes no more jobs
    STRIDE = 7919  # a prime above MAX_MOVES, so that steps of this length visit every move once


@cython.final
cdef class Plan:
    """What the ranks of one search agree on. The game stands at the root, and belongs to the plan from now on.

    The keywords are for experiments: `playout_seconds` draws every playout out to that length.
    """

    def __cinit__(self, Game game not None, mix, int ranks, int jobs_per_rank, *, leases=True, playout_seconds=0):
        if ranks < 1 or jobs_per_rank < 1:
            raise ValueError("a search needs a rank and a job")
        self.game, self.parts, self.root_key = game, mix._parts(), game.key()
        self.leases, self.playout_microseconds = leases, round(playout_seconds * 1e6)
        # A rank on its own never waits for a job, and one job makes the best tree.
        self.ranks, self.jobs = ranks, ranks * jobs_per_rank if ranks > 1 else 1


cdef inline int home_of(Plan plan, uint64_t key) noexcept nogil:
    """The root's is rank 0."""
    return scale_down(key ^ plan.root_key, plan.ranks)


cdef void replay_path(Plan plan, const Job* job) noexcept nogil:
    """Bring the game to the end of a job's path. These moves have been counted once, so they go to another meter."""
    cdef Meter* meter = plan.game.meter
    cdef int shared = 0
    while shared < min(plan.depth, job.depth) and plan.line[shared] == job.path[shared].move:
        shared += 1
    for _ in range(plan.depth - shared):
        plan.game.undo()
    plan.game.meter = &plan.game.own_meter
    for shared in range(shared, job.depth):
        plan.line[shared] = job.path[shared].move
        plan.game.play(plan.line[shared])
    plan.game.meter, plan.depth = meter, job.depth


cdef inline Step* extend_path(Plan plan, Job* job, const Node* node, int index) noexcept nogil:
    """Add a move to the job's path, and address the job to the home of the position after it."""
    cdef Step* step = &job.path[job.depth]
    step.key, step.index, step.move = node.key, index, edges_of(node)[index].move
    job.depth += 1
    replay_path(plan, job)
    job.to = home_of(plan, plan.game.key())
    return step


# Going down

cdef Node* with_new_edge(Rank rank, Node* node) noexcept nogil:
    """The position's node, made if need be, with an edge for its next untried move. NULL if the store is full."""
    cdef move_t[MAX_MOVES] moves
    cdef int count = rank.plan.game.moves(moves)
    if not count:
        return NULL
    node = rank.store.widen(node) if node else rank.store.add(rank.plan.game.key(), count, 1)
    if node:
        edges_of(node)[node.count] = Edge(Tally(0, 0), 0, moves[untried(node, count)], NO_SCORE)
        node.count += 1
    return node


cdef inline int untried(const Node* node, int count) noexcept nogil:
    """The order looks random, and needs no list."""
    return (<unsigned>node.key % STRIDE + node.count * STRIDE) % count


cdef void search(Rank rank, Plan plan, Job* job) noexcept nogil:
    """At a position's home: choose a move, and leave a virtual loss on it."""
    cdef int span
    rank.searches += 1
    replay_path(plan, job)
    cdef Node* node = rank.store.find(plan.game.key())
    job.type, job.refusals = PLAY, 0
    # The rules come before the node, because a repetition ends this path and not the others.
    if job.depth == MAX_TREE_DEPTH or (job.depth and plan.game.outcome(&span) != NO_SCORE):
        return
    if node and node.proof != NO_SCORE:
        finish_playout(rank, job, LeafValue(win_rate_of_proof(node.proof), node.proof))
        return
    cdef Choice choice
    cdef Node* wider = NULL if node and node.count == node.moves else with_new_edge(rank, node)
    if wider:
        node, choice = wider, Choice(wider.count - 1, UNTRIED, 0)
    elif node:
        choice = choose(node, plan.parts.c)
    else:
        return
    cdef Edge* edge = &edges_of(node)[choice.index]
    set_threshold(extend_path(plan, job, node, choice.index), edge, choice, plan.leases)
    if edge.tally.visits + edge.virtual_loss:
        job.type = SEARCH
    else:
        # A position gets its node at the second visit, so the first has no reason to travel.
        job.to = rank.number
    edge.virtual_loss += 1
    node.visits += 1
    count_node(plan.game.meter)
    rank.deepest = max(rank.deepest, job.depth)


cdef inline bint takes_leaf(Rank rank, Job* job) noexcept nogil:
    """A rank with leaves enough passes the next one on. So none runs dry, and the home of a busy node is spared."""
    if rank.leaves.length < MAX_WAITING_LEAVES or job.refusals == MAX_REFUSALS or rank.plan.ranks == 1:
        return True
    job.refusals += 1
    job.to = scale_down(next_random(&rank.seed), rank.plan.ranks - 1)
    job.to += job.to >= rank.number
    return False


cdef LeafValue value_leaf(Rank rank, Job* job) noexcept nogil:
    replay_path(rank.plan, job)
    cdef int span = 0, outcome = rank.plan.game.outcome(&span)
    if outcome == NO_SCORE:
        return evaluate_leaf(rank.plan.game, &rank.plan.parts, &rank.seed)
    # A result that depends on the path counts, but proves nothing.
    return LeafValue(win_rate_of_proof(outcome), NO_SCORE if span else outcome)


# Coming back

cdef inline void send_up(Rank rank, Job* job, Tally results, int proof) noexcept nogil:
    """`results` and `proof` are for the side to move at the end of the path."""
    job.type, job.to = REPORT, home_of(rank.plan, job.path[job.depth - 1].key)
    job.results = Tally(results.visits, results.visits - results.wins)
    job.proof = NO_SCORE if proof == NO_SCORE else <int>one_ply_earlier(proof)


cdef void finish_playout(Rank rank, Job* job, LeafValue leaf) noexcept nogil:
    rank.playouts += 1
    rank.wins += 1 - leaf.win_rate if job.depth % 2 else leaf.win_rate
    job.resume = level_to_resume(job, 1 - leaf.win_rate) if rank.plan.parts.depth_first else 0
    send_up(rank, job, Tally(1, leaf.win_rate), leaf.proof)


cdef inline void abandon(Rank rank, Job* job) noexcept nogil:
    job.resume = 0
    send_up(rank, job, Tally(0, 0), NO_SCORE)


cdef int proof_of(const Node* node) noexcept nogil:
    return combine_proofs(&edges_of(node).proof, sizeof(Edge), node.count, node.count == node.moves)


cdef void report(Rank rank, Job* job) noexcept nogil:
    """At a node's home: trade the virtual loss for the results. A job that climbs on takes all that the node holds."""
    rank.reports += 1
    job.depth -= 1
    cdef Node* node = rank.store.find(job.path[job.depth].key)
    cdef Edge* edge = &edges_of(node)[job.path[job.depth].index]
    edge.virtual_loss -= 1
    node.visits += job.results.visits - 1
    add(&edge.tally, job.results)
    if job.proof != NO_SCORE and edge.proof == NO_SCORE:
        edge.proof = job.proof
        node.proof = proof_of(node)
    job.type = SEARCH
    if job.depth:
        add(&node.held, job.results)
        if job.depth > job.resume or node.proof != NO_SCORE or rank.recalled:
            send_up(rank, job, node.held, node.proof)
            node.held = Tally(0, 0)


cdef inline void add(Tally* tally, Tally results) noexcept nogil:
    tally.visits += results.visits
    tally.wins += results.wins


# The principal variation (PV)

cdef void trace_pv(Rank rank, Job* job) noexcept nogil:
    replay_path(rank.plan, job)
    cdef Node* node = rank.store.find(rank.plan.game.key())
    cdef int i, span, best = 0
    if not node or job.depth == MAX_PV_LENGTH or rank.plan.game.outcome(&span) != NO_SCORE:
        job.type, job.to = PV_REPLY, 0
        return
    for i in range(node.count):
        if preference(&edges_of(node)[i]) > preference(&edges_of(node)[best]):
            best = i
    extend_path(rank.plan, job, node, best)


cdef inline double preference(const Edge* edge) noexcept nogil:
    return edge.tally.visits if edge.proof == NO_SCORE or edge.proof == DRAW else edge.proof * 1e12


cdef inline Node* root_of(Rank rank) noexcept nogil:
    return rank.store.find(rank.plan.root_key)


cdef inline void release(Queue* queue) noexcept nogil:
    while queue.length:
        free(pop(queue))


@cython.final
cdef class Rank:
    """One rank's part in one search. It empties the store. Rank 0 must call `set_root`."""

    def __cinit__(self, Plan plan not None, int number, Store store not None, seed):
        if not 0 <= number < plan.ranks:
            raise ValueError(f"there is no rank {number}")
        self.plan, self.number, self.store = plan, number, store
        self.seed = hash((seed, number)) % (1 << 64)
        store.clear()

    def __dealloc__(self):
        release(&self.leaves)
        release(&self.outbox)
        release(&self.pv_replies)
        release(&self.spare)

    cdef void handle(self, Job* job) noexcept nogil:
        while job.to == self.number:
            if job.type == REPORT:
                report(self, job)
            elif job.type == PV_QUERY:
                trace_pv(self, job)
            elif job.type == PV_REPLY:
                push(&self.pv_replies, job)
                return
            elif not job.depth and (self.recalled or root_of(self).proof != NO_SCORE):
                self.jobs_out -= 1
                push(&self.spare, job)
                return
            elif self.recalled:
                abandon(self, job)
            elif job.type == SEARCH:
                search(self, self.plan, job)
            elif takes_leaf(self, job):
                push(&self.leaves, job)
                return
        push(&self.outbox, job)

    cdef void play_leaf(self) noexcept nogil:
        cdef Job* job = pop(&self.leaves)
        cdef int64_t began = microseconds() if self.plan.playout_microseconds else 0
        cdef LeafValue leaf = value_leaf(self, job)
        while began and microseconds() < began + self.plan.playout_microseconds:
            pass
        if stopped(self.plan.game.meter):
            abandon(self, job)
        else:
            finish_playout(self, job, leaf)
        self.handle(job)

    cdef Job* new_job(self) except NULL:
        cdef Job* job = pop(&self.spare) if self.spare.length else <Job*>malloc(sizeof(Job))
        if not job:
            raise MemoryError("no memory for a job")
        job.to, job.type, job.depth = self.number, SEARCH, 0
        return job

    def set_root(self, root_moves=None):
        """Make the root, with all its edges and what the rules say of each, and send out the jobs."""
        cdef Game game = self.plan.game
        cdef move_t[MAX_MOVES] moves
        cdef int i, span, outcome, count = game.moves(moves) if root_moves is None else min(len(root_moves), MAX_MOVES)
        if self.number or not count or self.store.nodes:
            raise ValueError("only rank 0 sets a root, once, and it needs a move")
        for i in range(0 if root_moves is None else count):
            moves[i] = root_moves[i]
        cdef Node* root = self.store.add(self.plan.root_key, count, count)
        cdef Edge* edge
        for i in range(count):
            edge = &edges_of(root)[i]
            edge[0] = Edge(Tally(0, 0), 0, moves[untried(root, count)], NO_SCORE)
            root.count += 1
            game.play(edge.move)
            outcome = game.outcome(&span)
            game.undo()
            if outcome != NO_SCORE:
                edge.proof = <int>one_ply_earlier(outcome)
        root.proof = proof_of(root)
        self.jobs_out = self.plan.jobs
        for _ in range(self.plan.jobs):
            self.handle(self.new_job())

    def receive(self, const unsigned char[::1] message not None):
        cdef Py_ssize_t size, start = 0
        cdef Job* job
        while start < len(message):
            job = self.new_job()
            size = min(packed_size(job, 0), len(message) - start)
            memcpy(packed(job), &message[start], size)
            size = packed_size(job, job.depth)
            if job.depth > MAX_TREE_DEPTH or start + size > len(message):
                push(&self.spare, job)
                raise ValueError("a message is cut short")
            memcpy(packed(job), &message[start], size)
            self.handle(job)
            start += size

    def messages(self):
        """Empty the outbox into (rank, message) pairs. The jobs for one rank share a message."""
        cdef Job* job
        cdef list messages = []
        cdef dict open_messages = {}
        cdef bytearray message
        while self.outbox.length:
            job = pop(&self.outbox)
            push(&self.spare, job)
            message = open_messages.get(job.to)
            if message is None or len(message) >= MESSAGE_BYTES:
                message = open_messages[job.to] = bytearray()
                messages.append((job.to, message))
            message += packed(job)[:packed_size(job, job.depth)]
        return messages

    def play(self, int64_t for_microseconds, int64_t last_node=1 << 62):
        """At least one leaf. Returns False if there is none, and lets another process have the core."""
        cdef int64_t deadline = microseconds() + for_microseconds
        cdef Meter* meter = self.plan.game.meter
        cdef bint has_work = self.leaves.length
        with nogil:
            if not has_work:
                yield_core()
            while self.leaves.length:
                self.play_leaf()
                if stopped(meter) or meter.nodes >= last_node or microseconds() >= deadline:
                    break
        return has_work

    def recall(self):
        """From now on, send every job back to the root. Once all ranks do, `jobs_out` falls to 0."""
        self.recalled = True
        while self.leaves.length:
            self.handle(pop(&self.leaves))

    @property
    def nodes(self):
        """Moves made by this rank."""
        return self.plan.game.meter.nodes

    # For rank 0, once it has set the root.

    @property
    def is_proven(self):
        cdef Node* root = root_of(self)
        return root != NULL and root.proof != NO_SCORE

    def root_stats(self):
        """Of each root move, as the root knows them now."""
        cdef Node* root = root_of(self)
        cdef Edge edge
        stats = {}
        for edge in edges_of(root)[:root.count if root else 0]:
            value = edge.tally.wins / edge.tally.visits if edge.tally.visits else 0.5
            proof = None if edge.proof == NO_SCORE else edge.proof
            stats[self.plan.game.describe(edge.move)] = EdgeStats(edge.tally.visits, value, proof)
        return stats

    def request_pv(self, move):
        cdef Node* root = root_of(self)
        cdef Job* job
        cdef int i
        for i in range(root.count if root else 0):
            if self.plan.game.describe(edges_of(root)[i].move) == move:
                job = self.new_job()
                job.type = PV_QUERY
                extend_path(self.plan, job, root, i)
                self.handle(job)

    def received_pvs(self):
        """Those that have come back since the last call, by their first move."""
        cdef Job* job
        cdef int i
        lines = {}
        while self.pv_replies.length:
            job = pop(&self.pv_replies)
            push(&self.spare, job)
            line = tuple([self.plan.game.describe(job.path[i].move) for i in range(job.depth)])
            lines[line[0]] = line
        return lines
