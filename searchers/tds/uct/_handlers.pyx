"""What a rank does with a descent. Start at `handle`."""

cimport cython
from libc.stdint cimport int64_t, uint64_t
from libc.stdlib cimport free

from cython_ext.intrinsics cimport next_random, scale_down
from cython_ext.pieces cimport MAX_MOVES, move_t
from cython_ext.score cimport DRAW, NO_SCORE, one_ply_earlier
from cython_ext.system cimport microseconds
from searchers.tds._cursor cimport Cursor, replay_path
from searchers.tds._jobs cimport Job, Queue, free_all, insert, pop, push, take_first
from searchers.tds._rank cimport Rank, home_of, new_job, send
from searchers.tds.uct._descent cimport PLAY, PV_QUERY, PV_REPLY, RECALL, REPORT, SEARCH, Descent, Step, Tally, add
from searchers.tds.uct._selection cimport (
    UNTRIED, Choice, choices_hold, choose, lease_of, level_to_resume, set_least_value, set_threshold, wins_of,
)
from searchers.tds.uct._store cimport Edge, Node, Store, edges_of
from searchers.thread cimport count_node, stopped
from searchers.tree cimport (
    ALL_CHILDREN, ANNEALED, MAX_TREE_DEPTH, Game, LeafValue, MoveValue, Parts, combine_proofs, evaluate_all_moves,
    evaluate_leaf, progress_of, win_rate_of, win_rate_of_proof,
)

from searchers.tree.reading import EdgeStats

cdef enum:
    MAX_PV_LENGTH = 64
    MAX_WAITING_LEAVES = 2
    MAX_REFUSALS = 3
    STRIDE = 7919  # a prime above MAX_MOVES, so that steps of this length visit every move once


@cython.final
cdef class Plan:
    """What the ranks of one search agree on. The game stands at the root, and belongs to the plan from now on.

    For experiments, `playout_seconds` draws every playout out to that length.
    """

    cdef Game game
    cdef Cursor cursor
    cdef Parts parts
    cdef uint64_t root_key
    cdef readonly int ranks
    cdef int homes
    cdef int jobs
    cdef int visits_per_job
    cdef double virtual_loss
    cdef double lease
    cdef int64_t playout_microseconds

    def __cinit__(self, Game game not None, mix, int ranks, schedule, playout_seconds=0):
        if ranks < 1 or schedule.jobs_per_rank < 1:
            raise ValueError("a search needs a rank and a job")
        self.game, self.cursor, self.parts, self.ranks = game, Cursor(game), mix._parts(), ranks
        # The root may lack some of its moves, so no later search must take it for an inner node.
        self.root_key, self.playout_microseconds = ~game.key(), round(playout_seconds * 1e6)
        # A node's first values are too many to travel, so they are found at its home.
        cdef bint has_players = ranks >= 2 * schedule.ranks_per_home and self.parts.expansion != ALL_CHILDREN
        self.homes = ranks // schedule.ranks_per_home if has_players else ranks
        # A rank on its own never waits for a job, and one job makes the best tree.
        self.jobs = ranks * schedule.jobs_per_rank if ranks > 1 else 1
        self.visits_per_job, self.virtual_loss, self.lease = (
            schedule.visits_per_job, schedule.virtual_loss, schedule.lease
        )


cdef inline void post(TreeRank rank, Descent* job, int type, int to) noexcept nogil:
    job.job.type, job.job.size = type, <char*>&job.path[job.depth] - <char*>job
    send(rank, &job.job, to)


cdef inline void go_to(Plan plan, const Descent* job) noexcept nogil:
    replay_path(plan.cursor, &job.path[0].move, sizeof(Step), job.depth)


cdef inline Step* extend_path(Plan plan, Descent* job, const Node* node, int index) noexcept nogil:
    cdef Step* step = &job.path[job.depth]
    step.key, step.index, step.move = node.key, index, edges_of(node)[index].move
    job.depth += 1
    go_to(plan, job)
    return step


