"""Knowing a section of references or links by its shape, in any language."""

import re

from wsd_spark.corpus.wikitext.gaps import GAP, without_gaps

_LONGEST_INTRODUCTION = 100  # characters of prose beside the list, such as "The main works are:"
_LONGEST_REMARK = 25  # beside a link or a citation template

_LINK = re.compile(r"\[\[[^][]*+(?:\[\[[^][]*+\]\][^][]*+)*+\]\]")
_LETTER = re.compile(r"[^\W\d_]")
_ADDRESS = re.compile(r"//|\bIS[BS]N\b|\bdoi:")
_YEAR = re.compile(r"(?<!\d)(?:1[4-9]|20)\d\d(?!\d)")
_TITLE = re.compile(r"''+(?:[^']|'(?!'))++''+|[\"“„«『《「][^\"“”„«»『』《》「」]++[\"”“»』》」]")
_AUTHOR = re.compile(r"[^\W\d_][\w'’-]++,? [^\W\d_]\.|[^.()]{3,40}\(\d{4}\w?\)[.,:] ")
_CLAUSE = re.compile(r"(?<![^\W\d_])(?:[^\W\d_]++ ){3}[^\W\d_]++|[\u3041-\u3096][^\W\d]{0,20}。|[\u4e00-\u9fff]{16}")


def is_apparatus(body: str) -> bool:
    """Whether a section's wikitext, with its templates as gaps, is empty or is mostly a list of works or of links."""
    n_items = n_references = n_prose = 0
    for line in body.split("\n"):
        if line.startswith(("*", "#")):
            n_items += 1
            n_references += _is_reference(line.lstrip("*#: "))
        elif not line.startswith(";") and _LETTER.search(words := _LINK.sub("", line)):
            n_prose += len(words)
            if n_prose > _LONGEST_INTRODUCTION:
                return False
    return 2 * n_references >= n_items if n_items else not n_prose


def _is_reference(item: str) -> bool:
    rest = without_gaps(_LINK.sub("", item)).strip()
    if not _LETTER.search(rest) or (item.startswith(GAP) and len(rest) <= _LONGEST_REMARK):
        return True
    if _ADDRESS.search(rest) and (rest.lstrip("'\" ").startswith(("[", "http")) or not _has_clause(rest)):
        return True
    if not _YEAR.search(item):
        return False
    return bool(_AUTHOR.match(rest) or (_TITLE.search(item) and not _has_clause(rest)))


def _has_clause(item: str) -> bool:
    """Several small words in a row, outside titles, make a sentence."""
    return any(clause[1:] == clause[1:].lower() for clause in _CLAUSE.findall(_TITLE.sub(",", item)))
