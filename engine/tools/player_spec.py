"""A searcher or an engine as a command line names it: `[LABEL=]TARGET[,OPTION=VALUE...]`."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple


class PlayerSpec(NamedTuple):
    """`target` is a searcher's name or an engine's path. `name` is the label, or else the text without folders."""

    name: str
    target: str
    options: dict[str, str]


def parse_player_spec(text: str) -> PlayerSpec:
    # Only a comma before NAME= ends a field, so a path may hold commas.
    head, *fields = re.split(r",(?=[^,=/\\]+=)", text)
    labelled = re.fullmatch(r"([^=/\\]+)=(.+)", head)
    label, target = (labelled[1].strip(), labelled[2].strip()) if labelled else ("", head.strip())
    options = {name.strip(): value.strip() for name, _, value in (field.partition("=") for field in fields)}
    return PlayerSpec(label or ",".join([Path(target).name, *fields]), target, options)
