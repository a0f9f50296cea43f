"""What alpha-beta and the trees tell their twins on other ranks."""

from cython_ext import Handcrafted, Position, TranspositionTable
from searchers import Limits
from searchers.alphabeta._deepening import Deepener
from searchers.alphabeta._gossip import Gossip, hear
from searchers.thread import _Search
from searchers.tree._reading import Figures
from searchers.tree.ballots import BallotBox


class Loop:
    """A post that gives every letter to whoever asks next."""

    ranks = 3

    def __init__(self, rank, letters):
        self.rank, self.letters = rank, letters

    def send(self, letters):
        self.letters += [letter for _, letter in letters]

    def receive(self, most):
        return [self.letters.pop(0) for _ in self.letters[:most]] if self.rank == 0 else []


def test_another_rank_hears_of_deep_entries_and_keeps_its_deeper_ones():
    position, gossip, own, other = Position(), Gossip(), TranspositionTable(4), TranspositionTable(4)
    search = _Search(position, position.legal_moves(), Limits(depth=12), own, Handcrafted())
    Deepener().run(search.thread(0), gossip)
    letter = gossip.letter()
    assert 0 < len(letter) / 16 < search.nodes / 20
    assert not gossip.letter()

    keys = []
    for move in search.lines_for(search.best_move())[0].pv:
        position.push(move)
        keys.append(position.key)
    other.store(keys[1], None, 7, 40)
    hear(other, letter)
    assert other.probe(keys[0]).depth >= own.probe(keys[0]).depth
    assert any(other.probe(key) == own.probe(key) is not None for key in keys)
    assert other.probe(keys[1]).score == 7
    assert other.probe(keys[-1]) is None


def test_rank_0_merges_the_latest_ballot_of_each_rank():
    letters = []
    first, second, third = (BallotBox(Loop(rank, letters)) for rank in range(3))
    second.cast([Figures(1, 0.0, None), Figures(1, 0.0, None)])
    second.cast([Figures(30, 0.5, None), Figures(5, 0.25, None)])
    third.cast([Figures(60, 0.75, None), Figures(1, 1.0, 31_995)])
    for box in (second, third, first):
        box.exchange()
    assert first.cast([Figures(10, 0.0, None), Figures(4, 0.5, None)]) == [(100, 0.6, None), (10, 1.0, 31_995)]
