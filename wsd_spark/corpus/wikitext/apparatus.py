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
_TITLE = re.compile(r"(?<!')''++(?:[^']|'(?!'))++''+|[\"“„«『《「][^\"“”„«»『』《》「」]++[\"”“»』》」]")
_AUTHOR = re.compile(r"[^\W\d_][\w'’-]++,? [^\W\d_]\.|[^.()]{3,40}\(\d{4}\w?\)[.,:] ")
# In a citation, punctuation sets the year off. In a sentence, it has words beside it.
_YEAR = re.compile(r"\d{4}(?<=\D\d{4})[a-z年년]?(?: г)?(?=[).,;:，。）]|\W*+\Z)")
_LAST_FIELD = re.compile(r"\D[,،，、] ?\d{4}年?\W*+\Z")
_CLAUSE = re.compile(r"(?<![^\s,.])(?:[^\s\d,.;:()]++ ){3}[^\s\d,.;:()]++|[\u3041-\u3096]。|[\u0e00-\u9fff]{16}")


def is_apparatus(body: str) -> bool:
    """Whether a section's wikitext, with its templates as gaps, is empty or is mostly a list of works or of links."""
    items = []
    n_prose = 0
    for line in filter(None, _TAG.sub("", body).split("\n")):
        if line.startswith(("*", "#")):
            items.append(line.lstrip("*#: "))
        elif line[0] == ";" or _NO_WORDS.fullmatch(line) or not _LETTER.search(words := _LINK.sub("", line)):
            continue
        elif len(line) <= _LONGEST_CITATION and _is_unlisted_citation(line, words):
            items.append(line)
        elif (n_prose := n_prose + len(words)) > _LONGEST_INTRODUCTION:
            return False
    return _are_mostly_references(items) if items else not n_prose


def _are_mostly_references(items: list[str]) -> bool:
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
    if not _LETTER.search(words) or (item.startswith(GAP) and len(words) <= _LONGEST_REMARK):
        return True
    if len(item) > _LONGEST_CITATION:
        return False
    if any(map(words.__contains__, _ADDRESSES)):
        return "ISBN" in words or words.lstrip("'\" ").startswith("[") or not _has_clause(words)
    spelt = item.replace("[[", "").replace("]]", "")
    if not (year := _YEAR.search(spelt)):
        return False
    if _AUTHOR.match(words) or (_LAST_FIELD.search(spelt[-12:]) and sum(map(spelt.count, ",،，、")) > 1):
        return True
    word_before = spelt[: year.start()].rstrip().rpartition(" ")[2]
    is_set_off = not (word_before.isalpha() and word_before.islower())
    return is_set_off and _TITLE.search(item) is not None and not _has_clause(words)


def _is_unlisted_citation(line: str, words: str) -> bool:
    """It takes more to be sure of one that is not in a list."""
    is_link = line.startswith("[http") and len(line.partition("]")[2]) <= _LONGEST_REMARK
    return is_link or bool(_AUTHOR.match(words) and _YEAR.search(words) and not _has_clause(words))


def _has_clause(item: str) -> bool:
    """Several small words in a row, outside titles, make a sentence."""
    return any(clause[1:] == clause[1:].lower() for clause in _CLAUSE.findall(_TITLE.sub(",", item)))
