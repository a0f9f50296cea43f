# What TDS cimports: it has its own nodes and selection, and shares the games, the leaves and the proofs.

from searchers.tree._game cimport MAX_TREE_DEPTH, Game, win_rate_of  # no-cython-lint
from searchers.tree._leaves cimport LeafValue, MoveValue, evaluate_all_moves, evaluate_leaf  # no-cython-lint
from searchers.tree._parts cimport ALL_CHILDREN, ANNEALED, Parts  # no-cython-lint
from searchers.tree._selection cimport progress_of  # no-cython-lint
from searchers.tree._solver cimport combine_proofs, win_rate_of_proof  # no-cython-lint
