"""Games as PSV and hcpe."""

import struct

import cshogi
import numpy as np
import pytest

from cython_ext.notation import move_text
from engine.tools import export, selfplay, train
from engine.tools.learning.dataset import Dataset, start_of
from engine.tools.learning.records import DataError, read_records

NO_SCORE = 32002


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packed")
    games = str(folder / "games")
    selfplay.main([games, "--positions", "13000", "--nodes", "30", "--threads", "1", "--eval", "handcrafted"])
    for name in ("data.bin", "data.hcpe"):
        assert export.main([games, "--out", str(folder / name)]) == 0
    return folder


def test_the_records_equal_cshogis(folder):
    psv, hcpe = np.fromfile(folder / "data.bin", cshogi.PackedSfenValue), np.fromfile(folder / "data.hcpe", "V38")
    one_psv, one_hcpe = np.zeros(1, cshogi.PackedSfenValue), np.zeros(1, cshogi.HuffmanCodedPosAndEval)
    at = compared = 0
    for (sfen, plies, result), *_ in read_records(folder / "games", pytest.fail):
        board = cshogi.Board(start_of(sfen).sfen())
        is_whole = sum(map(bool, board.pieces)) + sum(map(sum, board.pieces_in_hand)) == 40
        for code, score in struct.iter_unpack("<Hh", plies):
            move = board.move_from_usi(move_text(code))
            # cshogi packs no handicap.
            if score != NO_SCORE and is_whole:
                board.to_psfen(one_psv["sfen"])
                one_psv["score"], one_psv["move"] = score, cshogi.move16_to_psv(cshogi.move16(move))
                one_psv["gamePly"], one_psv["game_result"] = board.move_number, -result if board.turn else result
                board.to_hcp(one_hcpe["hcp"])
                one_hcpe["eval"], one_hcpe["bestMove16"] = score, cshogi.move16(move)
                one_hcpe["gameResult"] = (cshogi.DRAW, cshogi.BLACK_WIN, cshogi.WHITE_WIN)[result]
                assert (psv[at].tobytes(), hcpe[at].tobytes()) == (one_psv.tobytes(), one_hcpe.tobytes())
                compared += 1
            at += score != NO_SCORE
            board.push(move)
    assert at == len(psv) == len(hcpe) and compared >= 10_000


def samples(path, warn=pytest.fail):
    dataset = Dataset([path], warn, takes_packed=True)
    batches = [batch for flag in (False, True) for batch, _ in dataset.batches(4096, held_out=flag, seed=0)]
    return sorted(pair for batch in batches for pair in zip(batch.chances.round(4), batch.results, strict=True))


def test_they_are_read_as_the_games_that_they_came_from(folder):
    assert samples(folder / "data.bin") == samples(folder / "data.hcpe") == samples(folder / "games")


def test_damage_costs_only_its_own_records(folder, tmp_path):
    data, warnings = bytearray((folder / "data.bin").read_bytes()), []
    data[40_000:40_080] = b"\xff" * 80
    (tmp_path / "data").write_bytes(data[:-7])
    assert len(samples(folder / "data.bin")) - len(samples(tmp_path / "data", warnings.append)) <= 3
    assert ["torn tail" in warnings[0], "damaged" in warnings[1], len(warnings)] == [True, True, 2]
    (tmp_path / "text").write_text("no positions\n" * 100)
    with pytest.raises(DataError, match="nor of PSV or hcpe"):
        samples(tmp_path / "text")


def test_train_reads_both(folder, capsys):
    pytest.importorskip("torch")
    small = ["--width", "32", "--epochs", "1", "--threads", "1", "--device", "cpu", "--out", str(folder / "n.knet")]
    assert train.main([str(folder / "data.bin"), str(folder / "data.hcpe"), *small]) == 0
    assert f"{(folder / 'data.bin').stat().st_size // 20:,} positions" in capsys.readouterr().out


def test_export_overwrites_no_games(folder):
    assert export.main([str(folder / "games"), "--out", str(folder / "games")]) == 1
