"""Telling words like "the" by their frequency, which works in any language."""

import numpy as np

from wsd_spark.arrays import Array

_LEAST_SHARE = 1e-3
_ONE_IN = 200  # in a small vocabulary, content words too have a large share of the text


def function_words(counts: Array, least_share: float = _LEAST_SHARE, one_in: int = _ONE_IN) -> Array:
    """Whether each word has over `least_share` of the text, and is among the commonest `one_in`th of the words."""
    commonest = np.argsort(-counts, kind="stable")[: len(counts) // one_in]
    is_function_word = np.zeros(len(counts), bool)
    is_function_word[commonest] = counts[commonest] > least_share * counts.sum()
    return is_function_word
