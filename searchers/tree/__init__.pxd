# What TDS cimports: it has its own nodes and selection, and shares the games, the leaves and the proofs.

from searchers.tree._game cimport MAX_TREE_DEPTH, Game  # no-cython-lint
from searchers.tree._leaves cimport LeafValue, evaluate_leaf  # no-cython-lint
from searchers.tree._parts cimport Parts  # no-cython-lint
from searchers.tree._solver cimport combine_proofs, win_rate_of_proof  # no-cython-lint