cdef Node* node_of(TreeRank rank, const Descent* job) noexcept nogil:
    """At the end of its path, where the game stands. The new root knows nothing of what its children inherit."""
    cdef uint64_t key = rank.plan.game.key() if job.depth else rank.plan.root_key
    cdef Node* node = rank.store.find(key)
    cdef int i
    if not node:
        node = rank.store.inherit(key)
        if node and job.depth == 1:
            node.held = Tally(0, 0)
            for i in range(node.count):
                add(&node.held, edges_of(node)[i].tally)
    return node


# Going down

cdef Node* with_new_edge(TreeRank rank, Node* node) noexcept nogil:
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


cdef int search(TreeRank rank, Plan plan, Descent* job) except -1 nogil:
    """At a position's home: choose a move, and leave a virtual loss on it."""
    cdef int span
    rank.steps += 1
    go_to(plan, job)
    # The rules come before the node, because a repetition ends this path and not the others.
    if job.depth == MAX_TREE_DEPTH or (job.depth and plan.game.outcome(&span) != NO_SCORE):
        return send_leaf(rank, job)
    cdef Node* node = node_of(rank, job)
    if node and node.proof != NO_SCORE:
        return finish_playout(rank, job, LeafValue(win_rate_of_proof(node.proof), node.proof))
    cdef Choice choice
    cdef bint widens = plan.parts.expansion != ALL_CHILDREN and not (node and node.count == node.moves)
    cdef Node* wider = with_new_edge(rank, node) if widens else NULL
    if wider:
        node, choice = wider, Choice(wider.count - 1, UNTRIED, 0)
    elif node:
        choice = choose(node, job.c, plan.virtual_loss)
    else:
        return send_leaf(rank, job)
    cdef Edge* edge = &edges_of(node)[choice.index]
    cdef Step* step = extend_path(plan, job, node, choice.index)
    # A position gets its node at the second visit, so the first has no reason to go to its home.
    cdef bint is_first = not edge.tally.visits + edge.virtual_loss
    step.lease = lease_of(edge, plan.lease)
    if plan.parts.minimax_share:
        set_least_value(step, edge, choice)
    else:
        set_threshold(step, edge, choice, wins_of(edge, plan.virtual_loss))
    edge.virtual_loss += 1
    node.visits += 1
    count_node(plan.game.meter)
    rank.deepest = max(rank.deepest, job.depth)
    if is_first:
        return send_leaf(rank, job)
    post(rank, job, SEARCH, home_of(rank, plan.game.key()))
    return 0


cdef inline int send_leaf(TreeRank rank, Descent* job) noexcept nogil:
    job.refusals = MAX_REFUSALS if rank.homes < rank.ranks or rank.plan.parts.expansion == ALL_CHILDREN else 0
    post(rank, job, PLAY, job.player if rank.homes < rank.ranks else rank.number)
    return 0


cdef inline int take_leaf(TreeRank rank, Descent* job) except -1 nogil:
    """Where every rank does both, one with leaves enough passes the next one on. So none runs dry."""
    if rank.tasks.length < MAX_WAITING_LEAVES or job.refusals == MAX_REFUSALS or rank.ranks == 1:
        rank.leaves_taken += 1
        return insert(&rank.tasks, rank.leaves_taken, &job.job)
    job.refusals += 1
    cdef int other = scale_down(next_random(&rank.seed), rank.ranks - 1)
    post(rank, job, PLAY, other + (other >= rank.number))
    return 0


