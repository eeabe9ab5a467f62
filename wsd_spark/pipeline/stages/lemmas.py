"""Counting a word's inflected forms with it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_spark.arrays import Array
from wsd_spark.config.settings import Settings
from wsd_spark.evaluation import pseudowords
from wsd_spark.model.layout import InflectionArrays
from wsd_spark.pipeline.runtime.buckets import read_file, write_file
from wsd_spark.text.lemmas import lemmas_by_form
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import Vocabulary, pack_words, unpack_words

_MOST_EXCESS = 100
_LEAST_INFLECTED = 0.1


class Lemmas(NamedTuple):
    """Empty without `vocabulary.lemmas`."""

    forms: pa.Array
    lemmas: pa.Array

    @classmethod
    def of(cls, settings: Settings) -> "Lemmas":
        tokeniser = Tokeniser.of(settings)
        named = *settings.vocabulary.terms, *settings.senses.words, *settings.vocabulary.stop_words
        table = {}
        if settings.vocabulary.lemmas:
            table = lemmas_by_form(settings.language, tokeniser, tokeniser.spellings(named))
        return cls(_strings(list(table)), _strings(list(table.values())))

    @classmethod
    def read(cls, uri: str) -> "Lemmas":
        return cls(**{name: _strings(unpack_words(packed)) for name, packed in read_file(uri).items()})

    def write(self, uri: str) -> None:
        write_file(uri, {name: pack_words(column.to_pylist()) for name, column in self._asdict().items()})

    def knows(self, words: pa.ChunkedArray) -> Array:
        """Whether each word's count is only part of its lemma's."""
        return pc.is_in(words, pa.concat_arrays([self.forms, self.lemmas])).to_numpy()

    def borne_out(self, counts: pa.Table) -> "Lemmas":
        """Without the forms that a corpus has far more often than their lemmas, as *Wales* and *wale*."""
        of_forms, of_lemmas = (_counts_of(words, counts) for words in self)
        is_plausible = of_forms <= _MOST_EXCESS * (of_lemmas + 1)
        return Lemmas(self.forms.filter(is_plausible), self.lemmas.filter(is_plausible))

    def of_words(self, words: pa.ChunkedArray) -> pa.ChunkedArray:
        """A word that is no form is its own."""
        return pc.coalesce(self.lemmas.take(pc.index_in(words, self.forms)), words)

    def pooled(self, counts: pa.Table) -> pa.Table:
        """A table of words with their counts, summed by lemma."""
        columns = counts.column_names[1:]
        sums = counts.set_column(0, "word", self.of_words(counts["word"])).group_by("word", use_threads=False)
        return sums.aggregate([(name, "sum") for name in columns]).rename_columns(["word", *columns])

    def conflated(self, pairs: list[list[str]]) -> "Lemmas":
        """The forms of both halves of a pseudo-word lead to it."""
        halves = _strings([half for pair in pairs for half in pair])
        names = _strings([pseudowords.name(pair) for pair in pairs for _ in pair])
        return self._replace(lemmas=pc.coalesce(names.take(pc.index_in(self.lemmas, halves)), self.lemmas))

    def inflections(self, vocabulary: Vocabulary, counts: pa.Table) -> dict[str, Array]:
        """The `InflectionArrays` of a vocabulary, with the forms that the corpus lacks too."""
        words = pc.index_in(self.lemmas, _strings(list(vocabulary.words)))
        table = pa.table({"form": self.forms, "word": words, "count": _counts_of(self.forms, counts)}).drop_null()
        if not len(table):
            return {}
        table = table.sort_by([("count", "descending"), ("form", "ascending")])
        forms = pack_words(table["form"].to_pylist())
        return InflectionArrays.pack(forms=forms, words=np.asarray(table["word"]), counts=np.asarray(table["count"]))


def are_inflected(inflections: Mapping[str, Array], counts: Array) -> Array:
    """Whether each word often occurs in other forms."""
    if (stored := InflectionArrays.within(inflections)) is None:
        return np.zeros(len(counts), bool)
    return np.bincount(stored.words, stored.counts, len(counts)) > _LEAST_INFLECTED * counts


def _counts_of(words: pa.Array, counts: pa.Table) -> Array:
    return np.asarray(counts["count"].take(pc.index_in(words, counts["word"].combine_chunks())).fill_null(0))


def _strings(words: list[str]) -> pa.Array:
    return pa.array(words, pa.large_string())
