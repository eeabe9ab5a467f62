"""The stage that samples each word's occurrences and brings their context windows together, in buckets of words."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array, offsets_of
from wsd_spark.config.settings import Settings
from wsd_spark.pipeline.counting import Corpus, PartTokens, part_tokens
from wsd_spark.pipeline.exchange import Bucket, join_buckets, read_bucket, write_buckets
from wsd_spark.pipeline.reading import part_file
from wsd_spark.pipeline.work import Stage, Work
from wsd_spark.senses.occurrences import windows_at
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import unpack_words
from wsd_spark.training.sampling import choose, derive_seed

BUCKET_VALUES = 16_000_000
_TO_DESCRIBE = 100
_WORD_COST = 100  # in occurrences
_FUNCTION_WORD_SHARE, _FUNCTION_WORD_RANK = 1e-3, 200


class Sample(NamedTuple):
    """The occurrences of a range of words, ordered by word and then by their place in the corpus."""

    words: range
    offsets: Array
    windows: Array
    documents: Array
    """The part in the upper 32 bits, and the document's number within it in the lower."""
    passages: Array
    starts: Array
    lengths: Array


def may_split(corpus: Corpus, all_settings: Settings) -> Array:
    """Whether each word may get several senses.

    Words like "the" may not: they go with every topic, so their clusters would be the topics of the corpus.
    """
    vocabulary, settings = corpus.vocabulary, all_settings.senses
    tokeniser = Tokeniser(**all_settings.tokens.model_dump())
    if settings.words:
        return np.isin(np.arange(len(vocabulary)), vocabulary.find_all(list(map(tokeniser.word, settings.words))))
    is_function_word = vocabulary.counts > _FUNCTION_WORD_SHARE * vocabulary.counts.sum()
    is_function_word[len(vocabulary) // _FUNCTION_WORD_RANK :] = False
    return ~is_function_word & (vocabulary.counts >= 2 * settings.min_occurrences)


def sample_windows(work: Work, corpus: Corpus, all_settings: Settings) -> Stage:
    """The stage's result is the first word of each bucket. Buckets hold about equal work."""
    counts, settings, wanted = corpus.vocabulary.counts, all_settings.senses, may_split(corpus, all_settings)
    sizes = np.minimum(counts, np.where(wanted, settings.max_occurrences, _TO_DESCRIBE))

    def run(stage: Stage) -> list[int]:
        costs = offsets_of(sizes + _WORD_COST)
        n_buckets = max(costs[-1] * (2 * settings.window + 1) // BUCKET_VALUES + 1, 2 * work.workers.slots)
        bounds = np.unique(np.searchsorted(costs, np.linspace(0, costs[-1], n_buckets + 1)))
        write_buckets(stage.file("plan"), [{"chances": (sizes / counts).astype(np.float32), "bounds": bounds}])
        work.map("Sampling contexts", partial(_sample, stage, corpus, settings.window), corpus.parts)
        return bounds.tolist()

    limits = settings.window, settings.max_occurrences, settings.min_occurrences, settings.words
    return work.stage("windows", [corpus.words, corpus.seed, limits], run)


def _sample(stage: Stage, corpus: Corpus, reach: int, part: int) -> None:
    plan, source = read_bucket(stage.file("plan")), part_tokens(corpus, part)
    stored = read_bucket(part_file(corpus.text, "tokens", part))
    positions = choose(source.tokens, np.array(plan["chances"]), derive_seed(corpus.seed, "windows", part))
    documents, passages = (_numbered(offsets, positions) for offsets in (source.documents, source.passages))
    buckets = np.repeat(np.arange(len(plan["bounds"]) - 1), np.diff(plan["bounds"]))
    buckets = buckets.astype(np.min_scalar_type(buckets[-1]))  # NumPy sorts small integers in linear time
    kept = np.flatnonzero(~source.withheld[passages])
    buckets = buckets.take(source.tokens.take(positions[kept]))
    order = kept[np.argsort(buckets, kind="stable")]

    def by_bucket() -> Iterator[Bucket]:
        for start, stop in pairwise(offsets_of(np.bincount(buckets, minlength=len(plan["bounds"]) - 1))):
            chosen = order[start:stop]
            sources = source.sources.take(positions[chosen])
            yield {
                "windows": windows_at(source.tokens, positions[chosen], reach),
                "documents": (part << 32) + documents[chosen],
                "passages": (part << 32) + passages[chosen],
                "starts": stored["starts"].take(sources),
                "lengths": stored["lengths"].take(sources),
            }

    write_buckets(stage.file("part", part), by_bucket())
    if corpus.pairs:
        write_buckets(stage.file("tests", part), [_held_out_tests(corpus, source, stored, reach)])


def _numbered(offsets: Array, positions: Array) -> Array:
    """The run that each of some ascending positions lies in."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(np.searchsorted(positions, offsets)))


def _held_out_tests(corpus: Corpus, source: PartTokens, stored: Bucket, reach: int) -> Bucket:
    halves = {word: number for number, word in enumerate(np.ravel(corpus.pairs).tolist())}
    half_of = np.array([*(halves.get(word, -1) for word in unpack_words(stored["words"])), -1])
    positions = np.flatnonzero(np.repeat(source.withheld, np.diff(source.passages)))
    found = half_of[stored["tokens"][source.sources[positions]]]
    return {"windows": windows_at(source.tokens, positions[found >= 0], reach), "halves": found[found >= 0]}


def read_sample(stage: Stage, corpus: Corpus, bucket: int) -> Sample:
    arrays = join_buckets(read_bucket(stage.file("part", part), bucket) for part in corpus.parts)
    words, windows = range(*stage.result[bucket : bucket + 2]), arrays["windows"]
    targets = (windows[:, windows.shape[1] // 2] - words.start).astype(np.min_scalar_type(len(words)))
    order = np.argsort(targets, kind="stable")
    offsets = offsets_of(np.bincount(targets, minlength=len(words)))
    return Sample(words, offsets, **{name: array.take(order, axis=0) for name, array in arrays.items()})


def read_held_out_tests(stage: Stage, corpus: Corpus) -> Bucket:
    """Bounded by the held-out share of the occurrences of the conflated words."""
    return join_buckets(read_bucket(stage.file("tests", part)) for part in corpus.parts)
