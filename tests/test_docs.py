"""The manual's code runs."""

import doctest
import re
import shlex
import subprocess
import sys
from os import environ

import pytest
from support import bestmoves, errors, legal_moves

from engine.system.paths import CHECKOUT, KODACHI
from searchers.tree.mix import OPTIONS

PAGES = [*sorted(CHECKOUT.glob("*.md")), *sorted((CHECKOUT / "docs").rglob("*.md"))]
SOURCE_FOLDERS = ("engine", "searchers", "cython_ext", "examples", "tests", ".ci")


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text("utf-8"))


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "pycon")], ids=lambda page: page.name)
def test_the_sessions_run(page):
    session = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page.name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(session)
    assert (failed, attempted > 0) == (0, True)


def test_the_tutorial_runs(tmp_path):
    page = CHECKOUT / "docs" / "tutorial.md"
    (tmp_path / "plugins").mkdir()
    for number, source in enumerate(blocks(page, "python")):
        (tmp_path / "plugins" / f"step{number}.py").write_text(source)
    env = {**environ, "KODACHI_PLUGINS": str(tmp_path / "plugins"), "PYTHONPATH": str(CHECKOUT)}
    outputs = []
    for command in blocks(page, "sh"):
        command = re.sub(r"--games \d+", "--games 2", command).replace("--movetime 50", "--nodes 3000")
        arguments = [sys.executable, "-m", "engine", *shlex.split(command)[1:]]
        run = subprocess.run(arguments, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert run.returncode == 0, run.stderr
        outputs.append(run.stdout)
    assert re.search(r"\| glance +\| dice +\| +2 \| +0 ", outputs[0])
    assert re.search(r"\| mine +\| narrow ", outputs[1])
    assert list(tmp_path.glob("*.html"))
    assert re.search(r"\| greedy +\| dice +\| +2 \| +0 ", outputs[3])
    assert re.search(r"\| hasty +\| uct-minimax ", outputs[4])


def test_the_page_of_options_is_up_to_date():
    env = {**environ, "PYTHONPATH": str(CHECKOUT)}
    page = subprocess.check_output(
        [sys.executable, CHECKOUT / ".ci" / "options.py"], env=env, input="", encoding="utf-8"
    )
    assert page == (CHECKOUT / "docs" / "options.md").read_text("utf-8")


def test_the_japanese_page_has_the_engines_options_and_their_defaults():
    english, japanese = (
        re.findall(r"(?m)^\| `(\w+)` \| `(.*?)`", (CHECKOUT / "docs" / name).read_text("utf-8"))
        for name in ("options.md", "ja/options.md")
    )
    assert japanese == [row for row in english if not row[0].startswith(("Tree", "Jobs"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_source_files_that_are_named_exist(page):
    sources = [path.as_posix() for top in SOURCE_FOLDERS for path in (CHECKOUT / top).rglob("*")]
    for name in re.findall(r"`((?!plugins/)[\w./]*\w\.(?:py|pyx|pxd))`", page.read_text("utf-8")):
        assert any(source.endswith(f"/{name}") for source in sources), name


def test_both_readmes_have_the_same_code_and_figures():
    english, japanese = (CHECKOUT / name for name in ("README.md", "README.ja.md"))
    assert blocks(english, "python") == blocks(japanese, "python")
    commands = [re.sub(r" *#.*", "", "".join(blocks(page, "sh"))) for page in (english, japanese)]
    assert commands[0] == commands[1]
    figures = [set(re.findall(r"\d[\d,.]+\d", page.read_text("utf-8"))) for page in (english, japanese)]
    assert figures[0] == figures[1]


@pytest.mark.parametrize("name", ["README.md", "docs/searchers.md", "docs/hooks.md"])
def test_the_searchers_of_the_manual_play(launch, name):
    sources = blocks(CHECKOUT / name, "python")
    gui = launch({f"example{number}": source for number, source in enumerate(sources)})
    for searcher in re.findall(r'name = "(\w+)"', "".join(sources)):
        answer = gui.start(Searcher=searcher).go("startpos", "nodes 100")
        assert answer.move in legal_moves("startpos")
        assert not errors(gui.greeting + gui.setup_lines + answer.lines)


@pytest.mark.parametrize("name", ["README.md", "docs/usi.md"])
def test_the_piped_commands_get_a_move(name):
    (lines,) = re.findall(r"printf '(.*)' \| ./engine.sh", (CHECKOUT / name).read_text("utf-8"))
    said = subprocess.check_output(KODACHI, cwd=CHECKOUT, input=lines.replace("\\n", "\n"), text=True).splitlines()
    assert bestmoves(said)[0] in legal_moves("startpos moves 7g7f")


def test_every_command_is_listed():
    usage = subprocess.check_output([*KODACHI, "--help"], cwd=CHECKOUT, input="", text=True)
    page = (CHECKOUT / "docs" / "usi.md").read_text("utf-8")
    assert re.findall(r"(?m)^  ([\w-]+) ", usage) == re.findall(r"(?m)^\| \[`kodachi ([\w-]+)`", page)


def test_every_option_of_the_tree_is_described():
    page = (CHECKOUT / "docs" / "trees.md").read_text("utf-8")
    for option in OPTIONS:
        assert all(f"`{word}`" in page for word in (option.name, *getattr(option, "choices", ())))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for path, heading in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if heading:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert heading in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], heading
