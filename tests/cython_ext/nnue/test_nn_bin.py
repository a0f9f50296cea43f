"""Which architecture an `nn.bin` is taken to have, and its scores."""

import struct
from pathlib import Path

import pytest
from sane_networks import sane_network
from yaneuraou_scores import KEPT, our_scores

from cython_ext import NetworkError, load_network
from cython_ext.nnue import nn_bin
from cython_ext.nnue.architectures import FEATURE_SETS, HAND_RULES, KING_RULES, parse_architecture
from cython_ext.nnue.files import read_network

_ROWS = Path(__file__).with_name("yaneuraou_scores.tsv").read_text().splitlines()
EXPECTED = dict(row.split("\t") for row in _ROWS if not row.startswith("#"))
SFNN, CLASSIC = "SFNN_ka2_32_7_32_k3k3", "kp_32x2_8_64"


def load(folder, content, **arguments):
    (folder / "nn.bin").write_bytes(content)
    return load_network(folder, **arguments)


@pytest.mark.parametrize("name", EXPECTED)
def test_scores_equal_those_of_yaneuraou_built_for_the_shape(tmp_path, name):
    (tmp_path / "nn.bin").write_bytes(sane_network(name))
    for scores in our_scores(tmp_path, KEPT):
        assert scores == list(map(int, EXPECTED[name].split()))
    (tmp_path / "nn.bin").unlink()


def test_halfkpe9_scores_alike_after_updates_and_a_refresh_with_all_kernels(tmp_path):
    (tmp_path / "nn.bin").write_bytes(sane_network("halfkpe9_32x2_8_32"))
    first, *others = our_scores(tmp_path, KEPT)
    assert len(set(first)) > KEPT // 2 and others == [first] * len(others)
    (tmp_path / "nn.bin").unlink()


def test_every_part_has_expected_scores():
    shapes = list(map(parse_architecture, EXPECTED))
    # YaneuraOu builds HalfKPE9 only at a width that makes 578 MB.
    assert {shape.features for shape in shapes} == FEATURE_SETS.keys() - {"halfkpe9"}
    assert {shape.hands for shape in shapes} == HAND_RULES.keys()
    assert {shape.kings for shape in shapes} == KING_RULES.keys()


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("YANEURAOU_ENGINE_NNUE_HALFKP_1024X2_8_32", "halfkp_1024x2_8_32"),
        ("halfkp_512x2-8-64", "halfkp_512x2_8_64"),
        ("YANEURAOU_ENGINE_NNUE_KP256", "kp_256x2_32_32"),
        ("HALFKP_VM_256X2_32_32", "halfkpvm_256x2_32_32"),
        ("SFNN-1536", "SFNN_halfkahm2_1536_15_32_k3k3"),
        ("YANEURAOU_ENGINE_SFNN_halfka2_1024_7_64_king3_by_king3", "SFNN_halfka2_1024_7_64_k3k3"),
    ],
)
def test_yaneuraous_spellings(spelling, name):
    assert str(parse_architecture(spelling)) == name


@pytest.mark.parametrize(
    "name", ["big", "halfxx_32x2_8_32", "kp_0x2_8_32", "kp_99999x2_8_32", "SFNN_kp_32_5_32", "SFNN_kp_32_7_32_k4k4"]
)
def test_a_name_that_is_no_architecture_is_refused(name):
    with pytest.raises(ValueError, match=name):
        parse_architecture(name)


@pytest.mark.parametrize("description", ["", "Features=HalfKP(Friend)[125388->256x2],Network=AffineTransform[1<-32]"])
def test_a_classic_shape_comes_from_the_hashes_whatever_the_description(tmp_path, description):
    assert str(load(tmp_path, sane_network(CLASSIC, description)).architecture) == CLASSIC


def test_an_sfnn_that_names_no_shape_needs_the_option(tmp_path):
    content = sane_network(SFNN, "trained at home")
    with pytest.raises(NetworkError, match=r"1791 features and a width of 32.*trained at home.*set EvalArchitecture"):
        load(tmp_path, content)
    assert str(load(tmp_path, content, architecture=SFNN).architecture) == SFNN


@pytest.mark.parametrize(
    ("name", "given", "cause"),
    [
        (SFNN, "SFNN_ka2_32_7_32", "too long for EvalArchitecture"),
        (SFNN, "SFNN_ka2_64_7_32_k3k3", "a width of 32, unlike EvalArchitecture"),
        (SFNN, CLASSIC, "it is an SFNN"),
        (CLASSIC, SFNN, "it is no SFNN"),
        (CLASSIC, "kp_64x2_8_64", "cut short for EvalArchitecture"),
    ],
)
def test_an_option_that_the_file_contradicts_is_refused(tmp_path, name, given, cause):
    with pytest.raises(NetworkError, match=cause):
        load(tmp_path, sane_network(name), architecture=given)


@pytest.mark.parametrize("name", [SFNN, CLASSIC])
def test_a_file_of_the_wrong_size_is_refused_before_its_memory_is_taken(tmp_path, monkeypatch, name):
    monkeypatch.setattr(nn_bin, "LayeredNetwork", pytest.fail)
    whole = sane_network(name)
    for size in (20, 200, 9000, len(whole) - 3000, len(whole) - 1):
        with pytest.raises(NetworkError, match=r"nn\.bin: .*cut short"):
            load(tmp_path, whole[:size])
    with pytest.raises(NetworkError, match="too long"):
        load(tmp_path, whole + b"\0")


def test_a_header_that_promises_gigabytes_is_refused_by_the_size(tmp_path):
    header = struct.pack("<4I", 0x7AF32F16, 0, 0, FEATURE_SETS["halfka1"].hash ^ 2 * 16384)
    with pytest.raises(NetworkError, match="halfka1 16384x2 alone takes 4538"):
        load(tmp_path, header + bytes(999))


def test_a_network_that_needs_more_memory_than_there_is_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(nn_bin, "LayeredNetwork", pytest.fail)
    (tmp_path / "nn.bin").write_bytes(sane_network(CLASSIC))
    with pytest.raises(NetworkError, match=rf"nn\.bin: {CLASSIC} needs 2 MB"):
        read_network(tmp_path, 16, can_be_had=lambda _: False)
