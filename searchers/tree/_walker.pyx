"""One thread's simulations: selection, expansion, leaf evaluation and backup. Start at `simulate`."""

from libc.stdint cimport uint32_t

from cython_ext.intrinsics cimport atomic_add_16, atomic_add_32, load_acquire, store_release
from cython_ext.pieces cimport MAX_MOVES, move_t
from cython_ext.score cimport NO_SCORE, one_ply_earlier
from cython_ext.system cimport microseconds, yield_core
from searchers.thread cimport poll, stopped
from searchers.tree._backup cimport proof_of, set_proof, update_value
from searchers.tree._game cimport win_rate_of
from searchers.tree._hooks cimport back_up_with_hooks
from searchers.tree._leaf_deepening cimport back_up_depth, deepen_leaf, search_new_node, select_shallowest, stays_a_leaf
from searchers.tree._leaves cimport LeafValue, evaluate_children, evaluate_leaf
from searchers.tree._nodes cimport PRIOR_SCALE, edges_of, node_at, number_of
from searchers.tree._parts cimport ALL_CHILDREN, ANNEALED, DEEPENING, NETWORK, NEVER, PUCT
from searchers.tree._priors cimport order_edges, set_own_priors, sort_by_prior
from searchers.tree._selection cimport exploration_constant, exploration_term, progress_of, select, ucb1
from searchers.tree._solver cimport win_rate_of_proof

cdef enum:
    NODES_A_SIMULATION = 100


# Going down

cdef inline int lines_at(Walker walker, int level) noexcept nogil:
    return 1 if level else walker.lines


cdef inline void add_virtual_loss(Walker walker, Level* level, int searches) noexcept nogil:
    if walker.shares_tree:
        atomic_add_16(&level.edge.virtual_loss, searches)
        atomic_add_32(&level.node.virtual_loss, searches)


cdef inline Tally tally_of(const Edge* edge) noexcept nogil:
    return Tally(edge.visits + edge.virtual_loss, edge.value * edge.visits) if edge else Tally(-1, 0)


cdef inline bint step_down(Walker walker) noexcept nogil:
    """False if the node has no open edge."""
    cdef Level* level = &walker.path[walker.level]
    cdef double weight = exploration_constant(&walker.parts, walker.level, walker.progress)
    cdef Edge* runner_up
    if walker.hooks.has_selection:
        level.edge = walker.hooks.select(walker.game, level.node, weight, walker.level, walker.progress)
    elif walker.parts.exploration == DEEPENING:
        level.edge = select_shallowest(&walker.parts, level.node, lines_at(walker, walker.level))
    else:
        level.edge = select(&walker.parts, level.node, weight, NULL)
    if not level.edge:
        return False
    level.unreported = Tally(0, 0)
    if walker.parts.depth_first:
        level.node_visits, level.best = level.node.visits, tally_of(level.edge)
        # An untried move has no statistics to compare: after one playout, choose again.
        runner_up = select(&walker.parts, level.node, weight, level.edge) if level.edge.visits else level.edge
        level.second = tally_of(runner_up)
    add_virtual_loss(walker, level, 1)
    walker.game.play(level.edge.move)
    walker.level += 1
    walker.path[walker.level].node = NULL
    walker.deepest = max(walker.deepest, walker.level)
    return True


cdef bint isolate_cycle(Walker walker, int span) noexcept nogil:
    """Graph history interaction (GHI): a repetition holds on this path alone.

    Returns True if no other path shares the nodes within its span. Otherwise it gives this path copies of them, and
    the walk must start again.

    In P-Q-R-P, the draw is stored on R's edge, and reaches Q's. Another path may come to Q or R without P, so P is
    linked to a copy of Q with a context of 1, and that to a copy of R with a context of 2. P stays shared: every path
    to it has the cycle.
    """
    cdef int top = max(0, walker.level - span), bottom = walker.level, number
    cdef Level* level
    cdef Node* clone
    for number in range(top + 1, bottom):
        if walker.path[number].node.context < number - top:
            break
    else:
        return True
    climb_to(walker, 0)
    for number in range(top + 1, bottom):
        level = &walker.path[number]
        if level.node.context < number - top:
            clone = walker.tree.copy_node(level.node)
            if not clone:
                break
            clone.context = number - top
            store_release(&level[-1].edge.child, number_of(walker.tree, clone))
            level.edge = edges_of(clone) + (level.edge - edges_of(level.node))
    return False


