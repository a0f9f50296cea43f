from searchers.tree.reading import EdgeStats
from searchers.tree.root_merge import RootMerger


class FakeCommunicator:
    """Every message goes to rank 0."""

    ranks = 3

    def __init__(self, rank, messages):
        self.rank, self.messages = rank, messages

    def send(self, messages):
        self.messages += [message for _, message in messages]

    def receive(self, most):
        return [self.messages.pop(0) for _ in self.messages[:most]] if self.rank == 0 else []


def test_rank_0_merges_the_latest_statistics_of_each_rank():
    messages = []
    first, second, third = (RootMerger(FakeCommunicator(rank, messages)) for rank in range(3))
    second.merge([EdgeStats(1, 0.0, None), EdgeStats(1, 0.0, None)])
    second.merge([EdgeStats(30, 0.5, None), EdgeStats(5, 0.25, None)])
    third.merge([EdgeStats(60, 0.75, None), EdgeStats(1, 1.0, 31_995)])
    for merger in (second, third, first):
        merger.exchange()
    assert first.merge([EdgeStats(10, 0.0, None), EdgeStats(4, 0.5, None)]) == [(100, 0.6, None), (10, 1.0, 31_995)]
