"""Comments, and the tags whose content is not prose. No other markup counts inside them."""

import re
from functools import cache

from wsd_spark.corpus.wikitext.gaps import GAP_BYTE
from wsd_spark.corpus.wikitext.passes import rewritten
from wsd_spark.kernels.markup import drop_plain_references

_LITERAL = b"nowiki"
_FORMULAS = b"math", b"chem", b"ce"
_DROPPED = b"""ref references math chem ce gallery imagemap timeline score hiero graph mapframe maplink syntaxhighlight
    source pre includeonly templatedata templatestyles categorytree inputbox indicator charinsert dynamicpagelist
    pagelist pages pagequality script style rt rp"""
_NAMES = [_LITERAL, *_DROPPED.split()]
_OPENING = re.compile(rb"<(?:!--|(?i:(%b))(?=[\s/>])[^<>]*+>)" % b"|".join(_NAMES))
_PLAIN_FORMULA = re.compile(rb"[A-Za-z0-9 .,+()/-]{1,20}")
_ENTITY_OR_MARKUP = re.compile(rb"(&#?\w++;)|[][{}<>|='*#:;!_]")


def drop_opaque(text: bytes) -> bytes:
    text = rewritten(text, drop_plain_references)
    output, position = [], 0
    unclosed: set[bytes] = set()  # searching again for a closer that is not there would be quadratic
    while opening := _OPENING.search(text, position):
        output.append(text[position : opening.start()])
        position = opening.end()
        name = (opening[1] or b"").lower()
        if not name:
            end = text.find(b"-->", position)
            position = len(text) if end < 0 else end + 3
        elif opening[0].endswith(b"/>") or name in unclosed:
            output.append(GAP_BYTE)
        elif closing := _closer(name).search(text, position):
            output.append(_in_place_of(name, text[position : closing.start()]))
            position = closing.end()
        else:
            unclosed.add(name)
    return b"".join([*output, text[position:]])


@cache
def _closer(name: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"</%b\s*+>" % name, re.IGNORECASE)


def _in_place_of(name: bytes, content: bytes) -> bytes:
    if name == _LITERAL or (name in _FORMULAS and _PLAIN_FORMULA.fullmatch(content)):
        return _escaped(content)
    return b"{{<%b>}}" % name if name in _FORMULAS else GAP_BYTE  # as an unknown template, it may count as a hole


def _escaped(text: bytes) -> bytes:
    """Text that later passes will not take for markup."""
    return _ENTITY_OR_MARKUP.sub(lambda match: match[1] or b"&#%d;" % ord(match[0]), text)
