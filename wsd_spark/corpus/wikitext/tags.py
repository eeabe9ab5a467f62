"""Comments, tags and character entities."""

import html
import re
from html.entities import html5

from wsd_spark.corpus.wikitext.gaps import GAP

_LITERAL = ["nowiki"]
_FORMULAS = "math", "chem", "ce"
_DROPPED = """ref references math chem ce gallery imagemap timeline score hiero graph mapframe maplink syntaxhighlight
    source pre includeonly templatedata templatestyles categorytree inputbox indicator charinsert dynamicpagelist
    pagelist pages pagequality script style rt rp"""
_BLOCKS = "p div blockquote center poem ul ol li dl dt dd hr h1 h2 h3 h4 h5 h6 tr td th caption tbody thead"
_INLINE = """a abbr b bdi bdo big cite code data del dfn em font i img ins kbd mark noinclude onlyinclude q rb ruby s
    samp section small span strike strong sub sup time tt u var wbr nowiki ref references br"""

_OPAQUE = re.compile(rf"<(?:!--|({'|'.join(_LITERAL + _DROPPED.split())})(?=[\s/>])[^<>]*+>)", re.IGNORECASE | re.ASCII)
_SIMPLE_REFERENCE = re.compile(r"<ref(?<!<nowiki><ref)(?: [^<>]*+)?(?:(?<=/)>|>[^<]*+</ref>)")
_CLOSERS = {name: re.compile(rf"</{name}\s*+>", re.IGNORECASE) for name in _LITERAL + _DROPPED.split()}
# Attributes must hold "=", so that "a<b and c>d" stays text.
_TAG = re.compile(r"</?([a-zA-Z][a-zA-Z0-9]*+)(?:\s[^<>=]*+=[^<>]*+|[\s/\\]*+)>")
_REPLACEMENTS = dict.fromkeys(_INLINE.split(), "") | dict.fromkeys(_BLOCKS.split(), "\n\n") | {"br": " "}
_PLAIN_FORMULA = re.compile(r"[A-Za-z0-9 .,+()/-]{1,20}")
_EXPONENT = re.compile(r"<sup>([-−+]?[0-9]++)</sup>")
_SUPERSCRIPTS = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")
_MARKUP = re.compile(r"[][{}<>|='*#:;!_]")
_ENTITY_OR_MARKUP = re.compile(rf"(&#?\w++;)|{_MARKUP.pattern}")
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});")


def drop_opaque(text: str) -> str:
    """Remove comments and the tags whose content is not prose. No other markup counts inside them."""
    text = _SIMPLE_REFERENCE.sub(GAP, text)  # nearly all that is dropped, with no call into Python for each
    output, position = [], 0
    unclosed: set[str] = set()  # searching again for a closer that is not there would be quadratic
    while opening := _OPAQUE.search(text, position):
        output.append(text[position : opening.start()])
        position = opening.end()
        name = (opening[1] or "").lower()
        if not name:
            end = text.find("-->", position)
            position = len(text) if end < 0 else end + 3
        elif opening[0].endswith("/>") or name in unclosed:
            output.append(GAP)
        elif closing := _CLOSERS[name].search(text, position):
            output.append(_in_place_of(name, text[position : closing.start()]))
            position = closing.end()
        else:
            unclosed.add(name)
    return "".join(output) + text[position:]


def _in_place_of(name: str, content: str) -> str:
    if name in _LITERAL or (name in _FORMULAS and _PLAIN_FORMULA.fullmatch(content)):
        return escape(content)
    return f"{{{{<{name}>}}}}" if name in _FORMULAS else GAP  # as an unknown template, it may count as a hole


def escape(text: str) -> str:
    """Text that later passes will not take for markup."""
    return _ENTITY_OR_MARKUP.sub(lambda match: match[1] or f"&#{ord(match[0])};", text)


def strip_html(text: str) -> str:
    """Remove formatting tags and keep their content. What is not a known tag is text."""
    if "<" not in text:
        return text
    text = _EXPONENT.sub(lambda match: match[1].translate(_SUPERSCRIPTS), text)
    return _TAG.sub(lambda match: _REPLACEMENTS.get(match[1].lower(), match[0]), text)


def unescape(text: str) -> str:
    """Decode entities. Unlike in HTML, they need their semicolon."""
    return _ENTITY.sub(_character, text) if "&" in text else text


def _character(entity: re.Match[str]) -> str:
    return html.unescape(entity[0]) if entity[0][1] == "#" else html5.get(entity[0][1:], entity[0])
