"""A template's name and arguments."""

import re
from collections.abc import Callable
from typing import NamedTuple

_HEAD = re.compile(rb"\s*+(?:(?:[Tt]emplate|subst|safesubst):)?([^|:]{0,160}+[\x80-\xbf]{0,3}+:?)")
_ARGUMENT = re.compile(r"\|((?:[^|[]++|\[\[[^][]*+\]\]|\[)*+)")
_POSITIONS = set("123456789")
_NAMED = re.compile(r"([^=[<]*+)=(.*)", re.DOTALL)


class Arguments(NamedTuple):
    values: list[str]
    named: dict[str, str]

    def get(self, *keys: int | str) -> str:
        """The first that is not empty of some arguments, given by name or by position from 1."""
        for key in keys:
            if value := self.named.get(key) if isinstance(key, str) else "".join(self.values[key - 1 : key]):
                return value
        return ""


Renderer = Callable[[Arguments], str]


def name_and_rest(template: bytes) -> tuple[bytes, bytes]:
    """The name of a parser function ends with its colon."""
    name, rest = _HEAD.split(template, 1)[1:]
    return name, b"|" + rest if name.endswith(b":") else rest


def arguments_in(rest: str) -> Arguments:
    arguments = _ARGUMENT.findall(rest) if "[" in rest else rest.split("|")[1:]
    if "=" not in rest:
        return Arguments(list(map(str.strip, arguments)), {})
    values: list[str] = []
    named: dict[str, str] = {}
    for argument in arguments:
        if "=" in argument and (match := _NAMED.match(argument)):
            named[match[1].strip().lower()] = match[2].strip()
        else:
            values.append(argument.strip())
    for position in _POSITIONS.intersection(named):
        values += [""] * (int(position) - len(values))
        values[int(position) - 1] = named[position]
    return Arguments(values, named)
