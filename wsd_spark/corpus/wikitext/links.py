"""Links: their text is prose, unless they place a file or a category or point to another language."""

import re
from collections.abc import Sequence

from wsd_spark.corpus.wikitext.gaps import GAP, GAP_BYTE
from wsd_spark.corpus.wikitext.names import normal_name
from wsd_spark.corpus.wikitext.nesting import resolve
from wsd_spark.corpus.wikitext.passes import Rare, rewritten
from wsd_spark.kernels.markup import render_plain_links

_ENGLISH = ("file", "image", "category")
_NO_SPACE = rb"(?!\s|\xc2\xa0|\xe2\x80[\x80-\x8a\xaf]|\xe3\x80\x80)"
_EXTERNAL = re.compile(
    rb"\[(?i:(?:https?|ftps?|irc):)?//(?:[!-Z^-~]++|%b[^][])*+[ \t]*+((?:[^][\n]++|\[[^][\n]*+\])*+)\]" % _NO_SPACE
)
_ADDRESS = Rare(b"http", rb's?://(?:%b[^<>"()])*%b[^<>"().,;:]' % (_NO_SPACE, _NO_SPACE))
# A single bracket that touches a double one is text.
_OPENING_SINGLE = Rare(b"[[[")
_THREE_CLOSERS = Rare(b"]]]")
_CLOSING_SINGLE = re.compile(rb"\[(?<!\[\[)([^][]*+)\](?=\]\])")
_MEDIA = re.compile(
    r"\.(?:jpe?g|png|gif|svg|tiff?|webp|xcf|bmp|pdf|djvu|og[gva]|webm|mp[34g]|mpeg|wav|flac|midi?|opus|stl)\Z",
    re.IGNORECASE,
)
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[a-z]++)*+|simple")
_LIKE_A_CATEGORY = re.compile(rb"\n(?:\[\[[^][|:\n]++:[^][\n ][^][\n]*+\]\] *+)++(?=\n)")  # alone on its line
_SISTER_PROJECT = re.compile(r"\A(?:[a-z]++:)++")


def drop_addresses(text: bytes) -> bytes:
    return _ADDRESS.sub(lambda _: GAP_BYTE, text) if b"/" in text else text


class Links:
    def __init__(self, hidden_namespaces: Sequence[str] = ()) -> None:
        """`hidden_namespaces` are a wiki's own names for files and categories."""
        self._hidden = {*_ENGLISH, *map(normal_name, filter(None, hidden_namespaces))}
        self._knows_names = any(hidden_namespaces)

    def render(self, text: bytes) -> bytes:
        if b"[" in text or b"]" in text:
            text = rewritten(text if self._knows_names else _LIKE_A_CATEGORY.sub(b"\n", text), render_plain_links)
        if b"[" in text or b"]" in text:
            text = _EXTERNAL.sub(lambda match: match[1] or GAP_BYTE, text)
            text = _OPENING_SINGLE.sub(lambda _: b"&#91;[[", text)
            if _THREE_CLOSERS.is_in(text):
                text = _CLOSING_SINGLE.sub(rb"[\1&#93;", text)
            text = resolve(text, b"[]", lambda link: self._text_of(link.decode()).encode())
        return text

    def _text_of(self, link: str) -> str:
        target, _, label = link.partition("|")
        target = target.strip()
        prefix, colon, _ = target.partition(":")
        if colon and prefix:
            if normal_name(prefix) in self._hidden or (_MEDIA.search(target) and prefix.lower() != "media"):
                return GAP
            if not label and _LANGUAGE.fullmatch(prefix):
                return GAP
        return label or _SISTER_PROJECT.sub("", target.removeprefix(":"))
