"""MediaWiki XML dumps: the latest revision of each article, as prose."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple, cast
from xml.etree.ElementTree import Element, ParseError, XMLPullParser
from xml.parsers.expat import ErrorString

import pyarrow as pa

from wsd_spark.config.input import InputSettings
from wsd_spark.errors import InputError
from wsd_spark.text.readers.batches import Document, batched
from wsd_spark.text.spans import Records, Span
from wsd_spark.text.tally import Tally
from wsd_spark.text.wikitext.links import normal_name
from wsd_spark.text.wikitext.nesting import MAX_DEPTH, TooDeepError
from wsd_spark.text.wikitext.prose import Prose

MAX_PAGE_CHARACTERS = 10_000_000
MAX_ELEMENT_BYTES = 200_000_000
_FILE, _CATEGORY = "6", "14"
_CANONICAL = "media special talk user project file image mediawiki template help category wikipedia portal module draft"
_ENGLISH = {name + suffix for name in _CANONICAL.split() for suffix in ("", " talk")}
_REDIRECT = re.compile(r"\s*+#(?:redirect|redirection|omdirigering|weiterleitung|redirección)\s*+:?\s*+\[\[", re.I)
_Events = Iterator[tuple[str, Element]]


class Page(NamedTuple):
    id: str
    title: str
    namespace: str | None
    """None in schemas before 0.6, where only the title tells."""
    is_redirect: bool
    model: str
    text: str


def root_name(head: bytes) -> str | None:
    """The name of the outermost element, if these are the first bytes of XML."""
    parser: XMLPullParser[Element] = XMLPullParser(["start"])
    with suppress(ParseError, ValueError, LookupError):
        parser.feed(head)
        for _, element in cast(_Events, parser.read_events()):
            return _name(element)
    return None


def header(head: bytes) -> bytes:
    """What precedes the first page. It is empty if pages cannot be found in the raw bytes, as in UTF-16."""
    return head[: max(head.find(b"<page>"), 0)]


def read(span: Span, settings: InputSettings, tally: Tally) -> Iterator[pa.RecordBatch]:
    return batched(_documents(span, settings, tally))


def _documents(span: Span, settings: InputSettings, tally: Tally) -> Iterator[Document]:
    prose, prefixes = Prose((), settings.drop_sections), _ENGLISH
    for element in _top_elements(span):
        if _name(element) == "siteinfo":
            names = {entry.get("key"): entry.text or "" for entry in element.iterfind("{*}namespaces/*")}
            prose = Prose([names.get(_FILE, ""), names.get(_CATEGORY, "")], settings.drop_sections)
            prefixes = _ENGLISH | set(map(normal_name, names.values()))
        elif _name(element) != "page":
            tally.skip("not a page")
        elif reason := _unwanted(page := _page(element), prefixes):
            tally.skip(reason)
        elif text := _prose_of(page, prose, span, tally):
            yield Document(page.id or page.title, page.title, text)


def _unwanted(page: Page, prefixes: set[str]) -> str | None:
    prefix, colon, _ = page.title.partition(":")
    if page.namespace != "0" if page.namespace else colon and normal_name(prefix) in prefixes:
        return "not an article"
    if page.is_redirect or _REDIRECT.match(page.text):
        return "redirect"
    if page.model != "wikitext":
        return "not wikitext"
    return "no text" if not page.text or page.text.isspace() else None


def _prose_of(page: Page, prose: Prose, span: Span, tally: Tally) -> str:
    where = f"{span.uri}, page {page.title[:80]!r}"
    if len(page.text) > MAX_PAGE_CHARACTERS:
        tally.reject(f"page of over {MAX_PAGE_CHARACTERS:,} characters", where)
        return ""
    try:
        text = prose(page.text)
    except TooDeepError:
        tally.reject(f"markup nested over {MAX_DEPTH} deep", where)
        return ""
    tally.skip("no prose", not text)
    return text


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _page(page: Element) -> Page:
    schema = page.tag.removesuffix("page")
    return Page(
        id=page.findtext(f"{schema}id", "").strip(),
        title=page.findtext(f"{schema}title", ""),
        namespace=page.findtext(f"{schema}ns", "").strip() or None,
        is_redirect=page.find(f"{schema}redirect") is not None,
        model=page.findtext(f"{schema}revision/{schema}model") or "wikitext",
        text=page.findtext(f"{schema}revision/{schema}text", ""),
    )


def _top_elements(span: Span) -> Iterator[Element]:
    """Each child of the root, which then forgets it. A page holds only its latest revision."""
    path: list[Element] = []
    latest = None
    for event, element in _events(span):
        if event == "start":
            if not path and _name(element) != "mediawiki":
                raise InputError(f"{span.uri} is XML, but not a MediaWiki dump. Convert it to text or JSON Lines.")
            path.append(element)
            continue
        path.pop()
        if len(path) == 2 and element.tag.endswith("revision"):
            if latest is not None:
                older, element = sorted([latest, element], key=lambda revision: revision.findtext("{*}timestamp", ""))
                path[1].remove(older)
            latest = element
        elif len(path) == 1:
            yield element
            path[0].remove(element)
            latest = None


def _events(span: Span) -> _Events:
    parser: XMLPullParser[Element] = XMLPullParser(["start", "end"])
    n_pending = 0
    for chunk in _document(span):
        try:
            parser.feed(chunk) if chunk is not None else parser.close()
            events = list(cast(_Events, parser.read_events()))
        except ParseError as error:
            raise _malformed(span, error, at_end=chunk is None) from None
        except (ValueError, LookupError) as error:
            raise InputError(f"{span.uri} declares an encoding that cannot be read: {error}. Use UTF-8.") from None
        n_pending = 0 if events else n_pending + len(chunk or b"")
        if n_pending > MAX_ELEMENT_BYTES:
            raise InputError(f"{span.uri} has an XML element of over {MAX_ELEMENT_BYTES:,} bytes. Remove that page.")
        yield from events


def _document(span: Span) -> Iterator[bytes | None]:
    """The span's pages as an XML document of their own, and then None."""
    records = Records(span, b"</page>")
    yield span.header
    yield from records
    if not records.at_end_of_file:
        yield b"</mediawiki>"
    yield None


def _malformed(span: Span, error: ParseError, at_end: bool) -> InputError:
    if at_end:
        return InputError(f"{span.uri} is cut off: it ends before </mediawiki>. Download it again.")
    place = f"after byte {span.start:,}" if span.start else f"at line {error.position[0]:,}"
    return InputError(
        f"{span.uri} is damaged XML {place}: {ErrorString(error.code)}.\n"
        "Download it again, or check that it is in the encoding that it declares."
    )
