import pytest
from random_games import START, play

from cython_ext import Color, Ending, EnteringKingRule, Outcome, Position, Rules

SHUFFLE = "5i5h 5a5b 5h5i 5b5a "
ENTERED = "RB2K2BR/GGSS1SS2/9/9/9/9/9/9/4k4 b {} 1"


def test_the_fourth_occurrence_is_a_draw():
    position = play(START, SHUFFLE * 3)
    assert position.outcome() == Outcome(Ending.REPETITION, None)
    while position.moves:
        position.pop()
        assert position.outcome() is None


def test_repetition_is_found_across_a_long_game():
    out = "5i4h 5a4b 4h3h 4b3b 3h4h 3b4b 2h1h 8b9b 1h2h 9b8b 4h5h 4b5b 5h6h 5b6b 6h7h 6b7b 7h6h 7b6b 6h5i 6b5a "
    assert play(START, out * 3).outcome() == Outcome(Ending.REPETITION, None)


@pytest.mark.parametrize(
    ("sfen", "cycle"),
    [("8k/9/9/9/9/9/9/9/K6R1 b - 1", "2i1i 1a2a 1i2i 2a1a "), ("8k/9/9/9/9/9/9/9/K7R w - 1", "1a2a 1i2i 2a1a 2i1i ")],
)
def test_perpetual_check_loses_whoever_moves_last(sfen, cycle):
    position = play(sfen, cycle * 3)
    assert position.outcome() == Outcome(Ending.PERPETUAL_CHECK, Color.WHITE)
    while position.moves:
        position.pop()
        assert position.outcome() is None


def test_one_quiet_cycle_makes_it_a_draw():
    moves = "2i3i 1a1b 3i2i 1b1a " + "2i1i 1a2a 1i2i 2a1a " * 2
    assert play("8k/9/9/9/9/9/9/9/K6R1 b - 1", moves).outcome() == Outcome(Ending.REPETITION, None)


def test_the_same_board_with_other_hands_is_no_repetition():
    position = play("4k4/9/9/9/9/9/9/9/4K4 b 3P 1", "P*5b 5a5b 5i5h 5b4a 5h4i 4a4b 4i5i 4b5a " * 3)
    assert position.outcome() is None


def test_the_search_sees_a_better_or_worse_hand(primitives):
    position = play("4k4/9/9/9/9/9/9/9/4K4 b P 1", "P*5b 5a5b 5i5h 5b4a 5h4i 4a4b 4i5i 4b5a")
    assert primitives.ruled_score(position, 8) == -28000
    assert primitives.ruled_score(position, 7) is None
    position = play("4k4/9/9/9/9/9/9/9/4K4 w P 1", "5a4a P*4b 4a4b 5i5h 4b5b 5h4i 5b5a 4i5i")
    assert primitives.ruled_score(position, 8) == 28000


def test_no_repetition_reaches_across_a_pass():
    assert play(START, "pass " * 20).outcome() is None


def turned(sfen):
    board, turn, hands, number = sfen.split()
    rows = ["".join(reversed(row)) for row in reversed(board.swapcase().split("/"))]
    return f"{'/'.join(rows)} {'w' if turn == 'b' else 'b'} {hands.swapcase()} {number}"


@pytest.mark.parametrize(
    ("sfen", "rules"),
    [
        (ENTERED.format("2P2g4n4l16p"), "CSARule27 CSARule27H"),
        (ENTERED.format("P2g4n4l17p"), ""),
        ("RB2K2BR/GGSS1S3/9/9/9/9/9/9/4k4 b S2P2g4n4l16p 1", ""),
        (ENTERED.format("4P2g4n4l14p"), "CSARule27 CSARule27H"),
        (ENTERED.format("5P2g4n4l13p"), "CSARule27 CSARule27H CSARule24 CSARule24H"),
        (ENTERED.format("P"), ""),
        ("RB2Kg1BR/GGSS1SS2/9/9/9/9/9/9/4k4 b 9P 1", ""),
        ("RB5BR/GGSS1SS2/9/4K4/9/9/9/9/4k4 b 9P 1", ""),
        (turned(ENTERED.format("P2g4n4l17p")), "CSARule27 CSARule27H"),
        (turned(ENTERED.format("2g4n4l18p")), ""),
        (turned(ENTERED.format("2g4n3l18p")), "CSARule27H"),
        (turned(ENTERED.format("2g3n18p")), "CSARule27H CSARule24H"),
    ],
)
def test_declaration(sfen, rules):
    allowed = {rule.name for rule in EnteringKingRule if Position(sfen, Rules(rule)).can_declare()}
    assert allowed == set(rules.split())


def test_a_declaration_is_an_outcome():
    assert Position(ENTERED.format("2P2g4n4l16p")).outcome() == Outcome(Ending.DECLARATION, Color.BLACK)


def test_the_try_rule():
    sfen = "9/4K4/9/9/9/9/9/4k4/9 b - 1"
    rules = Rules(EnteringKingRule.TryRule)
    assert play(sfen, "5b5a", rules=rules).outcome() == Outcome(Ending.TRY, Color.BLACK)
    assert play(sfen, "5b4b 5h5i", rules=rules).outcome() == Outcome(Ending.TRY, Color.WHITE)
    assert play(sfen, "5b5a").outcome() is None


def test_the_move_limit_yields_to_a_mate_on_the_last_move():
    sfen, rules = "4k4/9/4P4/9/9/9/9/9/4K4 b G 256", Rules(max_moves=256)
    assert Position(sfen, rules).outcome() is None
    assert play(sfen, "5i5h", rules=rules).outcome() == Outcome(Ending.MOVE_LIMIT, None)
    assert play(sfen, "G*5b", rules=rules).outcome() == Outcome(Ending.CHECKMATE, Color.BLACK)


def test_no_legal_move_loses_even_without_check():
    assert Position("8k/6G2/8G/9/9/9/9/9/K8 w - 1").outcome() == Outcome(Ending.NO_MOVES, Color.BLACK)
