"""Knowing a section of references or links by its shape, in any language."""

import re

from wsd_spark.corpus.wikitext.gaps import GAP, without_gaps

_LONGEST_INTRODUCTION = 100  # characters of prose beside the list, such as "The main works are:"
_LONGEST_REMARK = 25  # beside a link or a citation template
_USUAL_CITATION, _LONGEST_CITATION = 150, 1000

_TAG = re.compile(r"</?[a-z][^<>]*+>")
_LINK = re.compile(r"\[\[[^][]*+(?:\[\[[^][]*+\]\][^][]*+)*+\]\]")
_NO_WORDS = re.compile(r"[^\w[]*+(?:\[\[[^][]*+\]\]\W*+)?")
_LETTER = re.compile(r"[^\W\d_]")
_ADDRESSES = "//", "ISBN", "ISSN", "doi:"
_YEAR = re.compile(r"[12](?<!\d\d)[04-9]\d\d(?!\d)")
_TITLE = re.compile(r"''+(?:[^']|'(?!'))++''+|[\"“„«『《「][^\"“”„«»『』《》「」]++[\"”“»』》」]")
_AUTHOR = re.compile(r"[^\W\d_][\w'’-]++,? [^\W\d_]\.|[^.()]{3,40}\(\d{4}\w?\)[.,:] ")
_CLAUSE = re.compile(r"(?<![^\W\d_])(?:[^\W\d_]++ ){3}[^\W\d_]++|[\u3041-\u3096][^\W\d]{0,20}。|[\u4e00-\u9fff]{16}")


def is_apparatus(body: str) -> bool:
    """Whether a section's wikitext, with its templates as gaps, is empty or is mostly a list of works or of links."""
    items = []
    n_prose = 0
    for line in filter(None, _TAG.sub("", body).split("\n")):
        if line.startswith(("*", "#")):
            items.append(line.lstrip("*#: "))
        elif (
            not line or line[0] == ";" or _NO_WORDS.fullmatch(line) or not _LETTER.search(words := _LINK.sub("", line))
        ):
            continue
        elif len(words) <= _LONGEST_CITATION and _is_citation(line, words) and not _has_clause(words):
            items.append(line)
        elif (n_prose := n_prose + len(words)) > _LONGEST_INTRODUCTION:
            return False
    if not items:
        return not n_prose
    weights = [max(len(item), _USUAL_CITATION) for item in items]  # a few sentences outweigh many names
    wanted = spare = sum(weights) / 2
    for item, weight in zip(items, weights, strict=True):
        if _is_reference(item):
            wanted -= weight
        else:
            spare -= weight
        if wanted <= 0 or spare < 0:
            break
    return wanted <= 0


def _is_reference(item: str) -> bool:
    if item.startswith(("[http", "http")) or _NO_WORDS.fullmatch(item):
        return True
    words = without_gaps(_LINK.sub("", item)).strip()
    is_bare = not _LETTER.search(words) or (item.startswith(GAP) and len(words) <= _LONGEST_REMARK)
    return is_bare or (len(words) <= _LONGEST_CITATION and _is_citation(item, words))


def _is_citation(item: str, words: str) -> bool:
    """`words` are those outside links."""
    has_address = any(map(words.__contains__, _ADDRESSES))
    if has_address and words.lstrip("'\" ").startswith(("[", "http")):
        return True
    has_year = _YEAR.search(item) is not None
    if has_year and _AUTHOR.match(words):
        return True
    return bool(has_address or (has_year and _TITLE.search(item))) and not _has_clause(words)


def _has_clause(item: str) -> bool:
    """Several small words in a row, outside titles, make a sentence."""
    return any(clause[1:] == clause[1:].lower() for clause in _CLAUSE.findall(_TITLE.sub(",", item)))