cdef LeafValue value_leaf(TreeRank rank, Plan plan, Descent* job) noexcept nogil:
    cdef move_t[MAX_MOVES] moves
    cdef int span = 0, outcome = plan.game.outcome(&span)
    if outcome != NO_SCORE:
        # A result that depends on the path counts, but proves nothing.
        return LeafValue(win_rate_of_proof(outcome), NO_SCORE if span else outcome)
    cdef Node* node = NULL
    if plan.parts.expansion == ALL_CHILDREN and job.depth < MAX_TREE_DEPTH:
        # Another job may have made it meanwhile.
        node = rank.store.find(plan.game.key())
        if not node:
            node = expand_all(rank, plan.game.key(), moves, plan.game.moves(moves))
    if not node:
        return evaluate_leaf(plan.game, &plan.parts, &rank.seed)
    return LeafValue(best_value(node) if node.proof == NO_SCORE else win_rate_of_proof(node.proof), node.proof)


cdef Node* expand_all(TreeRank rank, uint64_t key, const move_t* moves, int count) noexcept nogil:
    """A node with a first value for every move. NULL if the store is full, or below the root of a stopped search."""
    cdef MoveValue[MAX_MOVES] found
    cdef bint is_root = key == rank.plan.root_key
    evaluate_all_moves(rank.plan.game, &rank.plan.parts, &rank.seed, moves, count, found, is_root)
    cdef Node* node = rank.store.add(key, count, count) if is_root or not stopped(rank.meter) else NULL
    cdef int i
    if node:
        for i in range(count):
            edges_of(node)[i] = Edge(
                Tally(1, win_rate_of(found[i].score)), 0, moves[i], <int>found[i].score if found[i].proven else NO_SCORE
            )
        node.count = node.visits = count
        node.proof = proof_of(node)
    return node


# Coming back

cdef inline void send_up(TreeRank rank, Descent* job, Tally results, float value, int proof) noexcept nogil:
    """All three are for the side to move at the end of the path."""
    job.results, job.value = Tally(results.visits, results.visits - results.wins), 1 - value
    job.proof = NO_SCORE if proof == NO_SCORE else <int>one_ply_earlier(proof)
    post(rank, job, REPORT, home_of(rank, job.path[job.depth - 1].key) if job.depth > 1 else 0)


cdef int finish_playout(TreeRank rank, Descent* job, LeafValue leaf) noexcept nogil:
    rank.playouts += 1
    rank.wins += 1 - leaf.win_rate if job.depth % 2 else leaf.win_rate
    job.resume = level_to_resume(job, 1 - leaf.win_rate) if rank.plan.parts.depth_first else 0
    send_up(rank, job, Tally(1, leaf.win_rate), leaf.win_rate, leaf.proof)
    return 0


cdef inline void abandon(TreeRank rank, Descent* job) noexcept nogil:
    job.resume = 0
    send_up(rank, job, Tally(0, 0), 0, NO_SCORE)


cdef int proof_of(const Node* node) noexcept nogil:
    return combine_proofs(&edges_of(node).proof, sizeof(Edge), node.count, node.count == node.moves)


cdef inline double value_of(const Edge* edge) noexcept nogil:
    return edge.tally.wins / edge.tally.visits if edge.tally.visits else 0.5


cdef float best_value(const Node* node) noexcept nogil:
    cdef double best = 0
    cdef int i
    for i in range(node.count):
        if edges_of(node)[i].tally.wins > best * edges_of(node)[i].tally.visits:
            best = value_of(&edges_of(node)[i])
    return best


cdef void report(TreeRank rank, Descent* job) noexcept nogil:
    """At a node's home: trade the virtual loss for the results. A job that climbs on takes all that the node holds."""
    rank.reports += 1
    rank.steps += 1
    job.depth -= 1
    cdef Node* node = rank.store.find(job.path[job.depth].key)
    cdef Edge* edge = &edges_of(node)[job.path[job.depth].index]
    cdef bint climbs = job.depth > job.resume
    cdef float value = 0
    edge.virtual_loss -= 1
    node.visits += job.results.visits - 1
    add(&edge.tally, job.results)
    if job.proof != NO_SCORE and edge.proof == NO_SCORE:
        edge.proof = job.proof
        node.proof = proof_of(node)
    if rank.plan.parts.minimax_share:
        if job.results.visits:
            edge.tally.wins = job.value * edge.tally.visits
        value = best_value(node)
        climbs = rank.ranks == 1 or not choices_hold(job, 1 - value)
    if job.depth:
        add(&node.held, job.results)
        if climbs or node.proof != NO_SCORE or rank.is_recalled:
            send_up(rank, job, node.held, value, node.proof)
            node.held = Tally(0, 0)
            return
    post(rank, job, SEARCH, rank.number)


