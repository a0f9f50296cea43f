"""The import rules that import-linter (pyproject.toml) cannot check: it reads no Cython, and no names."""

import re

import pytest
from Cython.Build.Dependencies import create_dependency_tree

from engine.system.paths import CHECKOUT

_IMPORT = re.compile(r"(?m)^\s*(?:from\s+([\w.]+)\s+c?import\s+(\([^)]*\)|.*)|c?import\s+([\w.]+))")


def imports_of(folder):
    """Each file, with the dotted name of each thing that it imports or cimports, at the top or in a function."""
    sources = [path for path in (CHECKOUT / folder).rglob("*") if path.suffix in (".py", ".pyi", ".pyx", ".pxd")]
    assert sources
    for path in sources:
        for module, names, plain in _IMPORT.findall(path.read_text("utf-8")):
            for name in [plain] if plain else [f"{module}.{name}" for name in re.findall(r"\w+", names)]:
                yield path.relative_to(CHECKOUT).as_posix(), name


def is_within(name, packages):
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


def test_cimports_and_imports_in_functions_are_seen():
    assert ("searchers/alphabeta/_search.pyx", "cython_ext.board.unmake_pass") in imports_of("searchers")
    assert ("engine/cli.py", "engine.usi.loop.serve") in imports_of("engine")
    assert not [
        name for package in ("engine", "searchers", "cython_ext") for _, name in imports_of(package) if name[0] == "."
    ]


@pytest.mark.parametrize(("package", "above"), [("cython_ext", ("searchers", "engine")), ("searchers", ("engine",))])
def test_no_package_imports_one_above_it(package, above):
    assert not [found for found in imports_of(package) if is_within(found[1], above)]


@pytest.mark.parametrize("package", ["engine", "searchers", "cython_ext"])
def test_no_package_imports_an_underscored_name_from_another(package):
    def is_foreign(path, name):
        owner, private = re.match(r"(.*?)(\._(?!_).*)?$", name).groups()
        folder = CHECKOUT / owner.replace(".", "/")
        return private and not (CHECKOUT / path).is_relative_to(folder if folder.is_dir() else folder.parent)

    assert not [found for found in imports_of(package) if is_foreign(*found)]


def test_the_build_sees_every_cimport(monkeypatch):
    """It misses `from package cimport module`, and then a changed constant leaves a stale extension."""
    monkeypatch.chdir(CHECKOUT)
    tree = create_dependency_tree(quiet=True)
    for package in ("engine", "searchers", "cython_ext"):
        for path, name in imports_of(package):
            declarations = CHECKOUT / f"{name.replace('.', '/')}.pxd"
            if path.endswith((".pyx", ".pxd")) and declarations.exists():
                assert declarations in {CHECKOUT / found for found in tree.all_dependencies(path)}, path
