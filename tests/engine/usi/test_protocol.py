"""USI as GUIs and scripts speak it."""

import os
import random
import re
import subprocess
import sys
import time

import pytest
from support import MATE_IN_ONE, MATED, MATSURI, bestmoves, errors, legal_moves, pv_of

from engine.system.paths import CHECKOUT, KODACHI

START_MOVES = legal_moves("startpos")


def test_option_lines_are_as_guis_parse_them(launch):
    greeting = launch().greet()
    options = [line.split(" ") for line in greeting if line.startswith("option")]
    assert greeting[0].startswith("id name Kodachi")
    assert greeting[-1] == "usiok"
    assert all(words[3] == "type" and words[5] == "default" and all(words) for words in options)
    assert "option name LogFile type filename default <empty>" in greeting


def test_what_xboard_needs(gui):
    combos = re.findall(r"type combo default (\S+) var (\S+)", "\n".join(gui.greeting))
    assert ("CSARule27", "CSARule27") in combos
    assert all(default == first for default, first in combos)
    assert gui.ask("setoption name USI_Ponder value 1", "setoption name USI_OwnBook value 0") == []


def test_nothing_heavy_is_imported_before_usiok():
    script = "import sys, engine.cli, engine.usi.loop; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], cwd=CHECKOUT, text=True).split()
    assert not {"numpy", "rich", "shogi", "importlib.metadata"} & set(modules)


def test_blanks_line_ends_and_unknown_words_are_skipped(gui):
    lines = ["\ufeffjoho debug on\r", "", " \t", "position \t startpos  moves\r", "stop", "ponderhit", "gameover"]
    assert gui.ask(*lines, "register later", "setoption name USI_Variant value shogi") == []
    answer = gui.go("startpos", "frobnicate depth 1 btime 9000.5")
    assert answer.move in START_MOVES
    assert not errors(answer.lines)


@pytest.mark.parametrize("word", ["pass", "0000", "null"])
def test_a_pass_in_the_move_list(gui, word):
    board, moves = gui.ask(f"position startpos moves 7g7f {word}", "d", "moves")[-2:]
    assert board.startswith("sfen lnsgkgsnl/1r5b1/ppppppppp/9/9/2P6/PP1PPPPPP/1B5R1/LNSGKGSNL b ")
    assert "2g2f" in moves.split()


@pytest.mark.parametrize(("position", "move"), [(MATE_IN_ONE, "G*5b"), (MATED, "resign"), ("sfen ?", "resign")])
@pytest.mark.parametrize(("go", "release"), [("ponder btime 0 wtime 0 byoyomi 100", "ponderhit"), ("infinite", "stop")])
def test_a_ready_answer_is_held_back(gui, position, move, go, release):
    gui.send(f"position {position}", f"go {go}")
    assert not bestmoves(gui.until("info") + gui.ask())
    assert bestmoves(gui.ask(release, "stop", "stop")) == [move]


def test_ponderhit_does_not_release_an_infinite_search(gui):
    gui.send(f"position {MATE_IN_ONE}", "go infinite", "ponderhit")
    assert not bestmoves(gui.until("info") + gui.ask())


def test_ponderhit_may_bring_the_clocks(gui):
    gui.send("go ponder")
    gui.until("info")
    gui.send("ponderhit btime 0 wtime 0 byoyomi 100")
    assert bestmoves(gui.until("bestmove"))[0] in START_MOVES


def test_the_ponder_move_is_legal(gui):
    _, move, word, reply = gui.go("startpos", "depth 5").lines[-1].split()
    assert word == "ponder"
    assert reply in legal_moves(f"startpos moves {move}")


def test_bestmove_comes_before_the_next_games_readyok(gui):
    assert len(bestmoves(gui.ask("go ponder", "stop", "gameover lose"))) == 1


def test_multipv_changes_between_analyses_without_isready(gui):
    gui.send("go infinite", "stop", "setoption name USI_MultiPV value 3", "position startpos", "go depth 4")
    gui.until("bestmove")
    *_, first, second, third, best = gui.until("bestmove")
    assert [re.search(r"multipv (\d)", line)[1] for line in (first, second, third)] == ["1", "2", "3"]
    assert len({pv_of(line)[0] for line in (first, second, third)}) == 3
    assert best.split()[1] == pv_of(first)[0]


def test_limit_options_tighten_a_go(gui):
    gui.configure({"DepthLimit": 3})
    assert gui.go("startpos", "depth 9").last("depth") == 3
    gui.configure({"DepthLimit": 0, "NodesLimit": 4000})
    assert gui.go("startpos", "byoyomi 600000").last("nodes") <= 4100


