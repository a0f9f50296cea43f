from engine.records.game import Result
from engine.tools.match.report import report
from engine.tools.match.results import GameSummary
from engine.tools.match.schedule import ScheduledGame


def test_the_report_credits_each_player_with_its_own_games_and_time():
    results = {
        ScheduledGame(0, 0, 1): GameSummary(Result(0, "crash"), (None, 30)),
        ScheduledGame(0, 1, 0): GameSummary(Result(0.5, "repetition"), (50, 10)),
    }
    lines = [" ".join(line.split()) for line in report(["a|b", ":dog:"], [(0, 1)], results, None).splitlines()]
    assert lines[2].startswith("| :dog: | a\\|b | 1 | 0 | 1 | 75.0% | +191 |")
    assert "| 2 | :dog: | 1.5/2 | |" in lines
    assert "Forfeits: a|b 1." in lines
    assert "Milliseconds a move: a|b 10; :dog: 40." in lines
