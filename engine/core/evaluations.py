"""Which evaluation the options name: `EvalFile`, `EvalDir`, `FV_SCALE` and `EvalArchitecture`."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from cython_ext import Evaluation, Handcrafted, NetworkError, load_network
from cython_ext.evaluator import name_of
from cython_ext.nnue.files import read_network
from cython_ext.nnue.layered_network import LayeredNetwork
from engine.core.evaluation_faults import call_plug_in
from engine.system.memory import can_be_had
from engine.system.paths import beside_launcher
from engine.system.textfile import TextError, read_lines
from searchers import Spin

SHIPPED = "shipped"
HANDCRAFTED = "handcrafted"
FV_SCALE = Spin("FV_SCALE", 16, 1, 128, about="Divides an `nn.bin`'s output. At 16, its `eval_options.txt` may set it.")

# YaneuraOu reads `NAME VALUE`, `NAME=VALUE`, and a whole declaration with a new default.
_FV_SCALE_LINE = re.compile(r"(?i)(?:option\s+name\s+FV_SCALE\s.*?\bdefault\s+|FV_SCALE\b[\s=]*)(\S*)")


Choice = str | Evaluation | type[Evaluation]
"""What `EvalFile` takes."""


class PlugInEvaluations(NamedTuple):
    """Their classes by name in lower case, and how long one call of their code may take."""

    classes: Mapping[str, type[Evaluation]]
    seconds: float

    def resolve(self, choice: Choice) -> str | Evaluation:
        """A new instance, if `choice` is a class or names one. Raises NetworkError."""
        found = self.classes.get(choice.lower(), choice) if isinstance(choice, str) else choice
        return call_plug_in(found, found, self.seconds) if isinstance(found, type) else found

    def explain(self, error: NetworkError) -> str:
        """A name that is misspelt has been taken for a file's."""
        is_missing = self.classes and str(error).endswith("no such file")
        return f"{error}, and the plug-ins' evaluations are {', '.join(self.classes)}" if is_missing else str(error)


class EvaluationSource(NamedTuple):
    """The values of those options."""

    EvalFile: Choice = SHIPPED
    EvalDir: str = ""
    FV_SCALE: int = 16
    EvalArchitecture: str = ""

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> EvaluationSource:
        return cls(*(settings[name] for name in cls._fields))

    @property
    def name(self) -> Choice:
        """`EvalDir` names the network unless `EvalFile` does, and is the first place to look for that."""
        file, folder = self.EvalFile or SHIPPED, self._folder
        if not (folder and isinstance(file, str)) or file.lower() == HANDCRAFTED:
            return file
        if file.lower() == SHIPPED:
            return str(Path(folder, "nn.bin"))
        return str(Path(folder, file)) if beside_launcher(str(Path(folder, file))).exists() else file

    def open(self, plug_ins: PlugInEvaluations = PlugInEvaluations({}, 0)) -> Evaluation:  # noqa: B008
        return open_evaluation(plug_ins.resolve(self.name), self._locate, self.FV_SCALE, self.EvalArchitecture)

    @property
    def _folder(self) -> str:
        return "" if self.EvalDir == "<internal>" else self.EvalDir

    def _locate(self, name: str) -> Path:
        """A file that is in neither place is missed in `EvalDir`, which may be what is mistyped."""
        path = beside_launcher(name)
        return beside_launcher(str(Path(self._folder, name))) if name == self.EvalFile and not path.exists() else path

    def describe(self, evaluation: Evaluation) -> str:
        name = self.name if isinstance(self.name, str) else name_of(self.name)
        if isinstance(evaluation, LayeredNetwork):
            return f"{name} ({evaluation.architecture}, FV_SCALE {evaluation.fv_scale})"
        return name

    def anywhere(self, plug_ins: PlugInEvaluations) -> EvaluationSource | None:
        """The same for another process, which may start elsewhere. None for an object, which cannot be sent."""
        if not isinstance(name := self.name, str):
            return None
        is_word = name.lower() in (HANDCRAFTED, SHIPPED, *plug_ins.classes)
        return self._replace(EvalFile=name if is_word else str(beside_launcher(name)), EvalDir="")


def open_evaluation(
    name: str | Evaluation, locate: Callable[[str], Path], fv_scale: int = 16, architecture: str = ""
) -> Evaluation:
    """Any other name is a path, which `locate` resolves. Raises NetworkError."""
    if isinstance(name, Evaluation):
        return name
    if name.lower() == HANDCRAFTED:
        return Handcrafted()
    if name.lower() in (SHIPPED, ""):
        return load_network()
    path = locate(name)
    if fv_scale == FV_SCALE.default and path.suffix != ".knet":
        fv_scale = _authors_fv_scale(path) or fv_scale
    return read_network(path, fv_scale, architecture, can_be_had=can_be_had)


def _authors_fv_scale(network: Path) -> int | None:
    fv_scale = None
    try:
        path = (network if network.is_dir() else network.parent) / "eval_options.txt"
        for line in read_lines(path) if path.is_file() else ():
            if found := _FV_SCALE_LINE.match(line.text):
                try:
                    fv_scale = FV_SCALE.parse(found[1])
                except ValueError as error:
                    raise line.error(error) from None
    except (OSError, TextError) as error:
        raise NetworkError(f"cannot load the network {network}: {error}") from error
    return fv_scale
