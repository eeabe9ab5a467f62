"""The names of namespaces, templates and headings."""

from functools import lru_cache

from wsd_spark.corpus.wikitext.gaps import without_gaps


@lru_cache(maxsize=4096)
def normal_name(name: str) -> str:
    """As MediaWiki compares it, and with no case."""
    return " ".join(without_gaps(name).replace("_", " ").lower().split())
