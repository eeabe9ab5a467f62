"""One vector for each word, from any model that has vectors."""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array, unit
from wsd_spark.config.settings import IceSettings
from wsd_spark.methods.ice.rules import RULES, CentroidRule
from wsd_spark.methods.ice.space import make_space
from wsd_spark.model.layout import InflectionArrays, stored_rule
from wsd_spark.model.model import Model
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import Vocabulary

EMPTY_WORD = ""
"""Ends a fitted lexicon's vocabulary. Its vectors are zeros, and it stands for the headwords that have none."""
_FEWEST_OF_A_FORM = 3  # occurrences. A language may have hundreds of forms for a word


class WordVectors(NamedTuple):
    tokeniser: Tokeniser
    vocabulary: Vocabulary
    targets: Array
    contexts: Array | None

    def directions(self, vectors: Array) -> Array:
        """Centred, whitened unit vectors. Rows past the vocabulary's are transformed along with its words."""
        counts = np.pad(self.vocabulary.counts, (0, len(vectors) - len(self.vocabulary)))
        return unit(make_space(vectors, None, counts, IceSettings()).features[:, : vectors.shape[1]])


def centroid_rule_of(model: Model) -> CentroidRule | None:
    kind = RULES.get(model.manifest.rule)
    if kind is None or not issubclass(kind, CentroidRule):
        return None
    return stored_rule(kind, model.manifest, model.contents.arrays)


def word_vectors_of(model: Model) -> WordVectors:
    """The model's words, and then its frequent inflections, each with the vectors of its word."""
    own = _of_own_words(model)
    if (inflections := InflectionArrays.within(model.contents.arrays)) is None:
        return own
    n_forms = int((inflections.counts >= _FEWEST_OF_A_FORM).sum())
    forms, form_counts = inflections.vocabulary().words[:n_forms], inflections.counts[:n_forms]
    lemmas = inflections.words[:n_forms]
    counts = own.vocabulary.counts - np.bincount(lemmas, form_counts, len(own.vocabulary)).astype(np.int64)
    vocabulary = Vocabulary([*own.vocabulary.words, *forms], np.append(counts, form_counts))
    rows = np.append(np.arange(len(counts)), lemmas)
    return WordVectors(
        own.tokeniser, vocabulary, own.targets[rows], None if own.contexts is None else own.contexts[rows]
    )


def _of_own_words(model: Model) -> WordVectors:
    """Skip-gram's own where the model keeps them, and else the mean of each word's senses."""
    vectors = model.required_vectors()
    words = model.catalogue.vocabulary
    if rule := centroid_rule_of(model):
        n_words = len(words) - (words.words[-1] == EMPTY_WORD)
        vocabulary = Vocabulary(words.words[:n_words], words.counts[:n_words])
        used = np.s_[:n_words, : vectors.size]
        return WordVectors(model.tokeniser, vocabulary, rule.targets[used], rule.contexts[used])
    weighted = vectors.matrix * model.catalogue.priors[:, None].astype(np.float32)
    return WordVectors(model.tokeniser, words, np.add.reduceat(weighted, model.catalogue.offsets[:-1]), None)
