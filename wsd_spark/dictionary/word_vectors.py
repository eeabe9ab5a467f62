"""One vector for each word, from any model that has vectors."""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array, unit
from wsd_spark.config.settings import IceSettings
from wsd_spark.methods.ice.rules import RULES, CentroidRule
from wsd_spark.methods.ice.space import make_space
from wsd_spark.model.layout import stored_rule
from wsd_spark.model.model import Model
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import Vocabulary

EMPTY_WORD = ""
"""Ends a fitted lexicon's vocabulary. Its vectors are zeros, and it stands for the headwords that have none."""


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
