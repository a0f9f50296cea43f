"""The rules of shogi, the transposition table and the evaluation, which every searcher shares."""

from cython_ext.evaluator import Evaluation, Evaluator
from cython_ext.game import Color, Ending, EnteringKingRule, IllegalMoveError, NotationError, Outcome, Repetition, Rules
from cython_ext.handcrafted import Handcrafted
from cython_ext.nnue.files import NetworkError, load_network
from cython_ext.notation import PIECES, SQUARES
from cython_ext.planes import move_label, write_labels, write_planes
from cython_ext.position import Move, Position
from cython_ext.table import TranspositionTable

__all__ = [
    "PIECES",
    "SQUARES",
    "Color",
    "Ending",
    "EnteringKingRule",
    "Evaluation",
    "Evaluator",
    "Handcrafted",
    "IllegalMoveError",
    "Move",
    "NetworkError",
    "NotationError",
    "Outcome",
    "Position",
    "Repetition",
    "Rules",
    "TranspositionTable",
    "load_network",
    "move_label",
    "write_labels",
    "write_planes",
]
