# What self-play, a tree's leaves and TDS cimport, to drive the search themselves.

from searchers.alphabeta._deepening cimport Deepener  # no-cython-lint
from searchers.alphabeta._search cimport search  # no-cython-lint
from searchers.alphabeta._split cimport MoveList, close_node, list_all_moves, open_node, stored_line  # no-cython-lint
from searchers.alphabeta._worker cimport MAX_DEPTH, MAX_PLY, Worker, evaluate, reported_score  # no-cython-lint
