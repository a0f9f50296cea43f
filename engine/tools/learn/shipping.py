"""`--ship`: a folder's best network becomes this Kodachi's own, and its hours join the log beside it."""

from __future__ import annotations

import secrets
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

from cython_ext import load_network
from cython_ext.nnue import files
from engine.tools.files import write_atomically
from engine.tools.learn.folder import Folder, read_shipped_log, shipped_log_path
from engine.tools.learn.log import PROMOTED, REJECTED, Run, Test, digest, read_log
from engine.tools.learning import gate, steps
from engine.tools.terminal import say


def ship(folder: Folder, threads: int, most_games: int) -> None:
    """The learner may be running. The shipped network gives way only to one that has won its test."""
    folder.require_learner()
    files.read_weights(folder.best)
    # In this order, the log knows of the network even if a promotion comes between.
    network = folder.best.read_bytes()
    log = read_shipped_log()
    log.merge(read_log(folder.log))
    ours, shipped = digest(network), digest(files.SHIPPED.read_bytes())
    is_tested = any((test.candidate, test.opponent) == (ours, shipped) for _, test in log.finished_tests())
    if not (ours == shipped or is_tested or shipped in log.ancestors(ours) or ours in log.ancestors(shipped)):
        say(f"Network {ours} does not descend from the shipped one, so they play first")
        test = _play_gate(network, max([gate.NODES, *(run.nodes for run in log.runs)]), threads, most_games)
        log.runs.append(Run(core_seconds=test.core_seconds, tests=[test]))
    log.write(shipped_log_path())
    if shipped in log.ancestors(ours):
        write_atomically(files.SHIPPED, network)
        say(f"Network {ours} is shipped as {files.SHIPPED}")
    else:
        say(f"Network {shipped} stays: {folder.best} has not beaten it")
    say(f"{shipped_log_path()}: {log}")


def _play_gate(network: bytes, nodes: int, threads: int, most_games: int) -> Test:
    began = time.process_time()
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "best.knet").write_bytes(network)
        candidate = load_network(Path(scratch, "best.knet"))
    tally = steps.run_gate(candidate, load_network(files.SHIPPED), nodes, most_games, threads, secrets.token_hex())
    say(f"{tally.score} at {nodes} nodes")
    return Test(
        **asdict(tally),
        verdict=PROMOTED if tally.has_passed(most_games) else REJECTED,
        candidate=digest(network),
        opponent=digest(files.SHIPPED.read_bytes()),
        nodes=nodes,
        core_seconds=round(time.process_time() - began),
    )
