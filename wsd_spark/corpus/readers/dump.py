"""MediaWiki XML dumps: the latest revision of each article, as prose."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import pyarrow as pa

from wsd_spark.config.input import InputSettings
from wsd_spark.corpus.readers.batches import Document, batched
from wsd_spark.corpus.spans import Records, Span
from wsd_spark.corpus.tally import Tally
from wsd_spark.corpus.wikitext.names import normal_name
from wsd_spark.errors import InputError

MAX_ELEMENT_BYTES = 200_000_000
_FILE, _CATEGORY = "6", "14"
_CANONICAL = "media special talk user project file image mediawiki template help category wikipedia portal module draft"
_ENGLISH = {name + suffix: "other" for name in _CANONICAL.split() for suffix in ("", " talk")}
_PROOFREAD = "proofread-page"  # a scanned page of Wikisource
_PROOFREAD_ELSEWHERE = "scanned page, as input.namespaces lacks {}"
_MARGINS = re.compile(r"<noinclude>(?:[^<]++|<(?!/?noinclude>))*+</noinclude>")  # its running head and foot
_REDIRECT = re.compile(r"\s*+#(?:redirect|redirection|omdirigering|weiterleitung|redirección)\s*+:?\s*+\[\[", re.I)


class Page(NamedTuple):
    id: str
    title: str
    namespace: str | None  # None in schemas before 0.6, where only the title tells
    is_redirect: bool
    model: str
    timestamp: str
    text: str


def root_name(head: bytes) -> str | None:
    """The name of the outermost element, if these are the first bytes of XML."""
    return (_root(head)[0] or None) if b"<" in head else None


def _root(head: bytes) -> tuple[str, dict[str, str]]:
    elements = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda *element: elements.append(element)
    with suppress(expat.ExpatError, ValueError, LookupError):
        parser.Parse(head, False)
    return elements[0] if elements else ("", {})


def header(head: bytes) -> bytes:
    """What precedes the first page. It is empty if pages cannot be found in the raw bytes, as in UTF-16."""
    return head[: max(head.find(b"<page>"), 0)]


def read(span: Span, settings: InputSettings, tally: Tally) -> Iterator[pa.RecordBatch]:
    return batched(_documents(span, settings, tally))


def language(head: bytes) -> str:
    """The ISO code that a dump's first bytes state, if they do."""
    code = _root(head)[1].get("xml:lang", "").partition("-")[0].lower()
    return code if re.fullmatch("[a-z]{2,3}", code) else ""


def _documents(span: Span, settings: InputSettings, tally: Tally) -> Iterator[Document]:
    from wsd_spark.corpus.articles import Articles  # it loads Numba, which recognising a file does without

    articles = Articles(span.uri, settings, tally)
    namespaces = _ENGLISH
    for element in _top_elements(span):
        if element.tag == "siteinfo":
            names = {entry.get("key", ""): entry.text or "" for entry in element.iterfind("namespaces/namespace")}
            articles = Articles(span.uri, settings, tally, [names.get(_FILE, ""), names.get(_CATEGORY, "")])
            namespaces = _ENGLISH | {normal_name(name): key for key, name in names.items()}
        elif element.tag != "page":
            tally.skip("not a page")
        elif reason := _unwanted(page := _page(element), namespaces, settings):
            tally.skip(reason)
        elif document := articles.prose(Document(page.id or page.title, page.title, page.text), page.timestamp):
            yield document


def _unwanted(page: Page, namespaces: dict[str, str], settings: InputSettings) -> str | None:
    prefix, colon, _ = page.title.partition(":")
    namespace = page.namespace or (namespaces.get(normal_name(prefix), "0") if colon else "0")
    if namespace not in map(str, settings.namespaces):
        return _PROOFREAD_ELSEWHERE.format(namespace) if page.model == _PROOFREAD else "not an article"
    if page.is_redirect or _REDIRECT.match(page.text):
        return "redirect"
    if page.model not in ("wikitext", _PROOFREAD):
        return "not wikitext"
    return "no text" if not page.text or page.text.isspace() else None


def _page(page: Element) -> Page:
    revision = next(page.iter("revision"), Element("revision"))
    model = revision.findtext("model") or "wikitext"
    text = revision.findtext("text", "")
    return Page(
        id=page.findtext("id", "").strip(),
        title=page.findtext("title", ""),
        namespace=page.findtext("ns", "").strip() or None,
        is_redirect=page.find("redirect") is not None,
        model=model,
        timestamp=revision.findtext("timestamp", ""),
        text=_MARGINS.sub("", text) if model == _PROOFREAD else text,
    )


class _Children:
    """Builds the children of the root one by one. A page holds only its latest revision."""

    def __init__(self, uri: str) -> None:
        self.finished: list[Element] = []
        self.n_elements = 0
        self._uri = uri
        self._builder = TreeBuilder()
        self._path: list[Element] = []
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True  # or else each entity costs a call
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._builder.data

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if not self._path and name != "mediawiki":
            raise InputError(f"{self._uri} is XML, but not a MediaWiki dump. Convert it to text or JSON Lines.")
        self._path.append(self._builder.start(name, attributes))
        self.n_elements += 1

    def _end(self, name: str) -> None:
        self._builder.end(name)
        element = self._path.pop()
        if len(self._path) == 1:
            self._path[0].remove(element)
            self.finished.append(element)
        elif name == "revision" and len(revisions := self._path[-1].findall(name)) > 1:
            self._path[-1].remove(min(revisions, key=lambda revision: revision.findtext("timestamp", "")))


def _top_elements(span: Span) -> Iterator[Element]:
    children = _Children(span.uri)
    n_pending = 0
    for chunk in _document(span):
        n_before = children.n_elements
        _parse(children.parser, chunk, span)
        n_pending = 0 if children.n_elements > n_before else n_pending + len(chunk or b"")
        if n_pending > MAX_ELEMENT_BYTES:
            raise InputError(f"{span.uri} has an XML element of over {MAX_ELEMENT_BYTES:,} bytes. Remove that page.")
        yield from children.finished
        children.finished.clear()


def _document(span: Span) -> Iterator[bytes | None]:
    """The span's pages as an XML document of their own, and then None."""
    records = Records(span, b"</page>")
    yield span.header
    yield from records
    if not records.at_end_of_file:
        yield b"</mediawiki>"
    yield None


def _parse(parser: expat.XMLParserType, chunk: bytes | None, span: Span) -> None:
    try:
        parser.Parse(chunk or b"", chunk is None)
    except InputError:
        raise
    except expat.ExpatError as error:
        if chunk is None:
            raise InputError(f"{span.uri} is cut off: it ends before </mediawiki>. Download it again.") from None
        place = f"after byte {span.start:,}" if span.start else f"at line {error.lineno:,}"
        raise InputError(
            f"{span.uri} is damaged XML {place}: {expat.ErrorString(error.code)}.\n"
            "Download it again, or check that it is in the encoding that it declares."
        ) from None
    except (ValueError, LookupError) as error:
        raise InputError(f"{span.uri} declares an encoding that cannot be read: {error}. Use UTF-8.") from None
