"""The learner's log: each folder's core-hours and positions, and its tests. docs/formats.md describes the file."""

from __future__ import annotations

import hashlib
import json
import secrets
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from engine.system.textfile import read_lines
from engine.tools.files import write_atomically
from engine.tools.learning.gate import Tally
from engine.tools.learning.records import DataError

_HEADER = {"magic": "kodachi learning log", "version": 1}

GATE, ANCHOR = "gate", "anchor"
OPEN, PROMOTED, REJECTED, MEASURED = "open", "promoted", "rejected", "measured"


def digest(network: bytes) -> str:
    """What the log calls a network."""
    return hashlib.sha256(network).hexdigest()[:12]


@dataclass
class Test(Tally):
    """A gate is the SPRT against the best network. An anchor is a match against the folder's first one."""

    kind: str = GATE
    verdict: str = OPEN
    candidate: str = ""
    opponent: str = ""
    nodes: int = 0
    core_seconds: int = 0  # of its run, when its last game ended


@dataclass
class Run:
    """All the work of one folder, however often its learner was started."""

    id: str = field(default_factory=lambda: secrets.token_hex(6))
    core_seconds: int = 0
    positions: int = 0
    nodes: int = 0  # of a move, as far as the line has got; self-play may use fewer
    stalled_since: int = 0  # the core-seconds at its last promotion or change of `nodes`
    tests: list[Test] = field(default_factory=list)


@dataclass
class Log:
    runs: list[Run] = field(default_factory=list)

    @property
    def core_seconds(self) -> int:
        return sum(run.core_seconds for run in self.runs)

    def __str__(self) -> str:
        positions = sum(run.positions for run in self.runs)
        promotions = sum(test.verdict == PROMOTED for _, test in self.finished_tests())
        return f"{self.core_seconds / 3600:.2f} core-hours, {positions:,} positions, {promotions} promoted"

    def finished_tests(self) -> Iterator[tuple[float, Test]]:
        """Each with the core-hours of all the work before its end."""
        earlier = 0
        for run in self.runs:
            yield from (((earlier + test.core_seconds) / 3600, test) for test in run.tests if test.verdict != OPEN)
            earlier += run.core_seconds

    def ancestors(self, network: str) -> set[str]:
        """The networks that it has replaced, directly or not."""
        promotions = [test for _, test in self.finished_tests() if test.verdict == PROMOTED]
        found = {network}
        while more := {test.opponent for test in promotions if test.candidate in found} - found:
            found |= more
        return found - {network}

    def merge(self, other: Log) -> None:
        """A run that both hold counts once, as far as it has got."""
        runs = {run.id: run for run in self.runs}
        for run in other.runs:
            runs[run.id] = max(run, runs.get(run.id, run), key=lambda version: version.core_seconds)
        self.runs = list(runs.values())

    def write(self, path: Path) -> None:
        lines: list[dict[str, Any]] = [_HEADER]
        for run in map(asdict, self.runs):
            tests = run.pop("tests")
            lines += [{"run": run}, *({"test": test} for test in tests)]
        write_atomically(path, "".join(f"{json.dumps(line)}\n" for line in lines).encode())


def read_log(path: Path) -> Log:
    log = Log()
    for at, line in enumerate(read_lines(path)):
        try:
            entry = json.loads(line.text)
            if at == 0:
                _check_header(path, entry)
            elif "run" in entry:
                log.runs.append(_checked(Run, entry["run"]))
            else:
                log.runs[-1].tests.append(_checked(Test, entry["test"]))
        except DataError:
            raise
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
            raise DataError(f"{path} is not a learner's log, or is damaged at line {line.number}") from error
    return log


def _check_header(path: Path, header: dict[str, Any]) -> None:
    if header["magic"] != _HEADER["magic"]:
        raise ValueError
    if header["version"] != _HEADER["version"]:
        raise DataError(f"{path} is a log of version {header['version']}, which this Kodachi cannot read")


def _checked(kind: type[Run | Test], fields: dict[str, Any]) -> Any:
    entry, defaults = kind(**fields), asdict(kind())
    if fields.keys() != defaults.keys() - {"tests"}:
        raise ValueError
    if any(type(value) is not type(defaults[name]) for name, value in fields.items()):
        raise TypeError
    counts = [value for value in fields.values() if isinstance(value, int)] + fields.get("pairs", [])
    if min(counts) < 0 or (isinstance(entry, Test) and (len(entry.pairs), 2 * sum(entry.pairs)) != (5, entry.games)):
        raise ValueError
    return entry
