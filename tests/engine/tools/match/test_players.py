from unittest.mock import Mock

from engine.tools.match.players import Player, handshake


def test_usi_hash_reaches_an_engine_that_calls_it_hash():
    engine = Mock()
    engine.greet.return_value = ["option name Hash type spin default 16 min 1 max 999", "usiok"]
    engine.configure.return_value = []
    handshake(engine, Player("peer", "./peer", {"USI_Hash": "512"}), {"Hash": "64", "USI_Hash": "64"})
    engine.configure.assert_called_once_with({"Hash": "512"})
