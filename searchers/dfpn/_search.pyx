"""Depth-first proof-number search: go down the most-proving child, and stay there until another looks better.

The path is an array and the search a loop, so a long mate needs no stack.
"""

from libc.stdint cimport uint64_t

from cython_ext.board cimport plies_played
from cython_ext.pieces cimport PASS
from searchers.dfpn._delayed_expansion cimport CHECKS_ONLY, Candidate
from searchers.dfpn._double_counting cimport find_double_count, pack_parent_move
from searchers.dfpn._expansion cimport expand, make_any, resolve_child, unmake_any, update_node
from searchers.dfpn._futile cimport give_back, undo_give_back
from searchers.dfpn._node cimport Child, remaining_after
from searchers.dfpn._proof_numbers cimport DISPROOF, INFINITE_NUMBER, NO_CYCLE, PROOF, is_solved
from searchers.dfpn._repetition cimport path_key, store_repetition
from searchers.dfpn._table cimport DISPROVEN, OPEN, PROVEN, Entry, store
from searchers.dfpn._threats cimport threats_key
from searchers.thread cimport count_node, stopped


cdef inline bint is_below_thresholds(const Node* node) noexcept nogil:
    return node.result.number[PROOF] < node.threshold[PROOF] and node.result.number[DISPROOF] < node.threshold[DISPROOF]


cdef inline void set_thresholds(const Node* node, Node* below) noexcept nogil:
    """The 1 + epsilon trick (Pawlewicz and Lew, 2007): search the best child until the second leads by a margin."""
    cdef int aim = node.aim
    cdef uint64_t overtaken = node.second + <uint64_t>node.second // 4 + 1
    below.threshold[aim] = min(<uint64_t>node.threshold[aim], overtaken)
    below.threshold[aim ^ 1] = node.threshold[aim ^ 1] - node.others


cdef inline void raise_thresholds(Node* node) noexcept nogil:
    """The threshold controlling algorithm (TCA; Kishimoto, 2010).

    Around a cycle the numbers feed on each other, and the search could loop for ever without expanding a new node.
    So below an old child, one that was seen nearer the root, the thresholds are raised until a new node is expanded.
    """
    cdef int aim
    for aim in range(2):
        node.threshold[aim] = max(node.threshold[aim], node.result.number[aim] + 1)


cdef inline void descend(Path* path, Node* node, Meter* meter) noexcept nogil:
    cdef const Child* child = node.best
    cdef const Candidate* candidate = &node.candidates[child.index]
    cdef Node* below = node + 1
    below.board_key, below.hand, below.merged = child.board_key, child.hand, child.merged
    below.path = path_key(node.path, child.board_key, child.hand)
    below.aim, below.ply, below.remaining = node.aim ^ 1, node.ply + 1, remaining_after(node, candidate)
    below.threats, below.after_interposition = candidate.threats, candidate.futile and node.aim == DISPROOF
    below.candidates, below.children = node.candidates + node.total, node.children + node.open
    below.nodes_before = meter.nodes
    below.tca = node.tca
    node.tca = False
    set_thresholds(node, below)
    make_any(&path.board, candidate.move)
    if candidate.futile and node.aim == PROOF:
        give_back(&path.board)
    count_node(meter)
    expand(path, below)
    if is_solved(&below.result):
        return
    below.tca &= child.hit
    if below.tca:
        raise_thresholds(below)
    if is_below_thresholds(below) and below.threats == CHECKS_ONLY:
        find_double_count(path, below)


cdef inline int logarithm(uint64_t nodes) noexcept nogil:
    cdef int bits = 0
    while nodes >> bits:
        bits += 1
    return bits


cdef inline void store_node(Path* path, const Node* node, const Meter* meter) noexcept nogil:
    cdef Entry entry
    cdef int work = logarithm(meter.nodes - node.nodes_before)
    entry.board_key, entry.hand, entry.plies, entry.state = node.board_key, node.hand, node.ply, OPEN
    entry.number[PROOF], entry.number[DISPROOF] = node.result.number[PROOF], node.result.number[DISPROOF]
    entry.parent_move = pack_parent_move(path.board.now.move, path.board.now.moved, path.board.now.captured)
    if path.board.now.move == PASS:
        entry.parent_move = 0
    entry.merged = node.merged
    entry.flag = node.result.cycle != NO_CYCLE
    if entry.flag:
        store_repetition(path.table, node.path, &node.result)
        entry.number[PROOF] = entry.number[DISPROOF] = 1
    elif is_solved(&node.result):
        entry.hand, entry.plies, entry.flag = node.result.hand, node.result.plies, node.result.pawn_barred
        entry.state = DISPROVEN if node.result.number[PROOF] else PROVEN
    store(path.table, &entry, work + (entry.state == PROVEN))


cdef inline void ascend(Path* path, Node* node, const Meter* meter) noexcept nogil:
    """From the node below back to `node`."""
    cdef Child* child = node.best
    store_node(path, node + 1, meter)
    if node.candidates[child.index].futile and node.aim == PROOF:
        undo_give_back(&path.board)
    unmake_any(&path.board)
    child.result, child.merged, child.hit = node[1].result, node[1].merged, True
    if not resolve_child(path, node, child):
        node.open -= 1
        child[0] = node.children[node.open]
    update_node(path, node)


cdef const Node* search(Path* path, Meter* meter, int plies, int threats, int64_t last_node) noexcept nogil:
    path.first_ply = plies_played(&path.board)
    cdef Node* root = &path.nodes[path.first_ply]
    root.aim, root.threats, root.after_interposition = path.first_ply % 2, threats, False
    root.board_key = path.board.now.board_key ^ threats_key(threats)
    root.hand = path.board.hands[path.board.turn ^ root.aim]
    root.path = path_key(path.first_ply, root.board_key, root.hand)
    root.ply, root.remaining, root.merged, root.tca = path.first_ply, plies, 0, False
    root.candidates, root.children = path.nodes[0].candidates, path.nodes[0].children
    root.threshold[PROOF] = root.threshold[DISPROOF] = INFINITE_NUMBER
    expand(path, root)

    cdef Node* node = root
    while True:
        if is_below_thresholds(node) and meter.nodes < last_node and not stopped(meter):
            descend(path, node, meter)
            node += 1
        elif node == root:
            return root
        else:
            node -= 1
            ascend(path, node, meter)
