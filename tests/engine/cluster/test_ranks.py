"""Real ranks on this machine, and what the engine does when they fail."""

import contextlib
import os
import shlex
import signal
import sys
import time
from pathlib import Path

import pytest
from random_networks import Ours
from support import MATE_IN_ONE, MATSURI, bestmoves, errors, eventually, legal_moves, needs_mpi

pytestmark = [needs_mpi, pytest.mark.skipif(sys.platform != "linux", reason="it finds the ranks in /proc")]


def status_of(pid):
    """The fields of /proc/PID/stat from the state on, or none for a process that has ended."""
    with contextlib.suppress(OSError):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return [] if fields[0] == "Z" else fields
    return []


def descendants(pid):
    parents = {int(path.name): status_of(path.name)[1:2] for path in Path("/proc").glob("[0-9]*")}
    family = [pid]
    for member in family:
        family += [child for child, parent in parents.items() if parent == [str(member)]]
    return family[1:]


def ranks_of(gui):
    """Process ids by rank."""
    found = {}
    for pid in descendants(gui.process.pid):
        for variable in Path(f"/proc/{pid}/environ").read_bytes().split(b"\0"):
            if variable.startswith((b"PMI_RANK=", b"PMIX_RANK=")):
                found[int(variable.partition(b"=")[2])] = pid
    return found


def assert_they_end(pids):
    assert pids and eventually(lambda: not any(map(status_of, pids)), seconds=20)


def assert_it_plays_alone(gui, cause):
    assert [cause in error for error in errors(gui.setup_lines)] == [True], gui.setup_lines
    answer = gui.go(MATE_IN_ONE, "depth 3")
    assert (answer.move, errors(answer.lines)) == ("G*5b", [])
    if family := descendants(gui.process.pid):
        assert_they_end(family)


@pytest.mark.parametrize(
    ("searcher", "victim", "blow", "cause"),
    [
        ("tds-df-uct", 1, "SIGKILL", "a rank has died"),
        ("alphabeta", 0, "SIGKILL", "a rank has died"),
        ("tds-uct", 1, "SIGSTOP", "rank 1 has stalled"),
        ("hybrid", 0, "SIGSTOP", "rank 0 has stalled"),
    ],
)
def test_a_lost_rank_costs_one_error_and_isready_brings_it_back(launch, searcher, victim, blow, cause):
    gui = launch().start(Searcher=searcher, Ranks=2)
    family, old = descendants(gui.process.pid), ranks_of(gui)
    gui.send(f"position {MATSURI}", "go btime 0 wtime 0 byoyomi 600")
    # In mid-search. A slow build's first `info` may come only with the move.
    time.sleep(0.2)
    os.kill(old[victim], getattr(signal, blow))
    lines = gui.until("bestmove")
    lines += [] if errors(lines) else gui.until("info string error")
    lines += gui.go(MATSURI, "movetime 20").lines
    assert [error.partition(";")[0] for error in errors(lines)] == [cause]
    assert len(bestmoves(lines)) == 2 and {*bestmoves(lines)} <= legal_moves(MATSURI)
    assert all(line.startswith(("info ", "bestmove ")) for line in lines)
    assert_they_end(family)

    assert gui.ask() == []
    assert len(ranks_of(gui)) == 2
    assert not errors(gui.go(MATSURI, "movetime 20").lines)


def test_an_endless_search_goes_on_in_the_engine(launch):
    gui = launch().start(Searcher="tds-df-uct", Ranks=2)
    gui.send("go infinite")
    gui.until("info depth")
    os.kill(ranks_of(gui)[1], signal.SIGKILL)
    assert not bestmoves(gui.until("info string error") + gui.until("info depth") + gui.until("info depth"))
    gui.send("stop")
    assert bestmoves(gui.until("bestmove"))[0] in legal_moves("startpos")


@pytest.mark.parametrize("ending", ["killed idle", "killed searching", "killed with rank 0 stalled", "quit", "Ranks 1"])
def test_no_rank_outlives_its_use(launch, ending):
    gui = launch().start(Searcher="tds-uct", Ranks=2)
    family = descendants(gui.process.pid)
    if ending == "killed searching":
        gui.send("go infinite")
        gui.until("info depth")
    if "stalled" in ending:
        os.kill(ranks_of(gui)[0], signal.SIGSTOP)
    if ending == "Ranks 1":
        gui.configure({"Ranks": 1})
    elif ending == "quit":
        gui.send("quit")
    else:
        gui.process.kill()
    assert_they_end(family)


