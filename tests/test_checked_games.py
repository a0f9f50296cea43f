import checked_games
from output_checker import complaints

OK = "info depth 1 seldepth 1 multipv {} score {} time 1 nodes 1 nps 1 hashfull 0 pv {}"


def test_games_between_the_searchers_bring_no_complaint(request):
    for record, found in checked_games.play(
        4 * request.config.getoption("fuzz"), 1, [(110, 0, 0), (500, 0, 0)], is_timed=False
    ):
        assert (found, len(record.plies) > 0) == ([], True)


def test_the_checker_finds_each_kind_of_fault():
    def says(*block, move="7g7f", position="startpos"):
        lines = [OK.format(rank, *line) for rank, line in enumerate(block, 1)]
        return " ".join(complaints(position, [*lines, f"bestmove {move}"]))

    assert says(("cp 5", "7g7f"), ("cp 4", "2g2f")) == ""
    assert "out of order" in says(("cp 5", "7g7f"), ("cp 6", "2g2f"))
    assert "start alike" in says(("cp 5", "7g7f"), ("cp 4", "7g7f"))
    assert "an illegal move" in says(("cp 5", "7g7f 7f7e"))
    assert "whole line" in says(("mate 3", "7g7f"))
    assert "internal" in says(("cp 28000", "7g7f"))
    assert "does not start" in says(("cp 5", "2g2f"))
    assert "non-promotion" in says(("cp 5", "8h2b"), move="8h2b", position="startpos moves 7g7f 3c3d")
