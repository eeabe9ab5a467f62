"""A template's name and arguments."""

import re
from collections.abc import Callable
from typing import NamedTuple

_HEAD = re.compile(r"\s*+(?:(?:[Tt]emplate|subst|safesubst):)?([^|:]{1,80}+:?)")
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


def name_and_rest(template: str) -> tuple[str, str]:
    """The name of a parser function ends with its colon."""
    if not (head := _HEAD.match(template)):
        return "", ""
    return head[1], "|" * head[1].endswith(":") + template[head.end() :]


def arguments_in(rest: str) -> Arguments:
    values: list[str] = []
    named: dict[str, str] = {}
    for argument in _ARGUMENT.findall(rest) if "[" in rest else rest.split("|")[1:]:
        if "=" in argument and (match := _NAMED.match(argument)):
            named[match[1].strip().lower()] = match[2].strip()
        else:
            values.append(argument.strip())
    for position in _POSITIONS.intersection(named):
        values += [""] * (int(position) - len(values))
        values[int(position) - 1] = named[position]
    return Arguments(values, named)
