import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from cshogi import KIF
from random_networks import Theirs
from support import eventually

from engine.system.paths import CHECKOUT, KODACHI
from engine.tools.match import main

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the fake engine is a shell script")

# It plays its first legal move. Its fault shows once, and the file `faulted` records that.
FAKE_ENGINE = """
import os, sys, time
from engine.records.positions import parse_position

fault, score = "none", 0
with open("pids", "a") as pids:
    print(os.getpid(), file=pids)
for line in sys.stdin:
    word, _, rest = line.strip().partition(" ")
    with open("heard", "a") as heard:
        heard.write(line)
    if word == "usi":
        print("option name EvalDir type string default eval")
        print("option name Fault type string default none")
        print("option name MinimumThinkingTime type spin default 2000 min 1 max 100000")
        print("option name RoundUpToFullSecond type check default true")
        print("option name EnteringKingRule type combo default CSARule27 var CSARule27 var CSARule27H")
        print("option name Own Score type spin default 0 min -9999 max 9999\\nusiok")
    elif rest.startswith("name Fault"):
        fault = rest.split()[-1]
    elif rest.startswith("name Own Score"):
        score = rest.split()[-1]
    elif word == "isready":
        is_wrong = fault == "nonsense" or (fault == "second" and len(open("pids").readlines()) > 2)
        print("info string error: no sense\\n" * is_wrong + "readyok")
    elif word == "position":
        move = min(map(str, parse_position(rest).legal_moves()))
    elif word == "go":
        if fault == "resigns":
            move = "resign"
        elif fault == "slow":
            time.sleep(0.1)
        elif fault == "waits":
            open("faulted", "w").close()
            while not os.path.exists("released"):
                time.sleep(0.01)
        elif fault not in ("none", "second") and not os.path.exists("faulted"):
            open("faulted", "w").close()
            if fault == "crashes":
                break
            time.sleep(600 * (fault == "hangs"))
            move = fault
        print(f"info score cp {score}\\nbestmove {move}")
"""
QUICK = ["--nodes", "1", "--max-moves", "16", "-o", "USI_Hash=1"]


@pytest.fixture
def fake_engine(tmp_path):
    """The script does not `exec`, so the engine is a grandchild of the match."""
    path = tmp_path / "fake, engine"
    (tmp_path / "fake_engine.py").write_text(FAKE_ENGINE)
    path.write_text(
        f"#!/bin/sh\nPYTHONPATH={shlex.quote(str(CHECKOUT))} {shlex.quote(sys.executable)} -u fake_engine.py\n"
    )
    path.chmod(0o755)
    return str(path)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "match"


@pytest.fixture
def match(out):
    return lambda *arguments, games=2: main([*QUICK, "--games", str(games), "--out", str(out), *arguments])


def games_in(out):
    return [json.loads(line) for line in (out / "match.jsonl").read_text().splitlines()[1:]]


def pids_in(folder):
    return [int(pid) for pid in (folder / "pids").read_text().split()]


