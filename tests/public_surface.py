"""Lists all that a program may rely on, for the Kodachi in the working directory.

At a release, `python tests/public_surface.py > tests/released/surface.json` adds what has become public.
"""

import argparse
import ast
import contextlib
import enum
import importlib
import inspect
import json
import re
import subprocess
import sys
from pathlib import Path
from unittest import mock

from Cython.Compiler.Main import CompilationOptions, Context, default_options

MODULES = ("cython_ext", "searchers", "searchers.tree", "searchers.dfpn", "engine", "engine.toolchain")
# Their defaults follow the machine's cores, or the date.
CHANGEABLE = ("--threads", "--jobs", "--concurrency", "match --out")


def python_names():
    """Each name, with its parameters if it can be called."""
    found = {}
    for module in map(importlib.import_module, MODULES):
        for name in getattr(module, "__all__", ()):
            item, path = getattr(module, name), f"{module.__name__}.{name}"
            found[path] = parameters(item)
            if inspect.isclass(item):
                own = [kind for kind in item.__mro__ if kind.__module__.startswith(MODULES)]
                names = {name for kind in own for name in (*vars(kind), *vars(kind).get("__annotations__", ()))}
                for member in sorted(name for name in names if name[0] != "_"):
                    found[f"{path}.{member}"] = parameters(getattr(item, member, None))
    return found


def parameters(item):
    if isinstance(item, enum.EnumMeta) or not (callable(item) and getattr(item, "__module__", "").startswith(MODULES)):
        return []
    if inspect.isclass(item) and (stub := stub_of_constructor(item)):
        return [argument.arg for argument in stub.args.args[1:]]
    with contextlib.suppress(ValueError):
        signature = inspect.signature(item).parameters.values()
        return [re.sub(r"\w+Path\(.*", "a path", str(each.replace(annotation=each.empty))) for each in signature]
    return []


def stub_of_constructor(kind):
    """A Cython class does not tell its constructor's signature."""
    stub = Path(*kind.__module__.split(".")).with_suffix(".pyi")
    for node in ast.parse(stub.read_text()).body if stub.exists() else ():
        if isinstance(node, ast.ClassDef) and node.name == kind.__name__:
            return next((item for item in node.body if getattr(item, "name", "") == "__init__"), None)
    return None


def cython_names(*, with_cimported=False):
    """Each name of the public .pxd files, and each member of a struct or class, with its number of arguments."""
    context, found = Context.from_options(CompilationOptions(default_options, include_path=["."], language_level=3)), {}
    for path in sorted(path for package in MODULES[:2] for path in Path(package).rglob("[!_]*.pxd")):
        module = ".".join(path.with_suffix("").parts)
        for name, entry in context.find_module(module).entries.items():
            if name[0] != "_" and entry.pos and (with_cimported or Path(entry.pos[0].filename).samefile(path)):
                members = entry.type.scope.entries if entry.is_type and getattr(entry.type, "scope", None) else {}
                for suffix, member in [("", entry), *((f".{n}", m) for n, m in members.items() if n[0] != "_")]:
                    found[f"{module}:{name}{suffix}"] = len(member.type.args) if member.type.is_cfunction else None
    return found


def flags():
    """Each flag of each command, with its default."""
    found = {}
    for command in re.findall(r"(?m)^  ([\w-]+) ", kodachi("--help")):
        tool = importlib.import_module(f"engine.tools.{command.replace('-', '_')}")
        stop = mock.patch.object(argparse.ArgumentParser, "format_help", autospec=True, side_effect=StopIteration)
        with stop as format_help, contextlib.suppress(StopIteration):
            tool.main(["--help"])
        for action in format_help.call_args.args[0]._actions:
            is_changeable = any(f"{command} {flag}".endswith(CHANGEABLE) for flag in action.option_strings)
            default = "" if is_changeable else str(action.default)
            found |= {f"{command} {flag}": default for flag in action.option_strings}
    return found


def options():
    return dict(re.findall(r"(?m)^option name (\S+) (.*)", kodachi(said="usi\n")))


def kodachi(*arguments, said=""):
    return subprocess.check_output([sys.executable, "-m", "engine", *arguments], input=said, text=True)


if __name__ == "__main__":
    sys.path.insert(0, "")
    surface = {"python": python_names(), "cython": cython_names(), "flags": flags(), "options": options()}
    # An entry to a line, so that a diff shows what a release has added.
    print(re.sub(r"\n   +|\n  (?=])", "", json.dumps(surface, indent=1)))
