import sys
from xml.etree import ElementTree

import pytest
from support import needs_mpi

from engine.tools.scaling import families, main, real, simulated
from engine.tools.scaling.trial import Costs, Trial

FREE = Costs(playout=0.001, handling=0, send=0, receive=0, latency=0, byte=0, poll=0)
STATED = [f"--cost={name}=2" for name in ("send", "receive", "latency", "byte", "nap")]
SMALL = ["--branching=8", "--seconds=0.2", "--trees=2", "--horizon=2000"]


def test_one_simulated_rank_is_a_sequential_search():
    result = simulated.measure(Trial("tds-uct", 8, 1, 0.001, 2), FREE, 2)
    assert result.known == pytest.approx(2000, abs=1)


def test_the_root_of_the_plain_version_is_the_limit():
    costs = FREE._replace(playout=0.0001, receive=0.00002)
    plain, ours = (simulated.measure(Trial(name, 8, 64, 0.0001, 1), costs, 0.1) for name in ("tds-uct", "tds-df-uct"))
    assert max(plain.reports) == plain.reports[0]
    assert 1.5 * plain.speed_up < ours.speed_up < 64


def test_a_shortened_simulation_gives_the_same_rate():
    whole, short = (simulated.measure(Trial("tds-df-uct", 40, 30, 0.001, 4), FREE, seconds) for seconds in (4, 1))
    assert short.speed_up == pytest.approx(whole.speed_up, rel=0.05)


def test_a_move_is_found_from_when_it_stays_right():
    for answers, found_at in [("1011", 2), ("1111", 0), ("1110", 3), ("0001", 3)]:
        assert simulated.PlantedRun([(time, a == "1") for time, a in enumerate(answers)], True, 1).found_at == found_at


def test_every_simulated_figure_says_so(tmp_path, capsys):
    assert main([*STATED, *SMALL, "--real=0", "--ranks", "4", "20", f"--out={tmp_path / 'plot.svg'}"]) == 0
    _, speed, planted, gathering, _ = capsys.readouterr().out.split("\n\n")
    assert [row.split()[0] for row in speed.splitlines()[2:]] == ["simulated"] * 4
    assert planted.startswith("Simulated") and gathering.startswith("Simulated")
    words = ElementTree.parse(tmp_path / "plot.svg").getroot().itertext()
    assert {"simulated" in label for label in words if "uct" in label.lower()} == {True}


@needs_mpi
@pytest.mark.parametrize("searcher", ["tds-uct", "tds-df-uct"])
def test_real_ranks_search_and_gather_every_playout(searcher):
    # It raises unless the count comes out even.
    result = real.measure(Trial(searcher, 8, 3, 0.0001, 0.3), None)
    assert result.known > 0 and len(result.reports) == 3 and all(result.reports)


@needs_mpi
def test_messages_are_timed_on_real_ranks():
    costs = real.message_costs(None)
    assert min(costs[name] for name in ("send", "receive", "latency", "poll")) > 0


@pytest.mark.parametrize(
    ("flag", "cause"),
    [("--cost=luck=1", "no cost 'luck'"), ("--cost=send=x", "not a number"), ("--out=no/where.svg", "be written")],
)
def test_a_bad_flag_is_refused_before_any_work(flag, cause, capsys):
    assert main([flag]) == 1
    assert cause in capsys.readouterr().err


def test_without_mpi_it_simulates_or_says_how_to(monkeypatch, tmp_path, capsys):
    monkeypatch.setitem(sys.modules, "mpi4py", None)
    flags = [*SMALL, "--ranks=2", "--only=speed", f"--out={tmp_path / 'plot.svg'}"]
    assert main([*flags, "--real=2"]) == 1
    assert "--real 0" in capsys.readouterr().err
    assert main([*flags, "--real=0"]) == 0
    assert "simulated  tds-df-uct" in capsys.readouterr().out


def test_helpmates_and_alpha_beta_are_simulated_too(monkeypatch, capsys):
    monkeypatch.setattr(families, "HELPMATES", ["4k4/9/9/9/9/9/9/9/9 b N2P2r2b4g4s3n4l16p 1"])
    monkeypatch.setattr(families, "SEARCH", ["startpos"])
    assert (
        main([*STATED, "--cost=handling=1", "--real=0", "--ranks=4", "--depth=6", "--only", "helpmate", "alphabeta"])
        == 0
    )
    for table in capsys.readouterr().out.split("\n\n")[1:3]:
        assert [row.split()[:2] for row in table.splitlines()[2:]] == [["real", "1"], ["simulated", "4"]]