def is_running(pid):
    # `ps` hangs under a sanitizer's preloaded runtime.
    command, env = ["ps", "-o", "stat=", "-p", str(pid)], {**os.environ, "LD_PRELOAD": ""}
    state = subprocess.run(command, env=env, capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


def test_a_round_robin_plays_each_opening_with_both_colours(match, out, fake_engine, capsys):
    name = "<i>[b]木$x$"
    assert match("random", f"{name}=minimax,Threads=1", fake_engine, "--parallel", "2", games=4) == 0
    games = games_in(out)
    sides = [(black, white) for black in range(3) for white in range(3) if black != white]
    assert sorted((game["round"], game["black"], game["white"]) for game in games) == [
        (number, *pair) for number in range(2) for pair in sides
    ]
    assert len({(game["round"], game["opening"]) for game in games}) == len({game["opening"] for game in games}) == 2
    record = KIF.Parser.parse_file(str(out / "0002-2-3.kif"))
    assert (record.names, len(record.moves)) == ([name, "fake, engine"], 16)
    assert name in (printed := capsys.readouterr().out)
    assert printed == (out / "results.md").read_text("utf-8")
    assert name in ElementTree.parse(out / "elo.svg").getroot().itertext()


def test_a_ladder_keeps_its_engines_between_games(match, out, fake_engine, tmp_path):
    assert match(fake_engine, fake_engine, f"{fake_engine},fault=resigns", "--ladder", games=4) == 0
    assert {(game["black"], game["white"]) for game in games_in(out)} == {(0, 1), (1, 0), (1, 2), (2, 1)}
    assert "0/4" in (out / "results.md").read_text()
    assert len(pids_in(tmp_path)) == 3
    assert not any(map(is_running, pids_in(tmp_path)))


@pytest.mark.parametrize(
    ("fault", "ending"),
    [("crashes", "crash"), ("hangs", "out of time")]
    + [(move, "illegal move") for move in ("1a9i", "pass", "win", "?")],
)
def test_a_faulty_player_forfeits_that_game_only(match, out, fake_engine, tmp_path, capsys, fault, ending):
    grace = "2000" if fault == "hangs" else "60000"
    assert match(f"bad={fake_engine},Fault={fault}", fake_engine, "--grace", grace) == 0
    assert [(game["points"], game["ending"]) for game in games_in(out)] == [(0, ending), (0.5, "move limit")]
    assert "Forfeits: bad 1." in capsys.readouterr().out
    assert eventually(lambda: not any(map(is_running, pids_in(tmp_path))))


@pytest.mark.parametrize(("score", "points"), [(-500, [1, 0]), (-499, [0.5, 0.5]), (500, [0.5, 0.5])])
def test_adjudication_needs_both_players_to_agree(match, out, fake_engine, score, points):
    assert match(f"{fake_engine},Own Score=500", f"{fake_engine},Own Score={score}", "--adjudicate", "500") == 0
    assert [game["points"] for game in games_in(out)] == points


def test_the_sprt_ends_the_match(match, out, fake_engine, capsys):
    assert match(f"{fake_engine},Fault=resigns", fake_engine, "--sprt", "0", "200", games=100) == 0
    assert len(games_in(out)) == 16
    assert "H1 accepted" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("player", "cause"),
    [
        ("nobody", "player nobody: there is no searcher 'nobody'; choose from"),
        ("./nothing", "there is no engine ./nothing"),
        ("random,Colour=red", "there is no option Colour"),
        ("random,Threads=0", "Threads: it is a whole number from 1"),
        ("random,EvalFile=missing.knet", "missing.knet"),
        ("uct,TreeBackup=minimax", "makes no sense"),
        ("a\nb=random", "control character"),
        ("odd={},Fault=nonsense", "player odd: no sense"),
    ],
)
def test_a_bad_player_is_refused_before_any_game(match, out, fake_engine, capsys, player, cause):
    assert match(fake_engine, player.format(fake_engine)) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not out.exists()


@pytest.mark.parametrize("flags", ["--games 3", "--byoyomi 1 --increment 1", "--time 1 --movetime 1", "--sprt 5 0"])
def test_flags_that_contradict_each_other_are_refused(match, capsys, flags):
    with pytest.raises(SystemExit):
        match("random", "random", *flags.split())
    assert flags.split()[-2 if "sprt" not in flags else 0] in capsys.readouterr().err.splitlines()[-1]


def test_a_resumed_match_is_the_one_that_was_cut_short(match, out):
    assert match("random", "random", games=4) == 0
    whole = [game["moves"] for game in games_in(out)]
    (out / "match.jsonl").write_bytes((out / "match.jsonl").read_bytes()[:-30])
    (out / "0001-1-2.kif").unlink()
    assert match("random", "random", games=4) == 0
    assert [game["moves"] for game in games_in(out)] == whole
    assert not (out / "0001-1-2.kif").exists()


