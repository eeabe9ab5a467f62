"""Word vectors that a user names: a model's, or a file's."""

from collections.abc import Callable

import numpy as np

from wsd_spark import storage
from wsd_spark.dictionary.word_vectors import WordVectors, word_vectors_of
from wsd_spark.errors import InputError
from wsd_spark.formats.word2vec import read_word2vec
from wsd_spark.opening import open_model
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import Vocabulary

_LAST_COUNT = 10


def read_word_vectors(location: str, language: str, report: Callable[[str], None]) -> WordVectors:
    """A file has no counts. Its words are taken to be in falling order of frequency, and to follow Zipf's law."""
    entry = storage.stat(location)
    if entry is None:
        raise InputError(f"There is no model or file of vectors at {location}. Check the path.")
    if entry.is_folder:
        return word_vectors_of(open_model(location))
    tokeniser = Tokeniser().for_language(language)
    words, vectors = read_word2vec(location, tokeniser, report)
    counts = _LAST_COUNT * len(words) // np.arange(1, len(words) + 1)
    return WordVectors(tokeniser, Vocabulary(words, counts), vectors, None)
