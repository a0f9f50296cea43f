import pytest
from random_games import MATSURI, START, play, varied_positions
from sane_networks import sane_network

from cython_ext import (
    EnteringKingRule,
    Evaluation,
    Handcrafted,
    Move,
    Position,
    Rules,
    TranspositionTable,
    load_network,
)
from engine.core.threads import ThreadPool
from searchers import Limits, analyse
from searchers.alphabeta import AlphaBeta
from searchers.search import new_search


class Unpruned(AlphaBeta):
    _selective = False


def test_without_pruning_the_scores_are_those_of_minimax():
    positions = [position.copy() for position in varied_positions(4, 90) if position.legal_moves()][::12]
    assert len(positions) > 15
    for position in positions:
        moves = len(position.legal_moves())
        limits = Limits(depth=4 if position.perft(2) < 1200 else 3 if moves < 80 else 2, multipv=3)
        plain, quick = analyse(position, limits, "minimax"), analyse(position, limits, Unpruned)
        depth = plain.lines[0].depth
        quick = quick if depth == limits.depth else analyse(position, limits._replace(depth=depth), Unpruned)
        assert [line.score for line in quick.lines] == [line.score for line in plain.lines], position


def test_without_pruning_four_threads_agree_with_one():
    searcher, pool, limits = Unpruned(), ThreadPool(4, lambda: None), Limits(depth=5)
    positions = [position.copy() for position in varied_positions(2, 40) if position.perft(2) < 1500][::6]
    assert positions
    for position in positions:
        workers = pool.workers_for(searcher, on_clock=False)
        search = new_search(position, limits, TranspositionTable(4), Handcrafted(), workers=workers)
        alone = analyse(position, limits, Unpruned, evaluation=Handcrafted())
        assert search.lines_for(searcher.think(search.thread(0)))[0].score == alone.lines[0].score, position
        assert workers.failure is None
    pool.close()


def test_alpha_beta_needs_far_fewer_nodes_than_minimax():
    limits = Limits(depth=4)
    assert analyse(Position(), limits, Unpruned).nodes * 20 < analyse(Position(), limits, "minimax").nodes


def test_a_node_limit_is_met_exactly_and_the_search_repeats():
    first, second = (analyse(Position(MATSURI), Limits(nodes=30_000)) for _ in range(2))
    assert first == second
    assert first.nodes == 30_000


def test_every_line_is_legal_and_the_best_comes_first():
    for position in [position.copy() for position in varied_positions(4, 100) if position.legal_moves()][::25]:
        lines = analyse(position, Limits(depth=6, multipv=3)).lines
        assert len({line.pv[0] for line in lines}) == min(3, len(position.legal_moves()))
        assert [line.score for line in lines] == sorted((line.score for line in lines), reverse=True)
        for line in lines:
            assert play(position.sfen(), " ".join(map(str, line.pv))).moves == list(line.pv)


def test_it_finds_a_mate_in_three_and_sees_it_coming():
    position = Position("3sks3/9/4S4/9/9/8B/9/9/9 b S2rb4g4n4l18p 1")
    best = analyse(position, Limits(depth=8)).lines[0]
    assert (best.mate, str(best.pv[0])) == (3, "1f5b+")
    position.push(best.pv[0])
    assert analyse(position, Limits(depth=8)).lines[0].mate == -2


def is_mated_within(position, plies):
    """By brute force, for the side to move, in 0 or 2 plies."""
    for move in position.legal_moves():
        position.push(move)
        survives = not plies or not position.mate_in_one()
        position.pop()
        if survives:
            return False
    return True


def test_it_finds_short_mates_from_games_and_they_are_real(shared_data):
    rows = [line.split("\t") for line in (shared_data / "tsume.tsv").read_text().splitlines()]
    problems = [Position(row[2]) for row in rows if row[0] == "game" and row[3] in ("3", "5")][::4]
    lines = [analyse(position, Limits(nodes=60_000)).lines[0] for position in problems]
    assert sum(line.mate is not None for line in lines) >= 0.9 * len(problems)
    for position, line in zip(problems, lines, strict=True):
        if line.mate in (1, 3):
            position.push(line.pv[0])
            assert is_mated_within(position, line.mate - 1), position


def test_it_follows_long_mating_attacks_through_their_sacrifices(shared_data):
    rows = [line.split("\t") for line in (shared_data / "tsume.tsv").read_text().splitlines()]
    problems = [Position(row[2]) for row in rows if row[0] == "game" and int(row[3]) >= 7][::2]
    lines = [analyse(position, Limits(nodes=30_000)).lines[0] for position in problems]
    assert sum(line.mate is not None for line in lines) >= 0.72 * len(problems)


