"""Real ranks on this machine, and what the engine does when they fail."""

import contextlib
import json
import os
import shlex
import signal
import sys
import time
from pathlib import Path

import pytest
from random_networks import Ours
from support import FREE_ROOK, TAKES_THE_ROOK, bestmoves, errors, eventually, needs_mpi

from engine.core.threads import CORES

pytestmark = [needs_mpi, pytest.mark.skipif(sys.platform != "linux", reason="it finds the ranks in /proc")]

# With these, every searcher takes the free rook at once.
SHARP = {"EvalFile": "handcrafted", "TreeLeaf": "evaluate"}
# As sitecustomize.py, it has each rank write down its share of a search.
RECORDER = """
import json, os
if {"PMI_RANK", "PMIX_RANK"} & set(os.environ):
    from engine.cluster.communicator import RankCommunicator
    from engine.cluster.rank_engine import RankEngine

    execute, receive, received = RankEngine.execute, RankCommunicator.receive, []

    def recording_receive(self, most):
        received.append(len(messages := receive(self, most)))
        return messages

    def recording_execute(self, command):
        fault = execute(self, command)
        if self.search:
            with open(f"{os.path.dirname(__file__)}/{self._communicator.rank}.json", "w") as file:
                json.dump({"nodes": self.nodes, "received": sum(received), "move": str(self.move),
                           "threads": self.search.thread(0).thread_count}, file)
        return fault

    RankEngine.execute, RankCommunicator.receive = recording_execute, recording_receive
"""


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
    answer = gui.go(FREE_ROOK, "depth 3")
    assert (answer.last("depth"), errors(answer.lines)) == (3, errors(gui.setup_lines))
    if family := descendants(gui.process.pid):
        assert_they_end(family)


@pytest.mark.parametrize("searcher", ["alphabeta", "hybrid", "tds-uct", "tds-df-uct"])
def test_every_rank_searches_and_is_heard(launch, tmp_path, searcher):
    (tmp_path / "sitecustomize.py").write_text(RECORDER)
    gui = launch(PYTHONPATH=str(tmp_path)).start(Searcher=searcher, Ranks=2, USI_Hash=64, **SHARP)
    answer = gui.go("startpos moves 7g7f 3c3d 2g2f 2b8h+", "nodes 2000000")
    # `readyok` waits until every rank has finished.
    assert not errors(answer.lines + gui.ask())
    first, second = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in range(2))
    assert answer.move == first["move"]
    assert answer.move in ("7i8h", "2h8h"), "it did not recapture"
    assert first["received"] > 0 and second["nodes"] > 0
    assert first["nodes"] < answer.last("nodes") <= first["nodes"] + second["nodes"]


@pytest.mark.parametrize(
    ("searcher", "rank", "signal_name", "cause"),
    [
        ("tds-df-uct", 1, "SIGKILL", "a rank has died"),
        ("alphabeta", 0, "SIGKILL", "a rank has died"),
        ("tds-uct", 1, "SIGSTOP", "rank 1 has stalled"),
        ("hybrid", 0, "SIGSTOP", "rank 0 has stalled"),
    ],
)
def test_a_lost_rank_costs_one_error_and_isready_brings_it_back(launch, searcher, rank, signal_name, cause):
    gui = launch().start(Searcher=searcher, Ranks=2, **SHARP)
    family, old = descendants(gui.process.pid), ranks_of(gui)
    # Pondering keeps the search going until the signal has been sent.
    gui.send(f"position {FREE_ROOK}", "go ponder btime 0 wtime 0 byoyomi 600")
    while f" pv {TAKES_THE_ROOK}" not in gui.until("info depth")[-1]:
        pass
    os.kill(old[rank], getattr(signal, signal_name))
    gui.send("ponderhit")
    lines = gui.until("bestmove")
    lines += [] if errors(lines) else gui.until("info string error")
    lines += gui.go(FREE_ROOK, "nodes 20000").lines
    assert [error.partition(";")[0] for error in errors(lines)] == [cause]
    assert bestmoves(lines) == [TAKES_THE_ROOK] * 2
    assert all(line.startswith(("info ", "bestmove ")) for line in lines)
    assert_they_end(family)

    assert gui.ask() == []
    assert len(ranks_of(gui)) == 2
    answer = gui.go(FREE_ROOK, "nodes 20000")
    assert (answer.move, errors(answer.lines)) == (TAKES_THE_ROOK, [])


def test_an_endless_search_goes_on_in_the_engine(launch):
    gui = launch().start(Searcher="tds-df-uct", Ranks=2, **SHARP)
    gui.send(f"position {FREE_ROOK}", "go infinite")
    gui.until("info depth")
    os.kill(ranks_of(gui)[1], signal.SIGKILL)
    assert not bestmoves(gui.until("info string error") + gui.until("info depth") + gui.until("info depth"))
    gui.send("stop")
    assert bestmoves(gui.until("bestmove")) == [TAKES_THE_ROOK]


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