cdef inline void prepare_edges(Walker walker, Node* node) noexcept nogil:
    if walker.parts.exploration == DEEPENING:
        return
    if walker.hooks.has_prior:
        walker.hooks.set_priors(walker.game, node)
        if walker.parts.exploration != PUCT:
            sort_by_prior(node)
        return
    order_edges(walker.game, &walker.parts, node)
    if walker.hooks.has_selection and node.count and not edges_of(node).prior:
        set_own_priors(walker.game, &walker.parts, node)


cdef float expand(Walker walker, Edge* edge) noexcept nogil:
    """Make the position's node. The walk ends here if all its children are evaluated at once."""
    cdef move_t[MAX_MOVES] moves
    cdef Node* node = walker.tree.new_node(walker.game.key(), moves, walker.game.moves(moves))
    cdef float win_rate = GO_ON
    if not node:
        return GIVE_UP
    if walker.parts.exploration == DEEPENING:
        search_new_node(walker.game, &walker.parts, node, 1, edge)
        win_rate = node.mean
    elif walker.parts.expansion == ALL_CHILDREN:
        win_rate = evaluate_children(walker.game, &walker.parts, &walker.seed, node, False).win_rate
        node.visits, node.mean = 1, win_rate
    else:
        node.visits, node.mean = edge.visits, 1 - edge.mean
    prepare_edges(walker, node)
    if stopped(walker.game.meter):
        return GIVE_UP
    walker.tree.publish(node)
    walker.nodes_made += 1
    link(walker, edge, node)
    return win_rate


cdef inline void link(Walker walker, Edge* edge, Node* node) noexcept nogil:
    walker.path[walker.level].node = node
    if edge.child != number_of(walker.tree, node):
        store_release(&edge.child, number_of(walker.tree, node))


cdef inline float value_leaf(Walker walker, Edge* edge) noexcept nogil:
    cdef LeafValue leaf = evaluate_leaf(walker.game, &walker.parts, &walker.seed)
    if stopped(walker.game.meter):
        return GIVE_UP
    if leaf.proof != NO_SCORE:
        set_proof(edge, <int>one_ply_earlier(leaf.proof))
    return leaf.win_rate


cdef inline Node* shared_node(Walker walker) noexcept nogil:
    """Leaves that deepen share the table's entries instead: another path's node would be of another depth."""
    return NULL if walker.parts.exploration == DEEPENING else walker.tree.find(walker.game.key())


cdef float arrive(Walker walker) noexcept nogil:
    """After a step down: the win rate of the side to move if the walk ends here, or else GO_ON or GIVE_UP."""
    cdef Edge* edge = walker.path[walker.level - 1].edge
    if edge.proof != NO_SCORE:
        return 1 - win_rate_of_proof(edge.proof)
    cdef int span = 0, outcome = walker.game.outcome(&span)
    if outcome != NO_SCORE:
        if span and not isolate_cycle(walker, span):
            return GIVE_UP
        set_proof(edge, <int>one_ply_earlier(outcome))
        return win_rate_of_proof(outcome)
    if walker.level == MAX_TREE_DEPTH:
        return win_rate_of(walker.game.value())

    cdef uint32_t number = load_acquire(&edge.child)
    cdef int above = walker.level - 1
    if walker.parts.exploration == DEEPENING:
        if stays_a_leaf(&walker.parts, edge):
            deepen_leaf(walker.game, &walker.parts, walker.path[above].node, lines_at(walker, above), edge)
            return GIVE_UP if stopped(walker.game.meter) else 1 - edge.value
    elif not number and (edge.visits < walker.parts.expand_after or walker.parts.expansion == NEVER):
        return value_leaf(walker, edge)
    cdef Node* node = node_at(walker.tree, number) if number else shared_node(walker)
    if not node:
        return UNVALUED if walker.is_batched else expand(walker, edge)
    node = walker.tree.current(node)
    if not node:
        return GIVE_UP
    link(walker, edge, node)
    return GO_ON


cdef float descend(Walker walker) noexcept nogil:
    """Go down to a leaf. Returns the win rate of the side to move there, GIVE_UP or UNVALUED."""
    cdef Node* node
    cdef float win_rate = GO_ON
    while win_rate == GO_ON:
        node = walker.path[walker.level].node
        if stopped(walker.game.meter):
            return GIVE_UP
        if node.proof != NO_SCORE or not step_down(walker):
            node.proof = proof_of(node)
            return win_rate_of_proof(node.proof) if walker.level and node.proof != NO_SCORE else GIVE_UP
        win_rate = arrive(walker)
    return win_rate