def test_movetime_is_spent_in_full_whatever_the_network_delay(gui):
    gui.configure({"NetworkDelay": 5000})
    assert gui.go("startpos", "movetime 300").seconds >= 0.3


def test_a_search_on_the_increment_alone_is_a_real_one(gui):
    answer = gui.go("startpos", "btime 0 wtime 0 binc 2000 winc 2000", seconds=5)
    assert answer.last("depth") > 3


def test_the_opponents_clock_is_not_spent(gui):
    assert gui.go("startpos", "btime 500 wtime 600000 byoyomi 0", seconds=3).move in START_MOVES


def test_a_seed_repeats_a_game_and_no_seed_does_not(gui):
    def moves(seed):
        gui.configure({"Searcher": "random", "Seed": seed})
        return [gui.go(f"{MATSURI[:-1]}{number}", "depth 1").move for number in range(1, 9)]

    assert moves(1) == moves(1) != moves(2)
    assert len(set(moves(1))) > 1
    assert moves(0) != moves(0)


def test_go_mate_answers_checkmate(gui):
    for limit in ("1000", "infinite", ""):
        gui.send(f"go mate {limit}")
        assert gui.until(("checkmate", "bestmove"))[-1] == "checkmate nomate"


def test_the_log_holds_both_sides(gui, tmp_path):
    log = tmp_path / "棋譜 の 表.log"
    gui.send(f"setoption name LogFile value {log}".encode("cp932"))
    gui.ask()
    gui.go("startpos", "depth 1")
    gui.end_input()
    assert re.search(r"> go depth 1\n(.*\n)*.* < bestmove", log.read_text("utf-8"))


def test_piped_commands_with_no_handshake(launch):
    gui = launch()
    gui.send("isready", "position startpos", "go byoyomi 300")
    (move,) = bestmoves(gui.end_input())
    assert move in START_MOVES


def test_each_go_of_a_burst_gets_its_own_bestmove(gui):
    reply = "startpos moves 7g7f"
    gui.send("go depth 5", f"position {reply}", "go infinite", f"position {MATE_IN_ONE}", "go", "go movetime 200")
    gui.send(f"position {MATED}", "go ponder")
    lines = gui.end_input()
    first, second, third, *rest = bestmoves(lines)
    assert re.match(r"(info .*\n)*info depth 5 .*\nbestmove", "\n".join(lines))
    assert first in START_MOVES
    assert second in legal_moves(reply)
    assert third in legal_moves(MATE_IN_ONE)
    assert rest == ["G*5b", "resign"]


def test_stop_reaches_past_a_waiting_go(gui):
    assert len(bestmoves(gui.ask("go depth 100", "go depth 100", "stop"))) == 2


@pytest.mark.parametrize("go", ["go", "go infinite", "go ponder byoyomi 600000"])
def test_end_of_input_stops_an_endless_search(gui, go):
    gui.send(go)
    assert len(bestmoves(gui.end_input())) == 1


@pytest.mark.parametrize("go", ["go infinite", "go movetime 600000", "go perft 30"])
def test_quit_ends_anything(gui, go):
    gui.send(go, "quit")
    assert gui.process.wait(20) == 0


def test_exits_when_nobody_listens(tmp_path):
    env = {**os.environ, "KODACHI_PLUGINS": str(tmp_path)}
    with subprocess.Popen(KODACHI, cwd=CHECKOUT, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.close()
        process.stdin.write(b"go depth 100\n")
        process.stdin.flush()
        assert process.wait(30) == 0


@pytest.mark.parametrize("seed", range(3))
def test_commands_in_any_order_get_one_answer_each(gui, seed):
    commands = [
        *("go depth 3", "go infinite", "go ponder byoyomi 20", "go movetime 5", "go btime 9", "go", "go depth x"),
        *("stop", "stop", "ponderhit", "gameover", "isready", "usinewgame", "eval", "go perft 2"),
        *("position startpos", f"position {MATED}", "position sfen ?"),
        *(f"setoption name {name} value {value}" for name in ("Threads", "USI_Hash", "MultiPV") for value in (1, 3)),
        *(f"setoption name Searcher value {name}" for name in ("alphabeta", "minimax", "random")),
    ]
    rng = random.Random(seed)
    sent = rng.choices(commands, k=400)
    for command in sent:
        gui.send(command)
        # The pauses only vary how the commands and the searches interleave.
        time.sleep(rng.choice((0, 0, 0.001, 0.005)))
    lines = gui.end_input()
    assert len(bestmoves(lines)) == sum(line.split()[0] == "go" and "perft" not in line for line in sent)
    assert set(bestmoves(lines)) <= START_MOVES | {"resign"}
    assert lines.count("readyok") == sent.count("isready")
    assert not [error for error in errors(lines) if error.startswith(("searcher", "set-up"))]
