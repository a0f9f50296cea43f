"""A short seeded run of each fuzzer. `--fuzz N` makes it N times as long."""

import json
import os
import subprocess
import sys

import fuzzers
import pytest

from engine.system.paths import CHECKOUT


@pytest.mark.parametrize("parser", fuzzers.REFUSALS)
def test_a_parser_accepts_or_refuses_and_does_nothing_else(parser, pytestconfig):
    times = pytestconfig.getoption("fuzz")
    command = [sys.executable, fuzzers.__file__, parser, str(times), str(300 * times)]
    env = {**os.environ, "PYTHONPATH": str(CHECKOUT), "OPENBLAS_NUM_THREADS": "1"}
    run = subprocess.run(command, env=env, input="", capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert all(json.loads(run.stdout.splitlines()[0]).values()), "every input met the same fate"
