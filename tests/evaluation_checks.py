import random

from random_games import MATSURI, ONE_KING, SIX_PIECE_HANDICAP, START

from cython_ext import Position


def roam(seed, steps=400):
    """Like a search: moves, passes and take-backs, with only some positions looked at."""
    rng, position = random.Random(seed), Position((START, MATSURI, SIX_PIECE_HANDICAP, ONE_KING)[seed % 4])
    for _ in range(steps):
        moves, draw = position.legal_moves(), rng.random()
        king_moves = [move for move in moves if move.from_square and position.piece_at(move.from_square) in "Kk"]
        if position.moves and (draw < 0.2 or not moves):
            position.pop()
        elif draw < 0.25 and not position.in_check():
            position.push("pass")
        else:
            position.push(rng.choice(king_moves if draw < 0.45 and king_moves else moves))
        if rng.random() < (0.1 if seed % 3 == 0 else 0.7):
            yield position


def incremental_scores(evaluation, games=8):
    """Checks each against a score from scratch. One evaluator serves all the games."""
    evaluator, scores = evaluation.evaluator(), []
    for seed in range(games):
        for position in roam(seed):
            scores.append(evaluator.raw(position))
            assert scores[-1] == evaluation.evaluator().raw(Position(position.sfen())), position
    return scores
