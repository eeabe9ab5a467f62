"""Every word's senses, packed for the page's script."""

import base64
import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from zlib_ng import gzip_ng

from wsd_spark.arrays import Array
from wsd_spark.model.catalogue import Catalogue
from wsd_spark.model.layout import InflectionArrays, SenseArrays
from wsd_spark.model.manifest import Kind
from wsd_spark.model.model import Model
from wsd_spark.report.words import pictured_examples

MOST_WORDS = 150_000
_MOST_RELATED = 6  # of each kind
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def words_held(model: Model, featured: Sequence[int]) -> Array:
    """Whether each word has its senses in the page."""
    is_held = np.zeros(len(model), bool)
    is_held[np.argsort(-model.catalogue.headwords.counts, kind="stable")[:MOST_WORDS]] = True
    is_held[list(featured)] = True
    return is_held


def packed_entries(model: Model, featured: Sequence[int]) -> str:
    """Lines of JSON, as gzip in base64: an index, and then one for each word, which the script parses when it is shown.

    Related words and senses are numbers, which take half the room of their spellings.
    """
    catalogue = model.catalogue
    is_induced = model.manifest.kind == Kind.induced
    index = {
        "words": catalogue.headwords.words,
        "vocabulary": None if is_induced else catalogue.vocabulary.words,
        "senseCounts": np.diff(catalogue.offsets).tolist(),
        "forms": _seen_forms(model),
        "featured": [[word, pictured_examples(model, word)] for word in featured],
    }
    stored = SenseArrays(model.contents.arrays)
    tables = stored.substitutes, stored.neighbours, stored.context_words
    related = list(zip(*(_rows(table, len(catalogue)) for table in tables), strict=True))
    priors = catalogue.priors.round(3).tolist()

    def entry(word: int) -> list[Any]:
        senses = catalogue.of_word(word)
        labels = catalogue.labels(word) if is_induced else [_gloss(catalogue, one) for one in senses]
        rows = [
            [_key(catalogue, one, is_induced), label, catalogue.names.get(one), priors[one], *related[one]]
            for one, label in zip(senses, labels, strict=True)
        ]
        return [int(catalogue.headwords.counts[word]), *rows]

    lines = [_to_json(entry(word)) if is_held else "" for word, is_held in enumerate(words_held(model, featured))]
    content = "\n".join([_to_json(index), *lines]).encode(errors="replace")
    return base64.b64encode(gzip_ng.compress(content, compresslevel=6, mtime=0)).decode()


def _gloss(catalogue: Catalogue, sense: int) -> str:
    described = catalogue.describe(sense, n_examples=0)
    return described.gloss or described.label


def _key(catalogue: Catalogue, sense: int, is_induced: bool) -> int | str:
    return int(catalogue.numbers[sense]) if is_induced else catalogue.key(sense)


def _rows(table: Array | None, n_senses: int) -> list[list[int]]:
    if table is None:
        return [[]] * n_senses
    return [[one for one in row if one >= 0][:_MOST_RELATED] for row in table.tolist()]


def _seen_forms(model: Model) -> list[tuple[str, int]]:
    if (stored := InflectionArrays.within(model.contents.arrays)) is None:
        return []
    n_forms = min(int(np.count_nonzero(stored.counts)), MOST_WORDS)
    return list(zip(stored.vocabulary().words[:n_forms], stored.words[:n_forms].tolist(), strict=True))