# The root

cdef inline Node* root_of(TreeRank rank) noexcept nogil:
    return rank.store.find(rank.plan.root_key)


cdef int add_jobs(TreeRank rank, Plan plan) except -1 nogil:
    """A young tree is spoilt by more jobs than it needs to keep the ranks busy."""
    cdef int players = plan.ranks - plan.homes
    cdef int64_t wanted = players + root_of(rank).visits // plan.visits_per_job if players else plan.jobs
    cdef Descent* job
    while rank.jobs_made < min(wanted, plan.jobs):
        job = <Descent*>new_job(rank, SEARCH, 0)
        job.depth, job.player = 0, plan.homes + rank.jobs_made % players if players else 0
        rank.jobs_made += 1
        rank.jobs_out += 1
        post(rank, job, SEARCH, 0)
    return 0


cdef int leave_root(TreeRank rank, Plan plan, Descent* job) except -1 nogil:
    if rank.is_recalled or root_of(rank).proof != NO_SCORE:
        rank.jobs_out -= 1
        rank.round_is_over = not rank.jobs_out
        free(job)
        return 0
    job.c = plan.parts.c * (1 - progress_of(rank.meter) if plan.parts.exploration == ANNEALED else 1)
    add_jobs(rank, plan)
    return search(rank, plan, job)


cdef void trace_pv(TreeRank rank, Plan plan, Descent* job) noexcept nogil:
    """One step of the principal variation (PV)."""
    go_to(plan, job)
    cdef Node* node = rank.store.find(plan.game.key())
    cdef int i, span, best = 0
    if not node or job.depth == MAX_PV_LENGTH or plan.game.outcome(&span) != NO_SCORE:
        post(rank, job, PV_REPLY, 0)
        return
    for i in range(node.count):
        if preference(plan, &edges_of(node)[i]) > preference(plan, &edges_of(node)[best]):
            best = i
    extend_path(plan, job, node, best)
    post(rank, job, PV_QUERY, home_of(rank, plan.game.key()))


cdef inline double preference(Plan plan, const Edge* edge) noexcept nogil:
    if edge.proof != NO_SCORE and edge.proof != DRAW:
        return edge.proof * 1e12
    return value_of(edge) if plan.parts.minimax_share else edge.tally.visits