@pytest.mark.parametrize("change", ["MaxMovesToDraw value 300", "Ranks value 1"])
def test_a_job_that_stalls_between_moves_holds_up_no_move(launch, change):
    gui = launch().start(Searcher="tds-df-uct", Ranks=2, **SHARP)
    family = descendants(gui.process.pid)
    for pid in family:
        os.kill(pid, signal.SIGSTOP)
    gui.send(f"setoption name {change}")
    # The stall is reported only later, so the move has not waited for it.
    answer = gui.go(FREE_ROOK, "movetime 300")
    assert (answer.move, errors(answer.lines)) == (TAKES_THE_ROOK, [])
    for pid in family:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGCONT)


def test_the_engine_searches_for_itself_when_a_tree_has_stood_still(launch):
    gui = launch().start(Searcher="tds-df-uct", Ranks=2, **SHARP)
    os.kill(ranks_of(gui)[1], signal.SIGSTOP)
    answer = gui.go(FREE_ROOK, "movetime 1900")
    assert (answer.move, answer.last("nodes") > 3000) == (TAKES_THE_ROOK, True)
    assert len(errors(answer.lines) or errors(gui.until("info string error"))) == 1


def test_idle_ranks_sleep(launch):
    gui = launch().start(Searcher="tds-uct", Ranks=3)
    gui.go("startpos", "movetime 20")
    gui.ask()
    looks = [[status_of(pid)[0] for pid in ranks] for ranks in [ranks_of(gui).values()] for _ in range(100)]
    assert all("S" in states for states in zip(*looks, strict=True))


def test_a_searcher_that_cannot_use_ranks_says_so(launch):
    gui = launch().start(Searcher="minimax", Ranks=2)
    assert "Ranks has no effect" in gui.setup_lines[0]
    assert (gui.go(FREE_ROOK, "depth 2").last("depth"), ranks_of(gui)) == (2, {})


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


def test_a_rank_with_another_policy(launch, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, pathlib\nif '1' in map(os.environ.get, ['PMI_RANK', 'PMIX_RANK']):\n"
        "    from searchers.policy import files\n"
        f"    files.SHIPPED = pathlib.Path({str(tmp_path / 'other')!r})\n"
        "    files.SHIPPED.write_bytes(files.policy_bytes(bytes(files.WEIGHT_COUNT)))"
    )
    assert_it_plays_alone(launch(PYTHONPATH=str(tmp_path)).start(Ranks=2), "rank 1: its policy file differs")


def test_a_launcher_that_starts_each_rank_alone(launch):
    command = shlex.join(["sh", "-c", 'shift 2; "$@" </dev/null & exec "$@"', "sh"])
    assert_it_plays_alone(launch(KODACHI_MPIEXEC=command).start(Ranks=2), "the job's size is 1, not 2")


@pytest.mark.parametrize(
    ("limits", "is_capped"), [("movetime 300", False), ("ponder btime 0 wtime 0 byoyomi 500", True)]
)
def test_the_ranks_cap_their_threads_as_the_engine_does(launch, tmp_path, limits, is_capped):
    (tmp_path / "sitecustomize.py").write_text(RECORDER)
    most = max(4, 2 * CORES)
    gui = launch(PYTHONPATH=str(tmp_path)).start(Ranks=2, Threads=most + 1)
    gui.send(f"go {limits}")
    gui.until("info depth")
    gui.ask("stop")
    assert json.loads((tmp_path / "1.json").read_text())["threads"] == most + (not is_capped)


def test_ranks_that_are_late_from_a_ponder_miss_join_the_next_search(launch, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(RECORDER)
    gui = launch(PYTHONPATH=str(tmp_path)).start(Ranks=2, **SHARP)
    gui.send("go ponder btime 0 wtime 0 byoyomi 1000")
    gui.until("info depth")
    os.kill(rank := ranks_of(gui)[1], signal.SIGSTOP)
    gui.send("stop")
    gui.until("bestmove")
    gui.send(f"position {FREE_ROOK}", "go movetime 1500")
    time.sleep(0.15)  # the length of the pause, which is the fault
    os.kill(rank, signal.SIGCONT)
    assert not errors(gui.until("bestmove") + gui.ask())
    assert json.loads((tmp_path / "0.json").read_text())["move"] == TAKES_THE_ROOK


def test_the_engine_searches_in_time_when_rank_0_has_frozen_while_idle(launch):
    gui = launch().start(Ranks=2, **SHARP)
    os.kill(ranks_of(gui)[0], signal.SIGSTOP)
    answer = gui.go(FREE_ROOK, "byoyomi 1000")
    assert (answer.move, answer.last("nodes") > 1000) == (TAKES_THE_ROOK, True)
    assert any("searches this move alone" in line for line in answer.lines)


def test_a_search_goes_on_after_all_have_been_suspended(launch):
    gui = launch().start(Searcher="tds-df-uct", Ranks=2, **SHARP)
    gui.send("go infinite")
    gui.until("info depth")
    family = [gui.process.pid, *descendants(gui.process.pid)]
    for number, pause in ((signal.SIGSTOP, 2), (signal.SIGCONT, 0)):
        for pid in family:
            os.kill(pid, number)
        time.sleep(pause)  # longer than any heartbeat may take
    lines = [line for _ in range(2) for line in gui.until("info depth")] + gui.ask("stop")
    assert (errors(lines), len(ranks_of(gui))) == ([], 2)
