"""The page in headless Chromium, under a real pointer and keyboard."""

import pytest
from support import MATE_IN_ONE

from cython_ext import Position
from cython_ext.japanese import PIECES
from engine.tools.tree import main

SQUARES = [f"{file}{rank}" for rank in "abcdefghi" for file in range(9, 0, -1)]
EXCHANGE = ["7g7f", "3c3d", "8h2b+"]


class Page:
    def __init__(self, browser):
        self.browser = browser

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def text(self, name):
        return self.browser.find_element("id", name).text

    def board(self):
        """Each piece's letter, and whether it is White's."""
        cells = self.browser.execute_script(
            "return [...document.querySelectorAll('.square')].map((c) => [c.textContent, c.matches('.white')])"
        )
        return {square: tuple(cell) for square, cell in zip(SQUARES, cells, strict=True) if cell[0]}

    def line(self):
        """The moves up to the node that is shown, in USI notation."""
        return self.browser.execute_script(
            "const line = []; for (let n = shown; n.parent; n = n.parent) line.unshift(n.move); return line"
        )

    def rings(self):
        """For each tree, whether it marks that node."""
        return [float(ring.get_attribute("r")) > 0 for ring in self.all(".ring")]

    def actions(self):
        from selenium.webdriver import ActionChains

        return ActionChains(self.browser, duration=0)

    def point_at_root(self, tree):
        # Nodes are drawn in the order of their visits.
        return self.actions().move_to_element(self.all(f"section:nth-child({tree + 1}) circle:not(.ring)")[-1])

    def press(self, key):
        from selenium.webdriver import Keys

        self.actions().send_keys(getattr(Keys, key)).perform()


@pytest.fixture
def open_page(browser, tmp_path):
    def open_page(*arguments):
        out = tmp_path / "trees.html"
        assert main(["--eval", "handcrafted", "--simulations", "60", "--out", str(out), *arguments]) == 0
        browser.get(out.as_uri())
        return Page(browser)

    yield open_page
    assert browser.get_log("browser") == []


def board_after(moves):
    position = Position()
    for move in moves:
        position.push(move)
    pieces = {square: position.piece_at(square) for square in SQUARES}
    return {square: (PIECES[piece.upper()], piece.islower()) for square, piece in pieces.items() if piece}


def test_each_searcher_gets_a_drawing_and_its_label_stays_text(open_page):
    page = open_page("<b>木=uct-eval", "bestfirst", "--branches", "40")
    assert [title.text for title in page.all("section h2")] == ["<b>木", "bestfirst"]
    assert [len(page.all(f"section:nth-child({n}) svg circle:not(.ring)")) for n in (1, 2)] == [41, 41]
    assert page.text("title") == "<b>木: the root"
    assert page.board() == board_after([])


def test_the_keys_walk_a_tree_and_the_board_follows_the_rules(open_page):
    page = open_page("bestfirst", "--position", f"startpos moves {' '.join(EXCHANGE)}")
    assert (page.text("black-hand"), page.text("white-hand")) == ("▲ 角", "△ なし")
    for ply in range(1, 4):
        page.press("DOWN")
        assert len(page.line()) == len(page.all("#line span")) == ply
        assert page.board() == board_after(EXCHANGE + page.line())
    page.press("UP")
    page.press("UP")
    assert page.text("title").startswith("bestfirst: △同")
    assert page.text("white-hand") == "△ 角"
    best = page.line()
    page.press("RIGHT")
    assert page.line() != best
    assert page.board() == board_after(EXCHANGE + page.line())
    page.press("LEFT")
    assert page.line() == best


def test_the_pointer_picks_a_node_and_a_click_holds_it_until_escape(open_page):
    page = open_page("first=uct-eval", "second=bestfirst")
    page.point_at_root(1).perform()
    assert page.text("title") == "second: the root"
    page.point_at_root(1).click().perform()
    page.point_at_root(0).perform()
    assert page.text("title") == "second: the root (held)"
    page.press("ESCAPE")
    page.point_at_root(0).move_by_offset(1, 0).perform()
    assert page.text("title") == "first: the root"


def test_a_line_is_marked_in_every_tree_that_holds_it(open_page):
    page = open_page("bestfirst", "twin=bestfirst", "montecarlo")
    page.press("DOWN")
    page.press("DOWN")
    assert page.rings() == [True, True, False]


def test_a_mate_by_a_drop_is_shown_as_proven(open_page):
    page = open_page("uct-minimax", "--position", MATE_IN_ONE)
    page.press("DOWN")
    assert page.text("facts").endswith("proven win for Black")
    assert (page.board()["5b"], page.text("black-hand")) == (("金", False), "▲ なし")
    assert page.all("svg polygon")


def test_the_wheel_zooms_a_drag_pans_and_a_double_click_shows_it_whole(open_page):
    from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

    page = open_page("bestfirst")
    [picture] = page.all("svg")

    def spread_and_root():
        return page.browser.execute_script("const [a, b] = trees[0].mainLine; return [b.y - a.y, a.x]")

    whole = spread_and_root()
    page.actions().scroll_from_origin(ScrollOrigin.from_element(picture), 0, -400).perform()
    zoomed = spread_and_root()
    assert zoomed[0] > 2 * whole[0]
    page.actions().drag_and_drop_by_offset(picture, 40, 0).perform()
    assert spread_and_root()[0] == pytest.approx(zoomed[0]) and spread_and_root()[1] > zoomed[1] + 5
    assert "held" not in page.text("title")
    page.actions().double_click(picture).perform()
    assert spread_and_root() == pytest.approx(whole)
