"""The senses that a model's ancestors had and it lacks. Their numbers wait for them, and go to no other meaning."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.model.catalogue import Catalogue
from wsd_spark.model.groups import ArrayGroup, optional, required
from wsd_spark.text.vocabulary import pack_words, unpack_words


class RetiredSense(NamedTuple):
    word: str
    number: int
    prior: float
    context: tuple[str, ...]
    """Its typical context words. Unlike vectors, they mean the same to every later build."""


class RetiredArrays(ArrayGroup):
    prefix = "retired_"
    words = required(np.uint8)
    numbers = required(np.int32)
    priors = optional(np.float32)
    contexts = optional(np.uint8)  # a line for each sense, with a tab after each word


def stored_retired(arrays: Mapping[str, Array]) -> list[RetiredSense]:
    if (stored := RetiredArrays.within(arrays)) is None:
        return []
    words = unpack_words(stored.words)
    numbers = stored.numbers.tolist()
    if stored.priors is None or stored.contexts is None:
        # 0.1.0 kept just each word's highest number, which names a sense only if it is 1.
        return [RetiredSense(word, number, float(number == 1), ()) for word, number in zip(words, numbers, strict=True)]
    lines = unpack_words(stored.contexts) or [""] * len(words)
    contexts = [tuple(line.split("\t")[:-1]) for line in lines]
    return list(map(RetiredSense, words, numbers, stored.priors.tolist(), contexts))


def retired_arrays(retired: list[RetiredSense]) -> dict[str, Array]:
    return RetiredArrays.pack(
        words=pack_words([sense.word for sense in retired]),
        numbers=[sense.number for sense in retired],
        priors=[sense.prior for sense in retired],
        contexts=pack_words(["".join(f"{word}\t" for word in sense.context) for sense in retired]),
    )


def record_of(catalogue: Catalogue, sense: int) -> RetiredSense:
    number = int(catalogue.numbers[sense])
    return RetiredSense(catalogue.word(sense), number, float(catalogue.priors[sense]), catalogue.context_words(sense))


def departed(old: Catalogue, new: Catalogue | None) -> list[RetiredSense]:
    """The senses of `old` whose keys `new` lacks."""
    is_kept = np.zeros(len(old), bool)
    if new is not None:
        is_kept = _has_keys(new, new.headwords.find_all(old.headwords.words)[old.headword_of], old.numbers)
    return [record_of(old, sense) for sense in np.flatnonzero(~is_kept).tolist()]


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
    return np.isin(words.astype(np.int64) * n_numbers + numbers, catalogue.headword_of * n_numbers + catalogue.numbers)
