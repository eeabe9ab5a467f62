"""One vector for each word, from any model that has vectors or from a file."""

from typing import NamedTuple

import numpy as np

from wsd_spark import storage
from wsd_spark.arrays import Array, unit
from wsd_spark.config.settings import IceSettings
from wsd_spark.errors import InputError
from wsd_spark.induction.space import make_space
from wsd_spark.model.fitted import FittedModel
from wsd_spark.model.kinds import open_model
from wsd_spark.model.model import Model
from wsd_spark.model.word2vec import read_word2vec
from wsd_spark.senses.rules import CentroidRule
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import Vocabulary


class WordVectors(NamedTuple):
    tokeniser: Tokeniser
    vocabulary: Vocabulary
    targets: Array
    contexts: Array | None

    def directions(self, vectors: Array) -> Array:
        """Centred, whitened unit vectors. Rows past the vocabulary's are transformed along with its words."""
        counts = np.pad(self.vocabulary.counts, (0, len(vectors) - len(self.vocabulary)))
        return unit(make_space(vectors, None, counts, IceSettings()).features[:, : vectors.shape[1]])


def word_vectors_of(model: Model) -> WordVectors:
    """Skip-gram's own where the model keeps them, and else the mean of each word's senses."""
    vectors, catalogue = model.vectors, model.catalogue
    if isinstance(model.rule, CentroidRule):
        n_words = len(catalogue.vocabulary) - isinstance(model, FittedModel)  # its last row is no word's
        used = np.s_[:n_words, : vectors.shape[1]]
        vocabulary = Vocabulary(catalogue.vocabulary.words[:n_words], catalogue.vocabulary.counts[:n_words])
        return WordVectors(model.tokeniser, vocabulary, model.rule.targets[used], model.rule.contexts[used])
    means = np.add.reduceat(vectors * catalogue.priors[:, None].astype(np.float32), catalogue.offsets[:-1])
    return WordVectors(model.tokeniser, catalogue.vocabulary, means, None)


def read_word_vectors(location: str) -> WordVectors:
    """A file has no counts. Its words are taken to be in falling order of frequency, and to follow Zipf's law."""
    entry = storage.stat(location)
    if entry is None:
        raise InputError(f"There is no model or file of vectors at {location}. Check the path.")
    if entry.is_folder:
        return word_vectors_of(open_model(location))
    words, vectors = read_word2vec(location, Tokeniser())
    counts = 10 * len(words) // np.arange(1, len(words) + 1)
    return WordVectors(Tokeniser(), Vocabulary(words, counts), vectors, None)