# Coming back

cdef void climb_to(Walker walker, int top) noexcept nogil:
    """Tell each edge on the way of the results under it, and hand them on to the level above."""
    cdef Level* level
    cdef Tally results
    while walker.level > top:
        walker.game.undo()
        walker.level -= 1
        walker.levels_climbed += 1
        level = &walker.path[walker.level]
        results = level.unreported
        if results.visits:
            back_up_with_hooks(
                walker.hooks, &walker.parts, level.node, level.edge, level[1].node, results.visits, results.wins
            )
            if walker.parts.exploration == DEEPENING:
                back_up_depth(
                    walker.game, &walker.parts, level.node, lines_at(walker, walker.level), level.edge, level[1].node
                )
            if walker.level:
                level[-1].unreported.visits += results.visits
                level[-1].unreported.wins += results.visits - results.wins
        add_virtual_loss(walker, level, -1)


cdef inline bint is_overtaken(Walker walker, int number) noexcept nogil:
    cdef Level* level = &walker.path[number]
    if level.second.visits <= 0:
        return level.second.visits == 0
    cdef float weight = exploration_constant(&walker.parts, number, walker.progress)
    cdef float exploration = exploration_term(weight, level.node_visits)
    return (
        ucb1(level.second.wins / level.second.visits, level.second.visits, 0, exploration)
        > ucb1(level.best.wins / level.best.visits, level.best.visits, 0, exploration)
    )


cdef int level_to_resume(Walker walker, float win_rate) noexcept nogil:
    """Depth-first UCT: count the result at every level, and find the highest at which the runner-up now leads."""
    cdef int number, resume = walker.level - 1
    cdef Level* level
    for number in range(walker.level - 1, -1, -1):
        level, win_rate = &walker.path[number], 1 - win_rate
        level.node_visits += 1
        level.best.visits += 1
        level.best.wins += win_rate
        if is_overtaken(walker, number):
            resume = number
    return resume


cdef inline void simulate(Walker walker) noexcept nogil:
    end_simulation(walker, descend(walker))


cdef void end_simulation(Walker walker, float win_rate) noexcept nogil:
    if win_rate == GIVE_UP:
        climb_to(walker, 0)
        return
    walker.simulations += 1
    walker.path[walker.level - 1].unreported.visits += 1
    walker.path[walker.level - 1].unreported.wins += 1 - win_rate
    climb_to(walker, level_to_resume(walker, win_rate) if walker.parts.depth_first else 0)
    while walker.level and walker.path[walker.level].node.proof != NO_SCORE:
        climb_to(walker, walker.level - 1)


# The walk as a whole

cdef bint is_inside(Walker walker) noexcept nogil:
    """Step out of a full half, and back in once the tree has turned to the other."""
    if walker.inside and load_acquire(&walker.tree.full):
        step_out(walker)
    if not walker.inside:
        walker.inside = walker.tree.enter()
    return walker.inside


cdef void step_out(Walker walker) noexcept nogil:
    if walker.inside:
        climb_to(walker, 0)
        walker.tree.leave()
        walker.inside = False


cdef void track_progress(Walker walker, int64_t last_simulation) noexcept nogil:
    cdef bint is_counted = last_simulation < 1LL << 62
    walker.progress = walker.simulations / <float>last_simulation if is_counted else progress_of(walker.game.meter)


cdef void value_root(Walker walker, float win_rate) noexcept nogil:
    """Its own value counts as one visit, beside those that it has inherited. Untried moves are judged by the mean."""
    cdef Node* root = walker.tree.root
    cdef double wins = win_rate, visits = 1
    cdef int i
    for i in range(root.count):
        wins += <double>edges_of(root)[i].mean * edges_of(root)[i].visits
        visits += edges_of(root)[i].visits
    root.visits, root.mean = root.visits + 1, wins / visits


cdef void init_root_edge(Walker walker, Edge* edge) noexcept nogil:
    """A root move starts with what the rules say of it, or with what earlier searches learned."""
    cdef int span
    walker.game.play(edge.move)
    cdef int outcome = walker.game.outcome(&span)
    cdef Node* node = shared_node(walker) if walker.parts.expansion != NEVER else NULL
    walker.game.undo()
    if outcome != NO_SCORE:
        set_proof(edge, <int>one_ply_earlier(outcome))
        edge.visits, edge.mean = 1, edge.value
    elif node:
        edge.child, edge.visits, edge.mean = number_of(walker.tree, node), max(1, node.visits), 1 - node.mean
        update_value(&walker.parts, edge, node)
        if walker.hooks.has_backup and edge.proof == NO_SCORE:
            edge.value = walker.hooks.backed_up_value(edge, edge.mean, node)


