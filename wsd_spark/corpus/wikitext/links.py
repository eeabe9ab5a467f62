"""Links: their text is prose, unless they place a file or a category or point to another language."""

import re
from collections.abc import Sequence
from functools import lru_cache

from wsd_spark.corpus.wikitext.gaps import GAP, without_gaps
from wsd_spark.corpus.wikitext.nesting import resolve

_ENGLISH = ("file", "image", "category")
_PLAIN = re.compile(r"\[\[(?:[^][|:\n]*+\|([^][]++)|([^][|:\n]++))\]\]")
_EXTERNAL = re.compile(r"\[(?:(?:https?|ftps?|irc):)?//[^][\s]*+[ \t]*+((?:[^][\n]|\[[^][\n]*+\])*+)\]", re.IGNORECASE)
# A single bracket that touches a double one is text.
_OPENING_SINGLE = re.compile(r"\[\[\[")
_CLOSING_SINGLE = re.compile(r"\[(?<!\[\[)([^][]*+)\](?=\]\])")
_MEDIA = re.compile(
    r"\.(?:jpe?g|png|gif|svg|tiff?|webp|xcf|bmp|pdf|djvu|og[gva]|webm|mp[34g]|mpeg|wav|flac|midi?|opus|stl)\Z",
    re.IGNORECASE,
)
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[a-z]++)*+|simple")
_LIKE_A_CATEGORY = re.compile(r"\n(?:\[\[[^][|:\n]++:[^][\n ][^][\n]*+\]\] *+)++(?=\n)")  # alone on its line
_SISTER_PROJECT = re.compile(r"\A(?:[a-z]++:)++")


@lru_cache(maxsize=4096)
def normal_name(name: str) -> str:
    """A namespace, template or heading as MediaWiki compares it, and with no case."""
    return " ".join(without_gaps(name).replace("_", " ").lower().split())


class Links:
    def __init__(self, hidden_namespaces: Sequence[str] = ()) -> None:
        """`hidden_namespaces` are a wiki's own names for files and categories."""
        self._hidden = {*_ENGLISH, *map(normal_name, filter(None, hidden_namespaces))}
        self._knows_names = any(hidden_namespaces)

    def render(self, text: str) -> str:
        text = text if self._knows_names else _LIKE_A_CATEGORY.sub("\n", text)
        text = "".join(filter(None, _PLAIN.split(text)))  # nearly all links, with no call into Python for each
        if "[" not in text and "]" not in text:
            return text
        text = _EXTERNAL.sub(lambda match: match[1] or GAP, text)
        text = _CLOSING_SINGLE.sub(lambda match: f"[{match[1]}&#93;", _OPENING_SINGLE.sub("&#91;[[", text))
        return resolve(text, "[[", "]]", self._text_of)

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