@cython.final
cdef class TreeRank(Rank):
    """It goes on with the tree that the store holds. Rank 0 must call `set_root`."""

    cdef Plan plan
    cdef uint64_t seed
    cdef Queue pv_replies
    cdef bint is_recalled
    cdef int64_t leaves_taken
    cdef int jobs_made
    cdef readonly Store store
    cdef readonly int jobs_out, deepest
    cdef readonly int64_t reports, playouts
    cdef readonly double wins  # of the side to move at the root

    def __init__(self, Plan plan not None, int number, Store store not None, seed):
        super().__init__(number, plan.ranks)
        self.plan, self.store, self.seed = plan, store, hash((seed, number)) % (1 << 64)
        self.homes, self.job_room, self.meter = plan.homes, sizeof(Descent), plan.game.meter
        store.begin_search()

    def __dealloc__(self):
        free_all(&self.pv_replies)

    cdef int handle(self, Job* job) except -1 nogil:
        cdef Descent* descent = <Descent*>job
        if job.type == REPORT:
            report(self, descent)
        elif job.type == PV_QUERY:
            trace_pv(self, self.plan, descent)
        elif job.type == PV_REPLY:
            push(&self.pv_replies, job)
        elif job.type == RECALL:
            free(job)
            self.is_recalled = True
            while self.tasks.length:
                abandon(self, <Descent*>take_first(&self.tasks))
        elif not descent.depth:
            leave_root(self, self.plan, descent)
        elif self.is_recalled:
            abandon(self, descent)
        elif job.type == SEARCH:
            search(self, self.plan, descent)
        else:
            take_leaf(self, descent)
        return 0

    cdef int work(self, Job* job) except -1 nogil:
        cdef int64_t began = microseconds() if self.plan.playout_microseconds else 0
        go_to(self.plan, <Descent*>job)
        cdef LeafValue leaf = value_leaf(self, self.plan, <Descent*>job)
        self.work_done += 1
        while began and microseconds() < began + self.plan.playout_microseconds:
            pass
        if stopped(self.meter):
            abandon(self, <Descent*>job)
            return 0
        return finish_playout(self, <Descent*>job, leaf)

    def set_root(self, root_moves=None):
        """Make the root, with all its edges and what the rules say of each, and send out the jobs."""
        cdef Game game = self.plan.game
        cdef move_t[MAX_MOVES] moves
        cdef int i, span, outcome, count = game.moves(moves) if root_moves is None else min(len(root_moves), MAX_MOVES)
        if self.number or not count or self.store.nodes:
            raise ValueError("only rank 0 sets a root, once, and it needs a move")
        for i in range(0 if root_moves is None else count):
            moves[i] = root_moves[i]
        cdef Node* root
        cdef Edge* edge
        if self.plan.parts.expansion == ALL_CHILDREN:
            with nogil:
                root = expand_all(self, self.plan.root_key, moves, count)
        else:
            root = self.store.add(self.plan.root_key, count, count)
            for i in range(count):
                edges_of(root)[i] = Edge(Tally(0, 0), 0, moves[untried(root, count)], NO_SCORE)
                root.count += 1
        for i in range(count):
            edge = &edges_of(root)[i]
            game.play(edge.move)
            outcome = game.outcome(&span)
            game.undo()
            if outcome != NO_SCORE:
                edge.proof = <int>one_ply_earlier(outcome)
                edge.tally.wins = win_rate_of_proof(edge.proof) * edge.tally.visits
        root.proof = proof_of(root)
        add_jobs(self, self.plan)
        self.settle()

    # For rank 0, once it has set the root.

    def recall(self):
        """Send every job back to the root. When all are there, the round is over."""
        cdef int other
        for other in range(self.ranks):
            send(self, new_job(self, RECALL, sizeof(Job)), other)
        self.settle()

    @property
    def is_proven(self):
        return root_of(self) != NULL and root_of(self).proof != NO_SCORE

    def root_stats(self):
        """Of each root move, as the root knows them now."""
        cdef Node* root = root_of(self)
        cdef Edge edge
        stats = {}
        for edge in edges_of(root)[:root.count if root else 0]:
            proof = None if edge.proof == NO_SCORE else edge.proof
            stats[self.plan.game.describe(edge.move)] = EdgeStats(edge.tally.visits, value_of(&edge), proof)
        return stats

    def request_pv(self, move):
        cdef Node* root = root_of(self)
        cdef Descent* job
        cdef int i
        for i in range(root.count if root else 0):
            if self.plan.game.describe(edges_of(root)[i].move) == move:
                job = <Descent*>new_job(self, PV_QUERY, 0)
                job.depth = 0
                extend_path(self.plan, job, root, i)
                post(self, job, PV_QUERY, home_of(self, self.plan.game.key()))
        self.settle()

    def received_pvs(self):
        """Those that have come back since the last call, by their first move."""
        cdef Descent* job
        cdef int i
        lines = {}
        while self.pv_replies.length:
            job = <Descent*>pop(&self.pv_replies)
            line = tuple([self.plan.game.describe(job.path[i].move) for i in range(job.depth)])
            lines[line[0]] = line
            free(job)
        return lines
