from random_games import START, play

from engine.cluster import protocol
from searchers import Limits, analyse


def test_a_game_and_its_lines_survive_a_round_trip():
    position = play(START, "7g7f pass 8h3c+ 2b3c")
    lines = analyse(position, Limits(depth=3, multipv=2)).lines
    sent = protocol.decode(
        b"noise" + protocol.encode({"at": protocol.pack_position(position), "is": protocol.pack_lines(lines)})
    )
    arrived = protocol.unpack_position(*sent["at"])
    assert (arrived.sfen(), arrived.moves, arrived.rules) == (position.sfen(), position.moves, position.rules)
    assert tuple(protocol.unpack_lines(sent["is"])) == lines
