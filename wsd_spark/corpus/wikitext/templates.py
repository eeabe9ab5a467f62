"""Finding templates and their arguments. Those that `inline` does not know are dropped."""

import re
from functools import lru_cache

from wsd_spark.corpus.wikitext import inline
from wsd_spark.corpus.wikitext.links import normal_name
from wsd_spark.corpus.wikitext.nesting import GAP, resolve

_PARAMETER = re.compile(r"\{\{\{[^{}|]*+(?:\|([^{}]*+))?\}\}\}")
_HEAD = re.compile(r"\s*+(?:(?:[Tt]emplate|subst|safesubst):)?([^|:]{1,80}+:?)")
_ARGUMENT = re.compile(r"\|((?:[^|[]++|\[\[[^][]*+\]\]|\[)*+)")
_NAMED = re.compile(r"([^=[<]*+)=(.*)", re.DOTALL)


def render(text: str) -> str:
    return resolve(_PARAMETER.sub(lambda match: match[1] or GAP, text), "{{", "}}", _text_of)


@lru_cache(maxsize=4096)
def _renderer(name: str) -> inline.Renderer | None:
    return inline.renderer(normal_name(name))


def _text_of(template: str) -> str:
    head = _HEAD.match(template)
    if head is None or (renderer := _renderer(head[1])) is None:
        return GAP
    rest = template[head.end() :]
    arguments = _arguments(f"|{rest}" if head[1].endswith(":") else rest)
    # An equals sign in the result must not name an argument of an enclosing template; those in tags cannot.
    text = renderer(arguments)
    return (text if "<" in text else text.replace("=", "&#61;")) or GAP


def _arguments(text: str) -> inline.Arguments:
    values: list[str] = []
    named: dict[str, str] = {}
    for argument in _ARGUMENT.findall(text):
        if match := _NAMED.match(argument):
            named[match[1].strip().lower()] = match[2].strip()
        else:
            values.append(argument.strip())
    for position in range(1, 10) if named else ():
        if str(position) in named:
            values += [""] * (position - len(values))
            values[position - 1] = named[str(position)]
    return inline.Arguments(values, named)
