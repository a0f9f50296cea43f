import cshogi
import pytest
from random_games import MATSURI, ONE_KING, START, play, texts, varied_positions, wander

from cython_ext import Position

MOST_MOVES = "R8/2K1S1SSk/4B4/9/9/9/9/9/1L1L1L3 b RBGSNLP3g3n17p 1"


@pytest.mark.parametrize(
    ("sfen", "counts"), [(START, [1, 30, 900, 25470, 719731]), (MATSURI, [1, 207, 28684]), (MOST_MOVES, [1, 593])]
)
def test_perft(sfen, counts):
    assert [Position(sfen).perft(depth) for depth in range(len(counts))] == counts


def test_published_perft_figures(shared_data, request):
    most = float("inf") if request.config.getoption("--exhaustive") else 30_000_000
    rows = [line.split("\t") for line in (shared_data / "perft.tsv").read_text().splitlines() if line[0] != "#"]
    rows = [row for row in rows if int(row[2]) <= most]
    assert len(rows) > 300
    for sfen, depth, nodes, _ in rows:
        assert Position(sfen).perft(int(depth)) == int(nodes), sfen


@pytest.mark.parametrize("sfen", [START, MATSURI])
def test_random_games_agree_with_cshogi(sfen):
    for seed in range(40):
        for position in wander(seed, 250, sfen):
            board = cshogi.Board(position.sfen())
            assert texts(position.legal_moves()) == sorted(map(cshogi.move_to_usi, board.legal_moves)), position
            assert position.in_check() == board.is_check()
            assert position.sfen() == board.sfen()


def test_the_stages_make_up_the_legal_moves(primitives):
    for position in varied_positions(24):
        if position.in_check():
            staged = primitives.generate(position, "evasions")
        else:
            captures, quiets = primitives.generate(position, "captures"), primitives.generate(position, "quiets")
            assert all(position.piece_at(move.to_square) for move in captures)
            assert not any(position.piece_at(move.to_square) for move in quiets)
            staged = captures + quiets
        assert texts(staged) == texts(position.legal_moves())


def test_checks_and_keys_are_known_before_the_move_is_made(primitives):
    for position in varied_positions(24):
        checks = []
        for move in position.legal_moves():
            predicted = primitives.check_and_key_after(position, move)
            position.push(move)
            assert predicted == (position.in_check(), position.key), (position, move)
            checks += [move] * position.in_check()
            position.pop()
        assert texts(primitives.generate(position, "checks")) == texts(checks), position


def test_the_search_skips_only_pointless_non_promotions(primitives):
    position = Position("4k4/9/9/P6LS/9/9/9/1B5R1/4K4 b - 1")
    skipped = set(texts(position.legal_moves())) - set(texts(primitives.generate(position, "legal", False)))
    assert skipped == {"9d9c", "2d2b", "8h3c", "8h2b", "8h1a"}


def test_no_stray_code_passes_for_a_legal_move(primitives):
    for position in varied_positions(8):
        assert texts(primitives.legal_codes(position)) == texts(position.legal_moves()), position


@pytest.mark.parametrize(
    ("sfen", "legal", "illegal", "count"),
    [
        pytest.param("ks6R/9/1G7/9/9/9/9/9/8K b P 1", "", "P*9b", 106, id="pawn-drop mate, defender pinned"),
        pytest.param("ks7/9/1G7/9/9/9/9/9/8K b P 1", "P*9b", "", None, id="pawn drop that can be taken"),
        pytest.param("kn7/9/PG7/9/9/9/9/9/8K b - 1", "9c9b", "", None, id="mate by a pushed pawn"),
        pytest.param("kn7/9/1G7/9/9/9/9/9/9 b P 1", "", "P*9b", 76, id="pawn-drop mate, one king"),
        pytest.param("4k4/9/2p6/9/9/6+P2/P8/9/4K4 b P 1", "P*7e P*3e", "P*9e P*1a", 73, id="two pawns"),
        pytest.param("4k4/8P/2S6/N8/9/9/9/9/4K4 b - 1", "7c6d+ 7c6d 1b1a+ 9d8b+", "1b1a 9d8b", 17, id="promotion"),
        pytest.param("9/7pp/7lk/9/8L/9/9/9/K8 w - 1", "1c2d", "1c1d", None, id="no escape along the check"),
        pytest.param("4k4/9/9/9/9/9/9/9/4K4 b NL 1", "L*1b N*1c", "L*1a N*1a N*1b", None, id="dead drops"),
    ],
)
def test_special_rules_by_both_paths(primitives, sfen, legal, illegal, count):
    position = Position(sfen)
    listed = texts(position.legal_moves())
    assert listed == texts(primitives.legal_codes(position))
    assert all(move in listed for move in legal.split())
    assert not any(move in listed for move in illegal.split())
    assert count in (None, len(listed))


def test_a_capturable_king_stays_on_the_board():
    position = Position("4k4/9/9/9/4R4/9/9/9/4K4 b - 1")
    assert not position.is_legal("5e5a+")
    position.push("5i4i")
    assert position.in_check()
    assert texts(position.legal_moves()) == ["5a4a", "5a4b", "5a6a", "5a6b"]


def test_a_side_without_a_king_moves_freely():
    assert not any(position.in_check() for position in wander(1, 200, ONE_KING) if position.turn == 0)


def test_mate_in_one(primitives):
    found = missed = 0
    for position in varied_positions(60):
        mates = []
        for move in primitives.generate(position, "checks"):
            position.push(move)
            mates += [move] * (not position.legal_moves())
            position.pop()
        assert position.mate_in_one() in (mates or [None])
        if not position.in_check():
            quick = primitives.quick_mate(position)
            assert quick in [*mates, None], position
            found += quick is not None
            missed += bool(mates) and quick is None
    assert found > 3 * missed > 0


@pytest.mark.parametrize(
    ("sfen", "move", "gain"),
    [
        pytest.param("4k4/9/9/4p4/4P4/9/9/9/4K4 b - 1", "5e5d", 200, id="free pawn"),
        pytest.param("4k4/9/4g4/4p4/4S4/9/9/9/4K4 b - 1", "5e5d", -800, id="silver for a pawn"),
        pytest.param("4k4/9/4g4/4p4/4P4/9/9/9/K3L4 b - 1", "5e5d", 200, id="lance behind"),
        pytest.param("4k4/9/4p4/9/9/9/9/9/4K4 b G 1", "G*5d", -1150, id="drop before a pawn"),
        pytest.param("4k4/9/9/9/9/9/9/9/K3L4 b G 1", "G*4b", -1150, id="king takes"),
        pytest.param("4k4/9/4P4/9/9/9/9/9/K8 b G 1", "G*5b", 0, id="king may not take"),
    ],
)
def test_static_exchange(primitives, sfen, move, gain):
    position = Position(sfen)
    move = play(sfen, move).pop()
    assert primitives.see_ge(position, move, gain)
    assert not primitives.see_ge(position, move, gain + 1)
