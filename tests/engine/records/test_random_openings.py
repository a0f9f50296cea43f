from cython_ext import Color, Rules
from engine.records.positions import read_position
from engine.records.random_openings import RandomOpenings


def test_random_openings_are_different_quiet_and_repeatable():
    openings = RandomOpenings(3)
    positions = [read_position(openings.get(number), Rules()) for number in range(50)]
    assert len({position.key for position in positions}) == 50
    assert not any(position.hand(side) or position.in_check() for position in positions for side in Color)
    assert RandomOpenings(3).get(7) == openings.get(7) != RandomOpenings(4).get(7)


def test_a_seed_keeps_its_openings_so_that_old_matches_resume():
    assert RandomOpenings(0).get(0) == "startpos moves 5i4h 7a6b 8g8f 8b7b 7i6h 6a5b 3g3f 5c5d"
