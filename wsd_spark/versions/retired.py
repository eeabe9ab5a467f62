"""The senses that a model's ancestors had and it lacks. Their numbers wait for them, and go to no other meaning."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.model.catalogue import Catalogue
from wsd_spark.model.stored import Contents
from wsd_spark.text.vocabulary import pack_words, unpack_words


class RetiredSense(NamedTuple):
    word: str
    number: int
    prior: float
    context: tuple[str, ...]
    """Its typical context words. Unlike vectors, they mean the same to every later build."""


def stored_retired(contents: Contents) -> list[RetiredSense]:
    arrays = contents.arrays
    if "retired_words" not in arrays:
        return []
    words, numbers = unpack_words(arrays["retired_words"]), arrays["retired_numbers"].tolist()
    if "retired_priors" not in arrays:  # just each word's highest number, which names a sense only if it is 1
        return [RetiredSense(word, number, float(number == 1), ()) for word, number in zip(words, numbers, strict=True)]
    contexts = [tuple(line.split("\t")[:-1]) for line in unpack_words(arrays["retired_contexts"]) or [""] * len(words)]
    return list(map(RetiredSense, words, numbers, arrays["retired_priors"].tolist(), contexts))


def retired_arrays(retired: list[RetiredSense]) -> dict[str, Array]:
    return {
        "retired_words": pack_words([sense.word for sense in retired]),
        "retired_numbers": np.array([sense.number for sense in retired], np.int32),
        "retired_priors": np.array([sense.prior for sense in retired], np.float32),
        "retired_contexts": pack_words(["".join(f"{word}\t" for word in sense.context) for sense in retired]),
    }


def departed(old: Catalogue, new: Catalogue | None) -> list[RetiredSense]:
    """The senses of `old` whose keys `new` lacks."""
    is_kept = np.zeros(len(old), bool)
    if new is not None:
        is_kept = _has_keys(new, new.headwords.find_all(old.headwords.words)[old.words], old.numbers)
    return [
        RetiredSense(
            old.headwords.words[old.words[sense]],
            int(old.numbers[sense]),
            float(old.priors[sense]),
            old.context_words(sense),
        )
        for sense in np.flatnonzero(~is_kept).tolist()
    ]


def still_retired(senses: Iterable[RetiredSense], new: Catalogue | None) -> list[RetiredSense]:
    """Those that `new` lacks. Of several records of one key, the last is kept."""
    distinct = list({(sense.word, sense.number): sense for sense in senses}.values())
    if new is None:
        return distinct
    words = new.headwords.find_all([sense.word for sense in distinct])
    is_back = _has_keys(new, words, np.array([sense.number for sense in distinct], np.int64))
    return [sense for sense, back in zip(distinct, is_back, strict=True) if not back]


def _has_keys(catalogue: Catalogue, words: Array, numbers: Array) -> Array:
    n_numbers = int(max(catalogue.numbers.max(), numbers.max(initial=0))) + 1
    return np.isin(words.astype(np.int64) * n_numbers + numbers, catalogue.words * n_numbers + catalogue.numbers)
