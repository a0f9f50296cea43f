import json

import pytest

from engine.records.game import GameRecord, Result
from engine.tools.match.journal import open_journal
from engine.tools.match.results import GameSummary
from engine.tools.match.schedule import ScheduledGame
from engine.tools.terminal import UserError

SETTINGS = {"player 1": "木立"}
GAMES = [(ScheduledGame(0, black, 1 - black), GameSummary(Result(black, "checkmate"), (1.5, None))) for black in (0, 1)]
EDITS = {
    "a BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 the other way round": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "no last line end": lambda text: text.rstrip().encode(),
    "blank lines and stray blanks": lambda text: f"\n{text}".replace("\n", " \n\n ").encode(),
    "a torn line": lambda text: f'{text}{{"round": 0, "bl'.encode(),
    "zeros from a power cut": lambda text: text.encode() + bytes(99),
}


def play(path, *games):
    with open_journal(path, SETTINGS, [(0, 1)]) as journal:
        for game, summary in games:
            journal.add(game, summary, GameRecord("startpos", [], summary.result))
        return journal.results


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_file_resumes_and_loses_no_game(tmp_path, edit):
    path = tmp_path / "match.jsonl"
    play(path, GAMES[0])
    path.write_bytes(EDITS[edit](path.read_text("utf-8")))
    play(path, GAMES[1])
    assert play(path) == dict(GAMES)


@pytest.mark.parametrize("damage", [{"black": 7}, {"round": float("inf")}, {"pace": ["", []]}, {"points": 2}])
def test_a_damaged_game_is_named_by_its_line(tmp_path, damage):
    path = tmp_path / "match.jsonl"
    play(path, GAMES[0])
    header, game = path.read_text("utf-8").splitlines()
    path.write_text(f"{header}\n{json.dumps(json.loads(game) | damage)}\n", "utf-8")
    with pytest.raises(UserError, match="line 2 is damaged"):
        play(path)