def test_a_journal_of_the_first_release_resumes(match, out, capsys):
    stored = Path(__file__).with_name("version_1.jsonl").read_text()
    out.mkdir()
    (out / "match.jsonl").write_text(stored)
    assert match("random", "木=minimax", "--nodes", "50", "-o", "EvalFile=handcrafted", games=4) == 0
    assert "2 of 4 games are played" in capsys.readouterr().err
    assert (out / "match.jsonl").read_text().startswith(stored)
    games = games_in(out)
    assert [game["round"] for game in games] == [0, 0, 1, 1]
    assert games[-1].keys() > games[0].keys()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"--nodes": 1', '"--nodes": 7', "--nodes was 7 and is now 1"),
        ('"version": 1', '"version": 2', "of version 2"),
        ("kodachi match", "other", "not a match file"),
        ('"points"', '"pints"', "line 2 is damaged"),
    ],
)
def test_another_match_is_left_untouched(match, out, fake_engine, capsys, old, new, cause):
    assert match(fake_engine, fake_engine) == 0
    journal = out / "match.jsonl"
    journal.write_text(text := journal.read_text().replace(old, new))
    assert match(fake_engine, fake_engine, games=4) == 1
    assert cause in capsys.readouterr().err
    assert journal.read_text() == text


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_process_and_no_forfeit(match, out, fake_engine, tmp_path, capsys, signal_number):
    players = [f"{fake_engine},Fault=hangs", fake_engine]
    with subprocess.Popen(
        [*KODACHI, "match", *players, *QUICK, "--out", str(out)],
        cwd=CHECKOUT,
        # A shell's background job would otherwise pass on that it ignores Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as running:
        try:
            assert eventually((tmp_path / "faulted").exists)
            assert match(*players) == 1
            assert "another match is writing" in capsys.readouterr().err
        finally:
            os.kill(running.pid, signal_number)
        assert running.wait(60) == 130
    assert eventually(lambda: not any(map(is_running, pids_in(tmp_path))))
    assert games_in(out) == []


def test_overtime_is_charged(match, out, fake_engine):
    assert match(f"{fake_engine},Fault=slow", "random", "--time", "200", "--grace", "200", "--max-moves", "40") == 0
    assert [game["ending"] for game in games_in(out)] == ["out of time"] * 2
    assert all(len(game["moves"].split()) <= 8 for game in games_in(out))


def test_every_error_is_counted(match, out, tmp_path, monkeypatch, capsys):
    source = "from searchers import Searcher\nclass Bad(Searcher):\n name = 'bad'\n def think(self, main): 1 / 0\n"
    (tmp_path / "bad.py").write_text(source)
    monkeypatch.setenv("KODACHI_PLUGINS", str(tmp_path))
    for _ in range(2):
        assert match("random", "bad") == 0
        assert "Errors: bad 8." in capsys.readouterr().out


def test_a_later_process_whose_set_up_fails_stops_the_match(match, fake_engine, capsys):
    players = [f"odd={fake_engine},Fault=second", fake_engine]
    assert match(*players, "--parallel", "8", games=40) == 1
    assert capsys.readouterr().err.splitlines()[-1] == "kodachi match: error: player odd: no sense"


def test_another_engine_plays_on_equal_terms(match, fake_engine, tmp_path):
    assert match(fake_engine, "random", "--entering-king", "CSARule27H") == 0
    settings = {"MinimumThinkingTime value 1", "RoundUpToFullSecond value false", "EnteringKingRule value CSARule27H"}
    assert {f"setoption name {each}" for each in settings} <= set((tmp_path / "heard").read_text().splitlines())


@pytest.mark.parametrize(("rule", "is_declared"), [("CSARule27", False), ("CSARule27H", True)])
def test_it_judges_by_the_rule_that_it_is_given(match, out, tmp_path, rule, is_declared):
    handicap = "sfen 4K4/9/9/9/9/9/+p+p+p+p+p+p+p+p+p/4g4/4k4 b RB2G4S4N4L3Pg6p 1"
    (tmp_path / "openings").write_text(handicap.replace("RB2G4S4N4L3P", "RB"))
    flags = ["--entering-king", rule, "--openings", str(tmp_path / "openings"), "--max-moves", "10"]
    assert match("random", "random", *flags) == 0
    assert any(game["ending"] == "declaration" for game in games_in(out)) == is_declared


def test_a_relative_folder_is_found_from_the_working_directory(match, tmp_path, monkeypatch):
    (tmp_path / "eval").mkdir()
    (tmp_path / "eval" / "nn.bin").write_bytes(Theirs(half_kp=False).file)
    monkeypatch.chdir(tmp_path)
    assert match("random", "minimax,EvalFile=eval") == 0


def test_a_game_in_which_the_match_was_suspended_is_played_again(out, fake_engine, tmp_path):
    flags = [f"{fake_engine},Fault=waits", fake_engine, *QUICK, "--games", "2", "--out", str(out)]
    with subprocess.Popen([*KODACHI, "match", *flags], cwd=CHECKOUT, stderr=subprocess.PIPE, text=True) as running:
        assert eventually((tmp_path / "faulted").exists)
        running.send_signal(signal.SIGSTOP)
        running.send_signal(signal.SIGCONT)
        (tmp_path / "released").touch()
        assert running.stderr.read().count("played again") == 1
    assert len(games_in(out)) == 2
    assert (tmp_path / "heard").read_text().count("gameover") == 2 * 3


def test_a_book_that_a_player_names_is_used(match, capsys):
    assert match("random", "alphabeta,BookFile=missing.db") == 1
    assert "missing.db" in capsys.readouterr().err


def test_another_engines_relative_folder_is_found_too(match, fake_engine, tmp_path, monkeypatch):
    (tmp_path / "here" / "nets").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "here")
    assert match("random", f"{fake_engine},EvalDir=nets") == 0
    assert f"EvalDir value {tmp_path / 'here' / 'nets'}" in (tmp_path / "heard").read_text()