def test_it_does_not_take_a_defended_pawn_at_the_horizon():
    assert analyse(Position("4k4/9/4g4/4p4/9/9/9/4R4/4K4 b - 1"), Limits(depth=1)).move != Move("5h5d")


def test_it_turns_off_from_perpetual_check():
    position = play("8k/9/9/9/9/9/9/9/K7R w - 1", "1a2a 1i2i 2a1a 2i1i " * 2 + "1a2a 1i2i 2a1a")
    assert analyse(position, Limits(depth=6)).move != Move("2i1i")


def test_the_losing_side_repeats():
    position = play(START.replace("1B5R1", "9").replace(" - ", " br "), "5i5h 5a5b 5h5i 5b5a " * 3)
    best = analyse(position, Limits(depth=4)).lines[0]
    assert (str(best.pv[0]), best.score) == ("5i5h", 0)


@pytest.mark.parametrize(("searcher", "depth"), [("alphabeta", 10), ("minimax", 3)])
def test_it_plays_toward_a_declaration_or_a_try(searcher, depth):
    nine_entered = Position("RB2K2BR/GGSS1S3/9/9/9/9/9/9/4k4 b S2P 1")
    assert analyse(nine_entered, Limits(depth=depth), searcher).lines[0].mate == 3
    two_steps_away = Position("9/9/4K4/9/9/9/9/9/k8 b - 1", Rules(EnteringKingRule.TryRule))
    assert analyse(two_steps_away, Limits(depth=depth), searcher).lines[0].mate == 3


def test_a_lead_is_worth_nothing_past_the_move_limit():
    position = Position("4k4/9/9/9/9/9/9/9/4K4 b RB 255", Rules(max_moves=256))
    assert analyse(position, Limits(depth=5)).lines[0].score == 0


def test_a_stopped_search_does_not_take_one_lost_move_for_a_lost_position():
    position = Position("l2g1gs1l/1s1k5/pp1ppp1pp/6p2/2pP3n1/2P3P1P/PP3s1+r1/1BG1G1bNR/LNS1K2NL b 3p 43")
    for evaluation in (Handcrafted(), None):
        for nodes in range(1, 1500, 13):
            best = analyse(position, Limits(nodes=nodes), evaluation=evaluation, table=TranspositionTable(1)).lines
            assert not best or best[0].mate is None, nodes


@pytest.mark.parametrize("searcher", ["alphabeta", "hybrid"])
def test_checks_before_the_root_do_not_bind_the_checker(searcher):
    """Going back to 1a repeats the position, but Black would not check again: it would mate."""
    position = play("8k/9/9/9/5B3/9/9/9/K6R1 b G 1", "2i1i 1a2a 1i2i")
    assert analyse(position, Limits(nodes=20_000), searcher).lines[0].score < 0


def test_an_evaluation_without_an_evaluator_raises():
    class Empty(Evaluation):
        def evaluator(self):
            return None

    with pytest.raises(TypeError):
        analyse(Position(), Limits(depth=2), evaluation=Empty())


@pytest.fixture
def nn_bin(tmp_path):
    (tmp_path / "nn.bin").write_bytes(sane_network("kp_256x2-32-32"))
    return load_network(tmp_path)


@pytest.mark.parametrize("searcher", ["alphabeta", "tds-alphabeta"])
def test_an_nn_bin_is_searched_on_the_scale_of_the_margins_and_reported_on_its_own(nn_bin, searcher):
    class Shrunk(Evaluation):
        def evaluate(self, position):
            return int(evaluator.evaluate(position) * 146 / 256)

    evaluator, position = nn_bin.evaluator(), play(START.replace("1r5b1", "9"), "7g7f 3c3d")
    direct, shrunk = (analyse(position, Limits(depth=6), searcher, evaluation=each) for each in (nn_bin, Shrunk()))
    assert (direct.nodes, direct.lines[0].pv) == (shrunk.nodes, shrunk.lines[0].pv)
    assert direct.lines[0].score == shrunk.lines[0].score * 256 // 146 > 1000


@pytest.mark.parametrize("draw_score", [0, -1, 33])
def test_a_draw_keeps_its_score_with_an_nn_bin(nn_bin, draw_score):
    position = play(START.replace("1B5R1", "9").replace(" - ", " br "), "5i5h 5a5b 5h5i 5b5a " * 3)
    assert analyse(position, Limits(depth=4, draw_score=draw_score), evaluation=nn_bin).lines[0].score == draw_score


def test_a_mate_keeps_its_length_with_an_nn_bin(nn_bin):
    position = Position("3sks3/9/4S4/9/9/8B/9/9/9 b S2rb4g4n4l18p 1")
    assert analyse(position, Limits(depth=8), evaluation=nn_bin).lines[0].mate == 3
