"""Formatting tags and character entities, in UTF-8."""

import html
import re
from functools import lru_cache
from html.entities import html5

_BLOCKS = b"p div blockquote center poem ul ol li dl dt dd hr h1 h2 h3 h4 h5 h6 tr td th caption tbody thead"
_INLINE = b"""a abbr b bdi bdo big cite code data del dfn em font i img ins kbd mark noinclude onlyinclude q rb ruby s
    samp section small span strike strong sub sup time tt u var wbr nowiki ref references br"""
_REPLACEMENTS = dict.fromkeys(_INLINE.split(), b"") | dict.fromkeys(_BLOCKS.split(), b"\n\n") | {b"br": b" "}
_EXPONENT = "sup>((?:[-+]|−)?[0-9]++)</sup>".encode()
# Attributes must hold "=", so that "a<b and c>d" stays text.
_TAG = re.compile(rb"<(?:%b|/?([a-zA-Z][a-zA-Z0-9]*+)(?:\s[^<>=]*+=[^<>]*+|[\s/\\]*+)>)" % _EXPONENT)
_SUPERSCRIPTS = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")
_ENTITY = re.compile(rb"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,31});")


def strip_html(text: bytes) -> bytes:
    """Remove formatting tags and keep their content. What is not a known tag is text."""
    return _TAG.sub(_in_place_of, text) if b"<" in text else text


def _in_place_of(tag: re.Match[bytes]) -> bytes:
    exponent, name = tag.groups()
    return exponent.decode().translate(_SUPERSCRIPTS).encode() if exponent else _REPLACEMENTS.get(name.lower(), tag[0])


def unescape(text: bytes) -> bytes:
    """Decode entities. Unlike in HTML, they need their semicolon."""
    return _ENTITY.sub(lambda match: _character(match[0]), text) if b"&" in text else text


@lru_cache(maxsize=1024)
def _character(spelling: bytes) -> bytes:
    entity = spelling.decode()
    return (html.unescape(entity) if entity[1] == "#" else html5.get(entity[1:], entity)).encode()
