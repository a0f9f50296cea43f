"""The players of a match: how the command line names them, and the USI handshake that sets their options."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from engine.system.paths import CHECKOUT, KODACHI
from engine.tools.client import EngineError, UsiClient, errors_in
from engine.tools.player_spec import parse_player_spec
from engine.tools.terminal import UserError
from searchers import Check, Combo, Spin

_DECLARATION = re.compile(r"option\s+name\s+(.+?)\s+type\s+(\w+)(.*)")


class Player(NamedTuple):
    """`path` is that of a USI engine, and None for this Kodachi."""

    name: str
    path: str | None
    options: Mapping[str, str]

    def launch(self) -> UsiClient:
        if self.path is None:
            return UsiClient(KODACHI, CHECKOUT, own_group=True)
        # Engines expect to start in their own folder, as a GUI starts them.
        return UsiClient([self.path], Path(self.path).parent, own_group=True)


class _DeclaredOption(NamedTuple):
    name: str
    kind: str
    details: str

    @property
    def choices(self) -> list[str]:
        return [choice.strip() for choice in re.split(r"\svar\s", self.details)[1:]]

    def normalise(self, value: str) -> str:
        """The value as the engine wants it. Most engines ignore a bad one in silence, so raise ValueError here."""
        if self.kind == "check":
            return str(Check("it", False).parse(value)).lower()
        if self.kind == "spin" and (bounds := re.search(r"min (-?\d+) max (-?\d+)", self.details)):
            return str(Spin("it", int(bounds[1]), int(bounds[1]), int(bounds[2])).parse(value))
        if self.kind == "combo" and self.choices and not any(" " in choice for choice in self.choices):
            return Combo("it", self.choices[0], self.choices).parse(value)
        if self.kind == "filename" and os.path.exists(value):
            # The engine runs in another folder than the user.
            return str(Path(value).absolute())
        return value


def parse_players(texts: Sequence[str], common: Mapping[str, str]) -> list[Player]:
    """`common` are options for each player that is a searcher."""
    players = [_parse_player(text, common) for text in texts]
    if len(players) < 2:
        raise UserError("a match needs two players or more")
    names = [player.name for player in players]
    return [
        player._replace(name=f"{player.name} #{number}") if names.count(player.name) > 1 else player
        for number, player in enumerate(players, 1)
    ]


def _parse_player(text: str, common: Mapping[str, str]) -> Player:
    if re.search(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]", "".join([text, *common.values()])):
        raise UserError(f"the player {text!r} has a control character in its name or options")
    name, target, options = parse_player_spec(text)
    if "/" not in target and "\\" not in target:
        return Player(name, None, {**common, "Searcher": target, **options})
    if not Path(target).expanduser().is_file():
        raise UserError(f"there is no engine {target}")
    return Player(name, str(Path(target).expanduser().absolute()), options)


def handshake(engine: UsiClient, player: Player, defaults: Mapping[str, str]) -> list[str]:
    """Sets the player's options, and those `defaults` that it knows. Returns the errors that it reported."""
    greeting = engine.greet()
    found = filter(None, map(_DECLARATION.match, greeting))
    declared = {line[1].lower(): _DeclaredOption(*line.groups()) for line in found}
    if {"bookfile", "openingstyle"} & {*map(str.lower, player.options)}:
        defaults = {**defaults, "USI_OwnBook": "true"}
    options = _supported_defaults(defaults, declared) | _validated_options(player, declared)
    return errors_in(greeting + engine.configure(options))


def _supported_defaults(defaults: Mapping[str, str], declared: Mapping[str, _DeclaredOption]) -> dict[str, str]:
    options = {}
    for name, value in defaults.items():
        try:
            option = declared[name.lower()]
            # YaneuraOu's MinimumThinkingTime, for one, does not go down to 0.
            least = re.search(r"\bmin (\d+)", option.details) if value == "0" else None
            options[option.name] = option.normalise(least[1] if least else value)
        except (KeyError, ValueError):
            continue
    return options


def _validated_options(player: Player, declared: Mapping[str, _DeclaredOption]) -> dict[str, str]:
    options = {}
    for name, value in player.options.items():
        # GUIs send USI_Hash whether or not an engine declares it, and older engines call it Hash.
        table_size = declared.get("hash", _DeclaredOption(name, "", "")) if name == "USI_Hash" else None
        option = declared.get(name.lower()) or table_size
        if option is None:
            raise EngineError(f"there is no option {name}")
        # YaneuraOu declares its folders as strings, and looks for them beside itself.
        is_folder = player.path and option.name.endswith("Dir") and os.path.isdir(value)
        if is_folder and not Path(str(player.path)).parent.joinpath(value).exists():
            value = os.path.abspath(value)
        try:
            options[option.name] = option.normalise(value)
        except ValueError as error:
            if player.path is None and option.name == "Searcher":
                raise EngineError(
                    f"there is no searcher {value!r}; choose from {', '.join(option.choices)}, "
                    "or give a USI engine's path, such as ./engine"
                ) from None
            raise EngineError(f"{option.name}: {error}") from None
    return options
