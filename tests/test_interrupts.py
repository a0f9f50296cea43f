"""Ctrl-C reaches Python in the long calls that run without it."""

import signal
import subprocess
import sys

import pytest

from engine.system.paths import CHECKOUT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it sends SIGINT")

# A timer of CPU time, so that the signal comes only once the call is under way.
PROGRAM = """
import signal
from cython_ext import Position
from searchers import Limits, analyse
from searchers.dfpn import MateSolver
from searchers.tree import grow

HARD = Position("l6nl/5+P1gk/2np1S3/p1p4Pp/3P2Sp1/1PPb2P1P/P5GS1/R8/LN4bKL w RGgsn5p 1")
ENDLESS = Position("9/9/9/9/4k4/9/9/9/9 b 2R2B4N4L18P4g4s 1")
signal.signal(signal.SIGVTALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_VIRTUAL, 0.3)
{}
"""


@pytest.mark.parametrize(
    "call",
    [
        "HARD.perft(20)",
        "MateSolver().solve(ENDLESS, 10**15, shortest=True)",
        "analyse(HARD, Limits(), 'minimax')",
        "analyse(HARD, Limits())",
        "grow(HARD, milliseconds=10**9)",
    ],
)
def test_a_call_without_end_is_interrupted(call):
    run = subprocess.run([sys.executable, "-c", PROGRAM.format(call)], cwd=CHECKOUT, capture_output=True, timeout=60)
    assert (run.returncode, run.stderr.split()[-1]) == (-signal.SIGINT, b"KeyboardInterrupt")
