"""Pages of wikitext as documents, with what they lose counted."""

from collections.abc import Sequence

from wsd_spark.config.input import InputSettings
from wsd_spark.corpus.readers.batches import Document
from wsd_spark.corpus.tally import Tally
from wsd_spark.corpus.wikitext.nesting import MAX_DEPTH, TooDeepError
from wsd_spark.corpus.wikitext.prose import Prose

MAX_PAGE_CHARACTERS = 10_000_000


class Articles:
    def __init__(self, uri: str, settings: InputSettings, tally: Tally, hidden_namespaces: Sequence[str] = ()) -> None:
        self._uri = uri
        self._tally = tally
        self._prose = Prose(settings, hidden_namespaces)

    def prose(self, page: Document, timestamp: str = "") -> Document | None:
        """None for a page that has been counted as skipped."""
        where = f"{self._uri}, page {(page.title or page.id)[:80]!r}"
        if len(page.text) > MAX_PAGE_CHARACTERS:
            self._tally.reject(f"page of over {MAX_PAGE_CHARACTERS:,} characters", where)
            return None
        try:
            article = self._prose(page.text, page.title, timestamp)
        except TooDeepError:
            self._tally.reject(f"markup nested over {MAX_DEPTH} deep", where)
            return None
        self._tally.holes.update(article.lost)
        self._tally.skip("no prose", not article.text)
        return page._replace(text=article.text, holes=article.holes) if article.text else None
