"""Finding templates and their arguments. Those that `inline` does not know are dropped."""

import re

from wsd_spark.text.wikitext import inline
from wsd_spark.text.wikitext.links import normal_name
from wsd_spark.text.wikitext.nesting import GAP, resolve

_BRACES = re.compile(r"\{\{([^{}]*+)\}\}|(\{\{)(?!\{(?!\{))|(\}\})")
_PARAMETER = re.compile(r"\{\{\{[^{}|]*+(?:\|([^{}]*+))?\}\}\}")
_ARGUMENT = re.compile(r"\|((?:[^|[]++|\[\[[^][]*+\]\]|\[)*+)")
_NAMED = re.compile(r"([^=[<]*+)=(.*)", re.DOTALL)


def render(text: str) -> str:
    if "{{{" in text:
        text = _PARAMETER.sub(lambda match: match[1] or GAP, text)
    return resolve(text, _BRACES, _text_of)


def _text_of(template: str) -> str:
    head, bar, rest = template.partition("|")
    name, colon, first = head.partition(":")
    name = normal_name(name)
    if colon and name in ("template", "subst", "safesubst"):
        name, colon = normal_name(first), ""
    if (renderer := inline.renderer(name + colon)) is None:
        return GAP
    arguments = _arguments((f"|{first}" if colon else "") + bar + rest)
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