cdef class Walker:
    """Call `set_root`, or let another thread do so; `walk` as often as you like; and always `finish`."""

    def __cinit__(self, Tree tree not None, Game game not None, mix, seed, bint shares_tree=False, Hooks hooks=None):
        self.tree, self.game, self.parts, self.shares_tree = tree, game, mix._parts(), shares_tree
        self.hooks = Hooks(mix) if hooks is None else hooks
        self.hooks.attach(game)
        self.seed, self.lines = seed % (1 << 64), 1
        self.path[0].node = tree.root

    @property
    def nodes(self):
        """Moves made by this thread."""
        return self.game.meter.nodes

    def expect(self, milliseconds):
        """Say how long a search without a clock of its own will be, for the annealing."""
        self.game.meter.budget.clock_start = microseconds()
        self.game.meter.budget.optimum = max(1, min(int(1000 * milliseconds), 1 << 62))
        if self.parts.exploration == DEEPENING:
            # One simulation can take as long as all before it.
            self.game.meter.budget.maximum = self.game.meter.budget.optimum

    def set_root(self, root_moves=None, int lines=1):
        cdef move_t[MAX_MOVES] moves
        cdef int i, count = self.game.moves(moves) if root_moves is None else min(len(root_moves), MAX_MOVES)
        cdef Node* root = self.tree.root
        for i in range(0 if root_moves is None else count):
            moves[i] = root_moves[i]
        self.lines = min(lines, count)
        with nogil:
            self.tree.set_root(self.game.key(), moves, count)
            for i in range(count):
                init_root_edge(self, &edges_of(root)[i])
                root.visits = min(<int64_t>root.visits + edges_of(root)[i].visits, 1 << 30)
            root.proof = proof_of(root)
            if self.parts.exploration == DEEPENING:
                search_new_node(self.game, &self.parts, root, self.lines, NULL)
            elif self.parts.expansion == ALL_CHILDREN:
                root.mean = evaluate_children(self.game, &self.parts, &self.seed, root, True).win_rate
            elif self.parts.leaf == NETWORK and not self.is_batched:
                value_root(self, evaluate_leaf(self.game, &self.parts, &self.seed).win_rate)
            prepare_edges(self, root)

    def add_noise(self, double share, draw):
        """Give that share of the root's priors to noise, in proportion to what `draw()` returns for each move."""
        cdef Edge* edge = edges_of(self.tree.root)
        weights = [draw() for _ in range(self.tree.root.count)]
        total = sum(weights) or 1
        for weight in weights:
            edge.prior = max(1, int((1 - share) * edge.prior + share * PRIOR_SCALE * weight / total))
            edge += 1

    def knows_position(self):
        """Has the tree a node for the game's position?"""
        return self.tree.find(self.game.key()) != NULL

    def walk(self, simulations, milliseconds, nodes=None):
        """Until the walker has made `simulations` in all, or its meter has passed `nodes`, or for `milliseconds`.

        Returns False if there is no point in going on, as the search is stopped or the root is proven. When its
        time is up the walker is inside the tree, so that the tree may be read.
        """
        cdef int64_t last = 1 << 62 if simulations is None else simulations
        cdef int64_t last_node = 1 << 62 if nodes is None else nodes
        cdef int64_t deadline = 0 if milliseconds is None else microseconds() + <int64_t>int(1000 * milliseconds)
        cdef bint going = True
        with nogil:
            while going and self.simulations < last and self.game.meter.nodes < last_node:
                if self.parts.exploration == ANNEALED or self.hooks.has_selection:
                    track_progress(self, last)
                if is_inside(self):
                    simulate(self)
                else:
                    yield_core()
                if self.parts.exploration == DEEPENING:
                    # Its simulations grow ever longer, so a limit on their number would be none.
                    self.simulations = min(last, max(self.simulations, self.game.meter.nodes // NODES_A_SIMULATION))
                going = self.tree.root.proof == NO_SCORE and not stopped(self.game.meter)
                if deadline and self.inside and microseconds() >= deadline:
                    break
            poll(self.game.meter)
        return going

    def finish(self):
        with nogil:
            step_out(self)
