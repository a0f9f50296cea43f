import pytest

from cython_ext import Move, Position
from searchers import Check, Combo, Limits, Searcher, Spin, String, analyse
from searchers.registry import Registry


def searcher(name, *options):
    return type("Plug", (Searcher,), {"name": name, "options": options})


@pytest.mark.parametrize(
    ("candidate", "cause"),
    [
        (searcher("two words"), "one ASCII word"),
        (searcher("将棋"), "one ASCII word"),
        (searcher(None), "one ASCII word"),
        (searcher("AlphaBeta"), "name AlphaBeta is taken"),
        (searcher("x", Check("Mine", True), Spin("threads", 1, 1, 2)), "threads is taken"),
        (searcher("x", Check("Mine", True), Check("Mine", False)), "Mine is taken"),
        (searcher("x", "Depth"), "is no Check"),
    ],
)
def test_a_refused_searcher_leaves_no_trace(candidate, cause):
    registry = Registry(reserved=["Threads"])
    before = dict(registry.classes), dict(registry.options)
    with pytest.raises(ValueError, match=cause):
        registry.add(candidate)
    assert (registry.classes, registry.options) == before


def test_searchers_share_an_option_that_they_declare_alike():
    registry = Registry()
    registry.add(searcher("a", Spin("Width", 1, 0, 9)))
    registry.add(searcher("b", Spin("Width", 1, 0, 9)))
    assert [option.name for option in registry.options.values()].count("Width") == 1


@pytest.mark.parametrize(
    "declare",
    [
        lambda: Spin("Skill Level", 1, 0, 2),
        lambda: Spin("X", 3, 0, 2),
        lambda: Combo("X", "c", ["a", "b"]),
        lambda: Combo("X", "a b", ["a b"]),
        lambda: Check("X", 2),
    ],
)
def test_an_option_that_a_gui_could_not_show_is_refused(declare):
    with pytest.raises(ValueError, match=r"X|Skill Level"):
        declare()


def test_option_values_ignore_case():
    assert Check("X", False).parse("TRUE") is True
    assert Combo("X", "a", ["a", "Bc"]).parse("bC") == "Bc"
    assert String("X", "y").parse("<empty>") == ""


class Picker(Searcher):
    name = "picker"
    options = (String("Pick", "7g7f"),)

    def think(self, main):
        return Move(self.settings["Pick"])


def test_analyse_runs_a_built_in_searcher():
    move, lines, nodes = analyse(Position("4k4/9/4P4/9/9/9/9/9/4K4 b G 1"), Limits(depth=3))
    assert (str(move), lines[0].mate) == ("G*5b", 1)
    assert nodes > 0


def test_analyse_gives_a_class_its_settings():
    assert str(analyse(Position(), Limits(), Picker).move) == "7g7f"
    assert str(analyse(Position(), Limits(), Picker, settings={"Pick": "2g2f"}).move) == "2g2f"


@pytest.mark.parametrize(
    ("sfen", "arguments", "cause"),
    [
        ("4k4/4G4/4P4/9/9/9/9/9/4K4 w - 1", {}, "no legal move"),
        (Position().sfen(), {"searcher": "nobody"}, "not 'nobody'"),
        (Position().sfen(), {"searcher": Picker, "settings": {"Pock": 1}}, "no option 'Pock'"),
        (Position().sfen(), {"searcher": Picker, "settings": {"Pick": "1a1b"}}, "no root move"),
    ],
)
def test_analyse_names_what_is_wrong(sfen, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        analyse(Position(sfen), Limits(depth=1), **arguments)
