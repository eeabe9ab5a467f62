"""Pseudo-words: two real words under one name. Telling them apart again needs no labels, in any language."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from wsd_spark.arrays import Array
from wsd_spark.config.settings import PseudoWordSettings
from wsd_spark.errors import InputError
from wsd_spark.evaluation.metrics.agreement import adjusted_rand
from wsd_spark.evaluation.result import ONE_CLUSTER, RANDOM, Result
from wsd_spark.model.scorer import Scorer, sampled_targets
from wsd_spark.text.function_words import function_words
from wsd_spark.text.marks import Stream
from wsd_spark.text.vocabulary import Vocabulary

NAME = "pseudo-words"
HELD_OUT = 0.05  # the share of the documents that a build with pseudo-words keeps for testing them
_SKIPPED = 100  # the commonest one word in so many is never paired
_POOL_PER_PAIR = 16
_SHORTEST = 3
_MIN_TESTS = 10


def name(pair: Sequence[str]) -> str:
    return " + ".join(pair)  # which no text is tokenised to


def conflate(vocabulary: Vocabulary, settings: PseudoWordSettings) -> tuple[Vocabulary, list[list[str]]]:
    """Pair words at random from among the most frequent, after the first hundredth of the vocabulary."""
    if not settings.pairs:
        return vocabulary, []
    spared = {
        *settings.spare,
        *compress(vocabulary.words, function_words(vocabulary.counts, least_share=0, one_in=_SKIPPED)),
    }
    eligible = (word for word in vocabulary.words if len(word) >= _SHORTEST and word.isalpha() and word not in spared)
    pool = list(eligible)[: _POOL_PER_PAIR * settings.pairs]
    if len(pool) < 2 * settings.pairs:
        raise InputError(f"The vocabulary has words for only {len(pool) // 2} pairs. Lower pseudowords.pairs.")
    pairs = np.random.default_rng(settings.seed).choice(pool, (settings.pairs, 2), replace=False).tolist()
    counts = dict(zip(vocabulary.words, vocabulary.counts.tolist(), strict=True))
    for pair in pairs:
        counts[name(pair)] = counts.pop(pair[0]) + counts.pop(pair[1])
    words = sorted(counts, key=lambda word: (-counts[word], word))
    return Vocabulary(words, np.array([counts[word] for word in words])), pairs


def score(scorer: Scorer, pairs: Sequence[Sequence[str]], windows: Array, marks: Array, halves: Array) -> Result:
    """On held-out occurrences. `halves` says which word each really was, as 2 * pair + (0 or 1)."""
    senses = scorer.posteriors(*sampled_targets(Stream(windows, marks))).best
    rng = np.random.default_rng(0)
    per_word = {}
    random = []
    for number, pair in enumerate(pairs):
        tested = halves // 2 == number
        if tested.sum() >= _MIN_TESTS and np.ptp(halves[tested]):
            per_word[name(pair)] = {"ari": adjusted_rand(halves[tested], senses[tested])}
            random.append(adjusted_rand(halves[tested], rng.integers(2, size=tested.sum())))
    if not per_word:
        raise InputError("Too few held-out occurrences to score pseudo-words. Add text, or lower pseudowords.pairs.")
    scores = {"ari": float(np.mean([word["ari"] for word in per_word.values()]))}
    baselines = {ONE_CLUSTER: {"ari": 0.0}, RANDOM: {"ari": float(np.mean(random))}}
    counts = {"words": len(per_word), "instances": len(halves)}
    untested = [name(pair) for pair in pairs if name(pair) not in per_word]
    return Result(NAME, "ari", scores, baselines, counts, per_word, untested)
