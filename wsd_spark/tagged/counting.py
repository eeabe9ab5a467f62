"""Counting the senses of a tagged corpus, document by document."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_spark import locations, storage
from wsd_spark.arrays import Array
from wsd_spark.tagged.folder import TEXT
from wsd_spark.tagged.reading import Summary, companion_uri, parquet_file


class Sums(NamedTuple):
    """For each sense, sums over the documents of y, its count in one, and of n, its word's."""

    y: Array
    yy: Array
    yn: Array
    n: Array
    nn: Array


def document_sums(folder: str, summary: Summary, senses: pa.Table) -> Sums:
    """Of some rows of `read_senses`, which hold all the senses of their words, each word's together."""
    words = np.asarray(senses["word"].combine_chunks().dictionary_encode().indices)
    y, yy, yn, nn = np.zeros((4, len(senses)))
    for documents, found in _tags(folder, summary, _Lookup(senses)):
        pairs, counts = np.unique(documents * len(senses) + found, return_counts=True)
        documents, found = np.divmod(pairs, len(senses))
        firsts = np.flatnonzero(np.diff(documents * len(senses) + words[found], prepend=-1))
        of_words = np.add.reduceat(counts, firsts).astype(float)
        y += np.bincount(found, counts, len(y))
        yy += np.bincount(found, counts.astype(float) ** 2, len(y))
        yn += np.bincount(found, counts * of_words.repeat(np.diff(firsts, append=len(found))), len(y))
        nn += np.bincount(words[found[firsts]], of_words**2, len(y))
    return Sums(y, yy, yn, np.bincount(words, y)[words], nn[words])


class _Lookup:
    """From tags to rows of the senses. A dictionary may list one key under several words."""

    def __init__(self, senses: pa.Table) -> None:
        self._distinct = {name: senses[name].unique() for name in ("sense", "word")}
        codes = self._codes(*(senses[name].combine_chunks().dictionary_encode() for name in self._distinct))
        self._rows = np.argsort(codes)
        self._sorted = np.append(codes[self._rows], -1)

    def rows(self, tags: pa.Table) -> tuple[Array, Array]:
        """Which of the tags have one of the senses, and its row."""
        codes = self._codes(*(tags[name].combine_chunks() for name in self._distinct))
        known = np.flatnonzero(codes >= 0)
        places = self._sorted[:-1].searchsorted(codes[known])
        is_found = self._sorted[places] == codes[known]
        return known[is_found], self._rows[places[is_found]]

    def _codes(self, keys: pa.DictionaryArray, words: pa.DictionaryArray) -> Array:
        key_ids, word_ids = (
            np.asarray(pc.index_in(column.dictionary, distinct).fill_null(-1), np.int64).take(column.indices)
            for column, distinct in zip((keys, words), self._distinct.values(), strict=True)
        )
        return np.where(word_ids < 0, -1, key_ids * len(self._distinct["word"]) + word_ids)


def _tags(folder: str, summary: Summary, lookup: _Lookup) -> Iterator[tuple[Array, Array]]:
    """The documents and senses of the tags, a row group at a time. No document is in two."""
    for name in summary["files"]:
        with storage.open_read(locations.join(folder, name)) as file:
            tags = parquet_file(file, read_dictionary=["word", "sense"])
            with storage.open_read(companion_uri(folder, summary, TEXT, name)) as text_file:
                texts = parquet_file(text_file)
                for group in range(tags.num_row_groups):
                    sizes = np.asarray(texts.read_row_group(group, ["tags"])["tags"])
                    places, senses = lookup.rows(tags.read_row_group(group, ["word", "sense"]))
                    if len(places):
                        yield np.arange(len(sizes)).repeat(sizes)[places], senses