def test_the_ranks_follow_the_options_and_the_game(launch, tmp_path):
    (tmp_path / "hosts").write_text("localhost:2\n")
    gui = launch().start()
    # No isready: `go` starts them.
    gui.send("setoption name Ranks value 3", f"setoption name HostFile value {tmp_path / 'hosts'}")
    assert not errors(gui.go("startpos", "movetime 20").lines)
    # The move does not wait for them.
    assert eventually(lambda: len(ranks_of(gui)) == 3, seconds=20)
    ranks = ranks_of(gui)

    # A rook down, Black is glad to repeat.
    game = "sfen 4k4/9/r8/9/9/9/9/9/4K4 b - 1 moves" + " 5i4i 5a4a 4i5i 4a5a" * 3
    for searcher in ("alphabeta", "hybrid"):
        gui.send(f"setoption name Searcher value {searcher}", "setoption name MultiPV value 2")
        answer = gui.go(game, "movetime 200")
        assert (answer.move, errors(answer.lines), answer.last("multipv")) == ("5i4i", [], 2)
    assert ranks_of(gui) == ranks


def test_no_shared_memory_is_left_to_leak(launch):
    gui = launch().start(Searcher="tds-uct", Ranks=2)
    gui.go("startpos", "movetime 20")
    maps = Path(f"/proc/{ranks_of(gui)[1]}/maps").read_text().splitlines()
    assert not [line for line in maps if "/dev/shm/mpich" in line and not line.endswith("(deleted)")]


@pytest.mark.parametrize("change", ["usinewgame", "setoption name Ranks value 1"])
def test_a_job_that_stalls_between_moves_holds_up_no_move(launch, change):
    gui = launch().start(Searcher="tds-df-uct", Ranks=2)
    gui.go("startpos", "movetime 20")
    time.sleep(0.2)
    family = descendants(gui.process.pid)
    for pid in family:
        os.kill(pid, signal.SIGSTOP)
    gui.send(change)
    # The stall is reported only later, so the move has not waited for it.
    answer = gui.go("startpos", "movetime 300")
    assert answer.last("nodes") > 0 and not errors(answer.lines)
    for pid in family:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGCONT)


def test_the_engine_searches_for_itself_when_a_tree_has_stood_still(launch):
    gui = launch().start(Searcher="tds-df-uct", TreeLeaf="evaluate", Ranks=2)
    os.kill(ranks_of(gui)[1], signal.SIGSTOP)
    answer = gui.go("startpos", "movetime 1900")
    assert len(errors(answer.lines)) == 1 and answer.last("nodes") > 3000


def test_idle_ranks_sleep(launch):
    gui = launch().start(Searcher="tds-uct", Ranks=3)
    gui.go("startpos", "movetime 20")
    time.sleep(0.2)
    looks = [[status_of(pid)[0] for pid in ranks] for ranks in [ranks_of(gui).values()] for _ in range(100)]
    assert all("S" in states for states in zip(*looks, strict=True))


def test_a_searcher_that_cannot_use_ranks_says_so(launch):
    gui = launch().start(Searcher="minimax", Ranks=2)
    assert "Ranks has no effect" in gui.setup_lines[0]
    assert (gui.go(MATE_IN_ONE, "depth 2").move, ranks_of(gui)) == ("G*5b", {})


def test_a_bad_host_file(launch, tmp_path):
    (tmp_path / "hosts").write_text(f"localhost; touch {tmp_path}/ran\n")
    assert_it_plays_alone(launch().start(Ranks=2, HostFile=tmp_path / "hosts"), "line 1")
    assert not (tmp_path / "ran").exists()


def test_more_ranks_than_memory(launch):
    assert_it_plays_alone(launch().start(Ranks=8192, USI_Hash=256), "more than this machine has")


def test_a_missing_extra(launch, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['mpi4py'] = None")
    assert_it_plays_alone(launch(PYTHONPATH=str(tmp_path)).start(Ranks=2), "setup cluster")


def test_a_launcher_that_fails(launch):
    command = shlex.join([sys.executable, "-c", "print('banner'); raise SystemExit('no allocation')"])
    assert_it_plays_alone(launch(KODACHI_MPIEXEC=command).start(Ranks=2), "did not start: no allocation")


def test_a_rank_with_another_version(launch, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import os\nif '1' in map(os.environ.get, ['PMI_RANK', 'PMIX_RANK']): import engine; engine.__version__ = '9'"
    )
    assert_it_plays_alone(launch(PYTHONPATH=str(tmp_path)).start(Ranks=2), "rank 1: it runs version 9")


def test_ranks_with_another_network(launch, tmp_path):
    (tmp_path / "own.knet").write_bytes(Ours(32).file)
    gui = launch().start(EvalFile=tmp_path / "own.knet")
    (tmp_path / "own.knet").write_bytes(Ours(64).file)
    gui.setup_lines = gui.configure({"Ranks": 2})
    assert_it_plays_alone(gui, "differs from the engine's")
