import struct
import subprocess
import sys
import zlib

import pytest
from evaluation_checks import incremental_scores, roam
from random_games import START
from random_networks import Ours, Theirs

from cython_ext import Position, load_network
from cython_ext.nnue import files
from cython_ext.nnue.network import Network, kernel_names


@pytest.fixture(scope="module", params=["ours", "HalfKP", "K-P"])
def sample(request, tmp_path_factory):
    network = Ours() if request.param == "ours" else Theirs(request.param == "HalfKP")
    network.path = tmp_path_factory.mktemp("network") / "weights"
    network.path.write_bytes(network.file)
    yield network
    network.path.unlink()


@pytest.mark.parametrize("kernels", kernel_names())
def test_every_kernel_gives_the_plain_reading_of_the_format(sample, kernels):
    evaluator = files.read_network(sample.path, 16, kernels=kernels).evaluator()
    for seed in range(4):
        for position in roam(seed, 120):
            assert evaluator.raw(position) == sample.score(position), position


@pytest.mark.parametrize("kernels", kernel_names())
def test_incremental_equals_from_scratch(sample, kernels):
    assert len(set(incremental_scores(files.read_network(sample.path, 16, kernels=kernels)))) > 200


def test_scores_equal_those_of_yaneuraou(shared_data, tmp_path):
    subprocess.run([sys.executable, shared_data.parent / "tools" / "make_test_nnue.py", tmp_path], check=True)
    evaluator = load_network(tmp_path).evaluator()
    (tmp_path / "nn.bin").unlink()
    rows = [line.split("\t") for line in (shared_data / "nnue-expected.tsv").read_text().splitlines() if line[0] != "#"]
    assert len(rows) == 200
    assert [evaluator.raw(Position(sfen)) for sfen, _ in rows] == [int(score) for _, score in rows]


def test_fv_scale_divides_and_their_pawn_of_90_becomes_100(tmp_path):
    (tmp_path / "nn.bin").write_bytes(Theirs(half_kp=False).file)
    position = Position()
    whole = load_network(tmp_path, 1).evaluator().raw(position)
    evaluator = load_network(tmp_path, 24).evaluator()
    assert evaluator.raw(position) == int(whole / 24) != 0
    assert evaluator.evaluate(position) == int(evaluator.raw(position) * 100 / 90)


def test_the_shipped_network_knows_what_a_rook_is_worth():
    evaluator = load_network().evaluator()
    assert abs(evaluator.evaluate(Position())) < 300
    assert evaluator.evaluate(Position(START.replace("1r5b1", "7b1").replace(" - ", " R "))) > 800
    assert files.SHIPPED.stat().st_size < 5_000_000


@pytest.mark.parametrize(("version", "features"), [(1, 2344), (2, 4612)])
def test_a_network_of_an_older_version_scores_as_it_always_did(tmp_path, version, features):
    old = Ours(32, features)
    body = b"".join(part.astype("<i2").tobytes() for part in (old.biases, old.weights, old.output))
    content = struct.pack("<8s4I", b"KODACHIN", version, features, 32, 600) + body + struct.pack("<i", -777)
    (tmp_path / "old.knet").write_bytes(content + struct.pack("<I", zlib.crc32(content)))
    evaluator = load_network(tmp_path / "old.knet").evaluator()
    assert all(evaluator.raw(position) == old.score(position) for position in roam(0, 60))


@pytest.mark.parametrize(
    "sfen",
    [
        "4k4/9/4P4/9/9/9/9/9/9 b 2G2r2b2g4s4n4l17p 1",
        "K8/1+R7/9/9/4+B4/9/9/7+r1/b7k w GSNLgsnl 1",
        "8k/6G2/9/9/9/9/9/2g6/K8 b RBSNLrbsnl 1",
        "l6nl/5+P1gk/2np1S3/p1p4Pp/3P2Sp1/1PPb2P1P/P5GS1/R8/LN4bKL w RGgsn5p 1",
    ],
)
@pytest.mark.parametrize("width", [32, 160, 256])
def test_attack_features_at_the_edges_without_a_king_and_in_every_size_of_tile(sfen, width):
    network, position = Ours(width), Position(sfen)
    for kernels in kernel_names():
        assert Network(width, 600, network.file[24:-4], kernels).evaluator().raw(position) == network.score(position)
