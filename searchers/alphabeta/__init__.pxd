# What self-play and a tree's leaves cimport, to drive the search themselves.

from searchers.alphabeta._deepening cimport Deepener  # no-cython-lint
from searchers.alphabeta._search cimport search  # no-cython-lint
from searchers.alphabeta._worker cimport MAX_DEPTH, MAX_PLY, Worker, evaluate  # no-cython-lint
