"""Prints docs/options.md from the options' declarations: `.venv/bin/python .ci/options.py >docs/options.md`."""

import sys

from engine.core.options import ALIASES, Options
from searchers import Check, Combo, Filename, Option, Spin
from searchers.registry import Registry

HEAD = """\
<!-- Written by .ci/options.py from the declarations. -->
# Options

[日本語](ja/options.md)

Names ignore case, and a value counts from the next `go`. A relative path starts at the launcher's folder. A change of
searcher, evaluation, level or rules clears the transposition table. Two options are accepted though not declared:
`USI_AnalyseMode` turns the book and the level off, and `USI_Variant` is ignored.

| Name | Default | Values | Meaning |
|---|---|---|---|"""


def values(option: Option) -> str:
    if isinstance(option, Spin):
        return f"{option.minimum:,} to {option.maximum:,}"
    if isinstance(option, Combo):
        return ", ".join(f"`{choice}`" for choice in option.choices)
    return "`true`, `false`" if isinstance(option, Check) else "a path" if isinstance(option, Filename) else "text"


def row(option: Option) -> str:
    assert option.about, f"{option.name} has no description"
    default = str(option.default).lower() if isinstance(option, Check) else option.default
    aliases = " and ".join(f"`{alias}`" for alias, name in ALIASES.items() if name == option.name)
    about = f"{option.about} Also called {aliases}." if aliases else option.about
    return f"| `{option.name}` | `{'<empty>' if default == '' else default}` | {values(option)} | {about} |"


sys.stdout.reconfigure(encoding="utf-8")
print(HEAD, *map(row, Options(Registry()).declared), sep="\n")
