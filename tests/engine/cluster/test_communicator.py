from engine.cluster.communicator import RankCommunicator
from engine.cluster.transport import Envelope


class Loopback:
    """Both ends of a transport, in one process."""

    rank, ranks = 0, 2

    def __init__(self):
        self.envelopes = []

    def send(self, rank, tag, data):
        self.envelopes.append(Envelope(rank, tag, data))

    def poll(self):
        return self.envelopes.pop(0) if self.envelopes else None


def test_a_message_counts_only_in_the_search_that_sent_it():
    transport = Loopback()
    sender, receiver = RankCommunicator(transport), RankCommunicator(transport)
    for search in range(3000):
        sender.begin_command()
        sender.send([(0, b"early %d" % search)])
        assert receiver.receive(9) == []
        receiver.begin_command()
        sender.send([(0, b"in time")])
        assert receiver.receive(9) == [b"early %d" % search, b"in time"]
        sender.send([(0, b"late")])
        late = transport.envelopes.pop()
        for communicator in (sender, receiver):
            communicator.begin_command()
        transport.envelopes.append(late)
        assert receiver.receive(9) == []
