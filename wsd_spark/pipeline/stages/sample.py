"""The stage that samples each word's occurrences and brings their context windows together, in buckets of words."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array, offsets_of, owners
from wsd_spark.config.settings import Settings
from wsd_spark.methods.table import METHODS
from wsd_spark.pipeline.runtime.exchange import Bucket, join_buckets, read_bucket, write_buckets
from wsd_spark.pipeline.runtime.work import Stage, Work
from wsd_spark.pipeline.stages.count import Corpus, PartTokens, part_tokens
from wsd_spark.pipeline.stages.read import part_file
from wsd_spark.senses.occurrences import windows_at
from wsd_spark.text.function_words import function_words
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import Vocabulary, ids_of, unpack_words
from wsd_spark.training.sampling import choose, derive_seed

BUCKET_VALUES = 16_000_000  # word ids in all the windows of a bucket, which one task holds at once
DOCUMENTS_PER_PART = 1 << 32
"""A document's or passage's number in the corpus is its part's times this, plus its own within the part."""
_TO_DESCRIBE = 100  # occurrences that are sampled of a word that may not split
_WORD_COST = 100  # the work that any word takes, in occurrences


class Sample(NamedTuple):
    """The occurrences of a range of words, ordered by word and then by their place in the corpus."""

    words: range
    offsets: Array
    windows: Array
    marks: Array
    documents: Array
    passages: Array
    starts: Array
    lengths: Array


def may_split(vocabulary: Vocabulary, settings: Settings) -> Array:
    """Whether each word may get several senses."""
    if settings.senses.words:
        named = list(map(Tokeniser.of(settings).spelling, settings.senses.words))
        return np.isin(np.arange(len(vocabulary)), vocabulary.find_all(named))
    is_frequent = vocabulary.counts >= 2 * settings.senses.min_occurrences
    if METHODS[settings.method].keeps_function_words_whole(settings):
        return is_frequent
    return is_frequent & ~function_words(vocabulary.counts)


def sample_sizes(corpus: Corpus, settings: Settings) -> Array:
    """How many of each word's occurrences are expected in the sample."""
    most = np.where(may_split(corpus.vocabulary, settings), settings.senses.max_occurrences, _TO_DESCRIBE)
    return np.minimum(corpus.vocabulary.counts, most)


def sample_windows(work: Work, corpus: Corpus, settings: Settings) -> Stage:
    """The stage's result is the first word of each bucket. Buckets hold about equal work."""
    counts = corpus.vocabulary.counts
    reach = settings.senses.window
    sizes = sample_sizes(corpus, settings)

    def run(stage: Stage) -> list[int]:
        costs = offsets_of(sizes + _WORD_COST)
        n_buckets = max(costs[-1] * (2 * reach + 1) // BUCKET_VALUES + 1, 2 * work.workers.slots)
        bounds = np.unique(np.searchsorted(costs, np.linspace(0, costs[-1], n_buckets + 1)))
        write_buckets(stage.file("plan"), [{"chances": (sizes / counts).astype(np.float32), "bounds": bounds}])
        work.map("Sampling contexts", partial(_sample, stage, corpus, reach), corpus.parts)
        return bounds.tolist()

    limits = settings.senses.model_dump(include={"window", "max_occurrences", "min_occurrences", "words"})
    return work.stage("windows", [corpus.words, corpus.seed, limits, int(sizes.sum())], run)


def _sample(stage: Stage, corpus: Corpus, reach: int, part: int) -> None:
    plan = read_bucket(stage.file("plan"))
    source = part_tokens(corpus, part)
    stored = read_bucket(part_file(corpus.text, "tokens", part))
    positions = choose(source.stream.tokens, np.array(plan["chances"]), derive_seed(corpus.seed, "windows", part))
    documents = _numbered(source.documents, positions)
    passages = _numbered(source.passages, positions)
    n_buckets = len(plan["bounds"]) - 1
    bucket_of_word = owners(plan["bounds"]).astype(np.min_scalar_type(n_buckets))  # small integers sort in linear time
    kept = np.flatnonzero(~source.withheld[passages])
    buckets = bucket_of_word.take(source.stream.tokens.take(positions[kept]))
    order = kept[np.argsort(buckets, kind="stable")]

    def by_bucket() -> Iterator[Bucket]:
        for start, stop in pairwise(offsets_of(np.bincount(buckets, minlength=n_buckets))):
            chosen = order[start:stop]
            sources = source.sources.take(positions[chosen])
            windows = windows_at(source.stream, positions[chosen], reach)
            yield {
                "windows": windows.tokens,
                "marks": windows.marks,
                "documents": part * DOCUMENTS_PER_PART + documents[chosen],
                "passages": part * DOCUMENTS_PER_PART + passages[chosen],
                "starts": stored["starts"].take(sources),
                "lengths": stored["lengths"].take(sources),
            }

    write_buckets(stage.file("part", part), by_bucket())
    if corpus.pairs:
        write_buckets(stage.file("tests", part), [_held_out_tests(corpus, source, stored, reach)])


def _numbered(offsets: Array, positions: Array) -> Array:
    """The run that each of some ascending positions lies in."""
    return owners(np.searchsorted(positions, offsets))


def _held_out_tests(corpus: Corpus, source: PartTokens, stored: Bucket, reach: int) -> Bucket:
    halves = ids_of(np.ravel(corpus.pairs).tolist())
    half_of = np.array([*(halves.get(word, -1) for word in unpack_words(stored["words"])), -1])
    positions = np.flatnonzero(np.repeat(source.withheld, np.diff(source.passages)))
    found = half_of[stored["tokens"][source.sources[positions]]]
    windows = windows_at(source.stream, positions[found >= 0], reach)
    return {"windows": windows.tokens, "marks": windows.marks, "halves": found[found >= 0]}


def read_sample(stage: Stage, corpus: Corpus, bucket: int) -> Sample:
    arrays = join_buckets(read_bucket(stage.file("part", part), bucket) for part in corpus.parts)
    words = range(*stage.result[bucket : bucket + 2])
    windows = arrays["windows"]
    targets = (windows[:, windows.shape[1] // 2] - words.start).astype(np.min_scalar_type(len(words)))
    order = np.argsort(targets, kind="stable")
    offsets = offsets_of(np.bincount(targets, minlength=len(words)))
    return Sample(words, offsets, **{name: array.take(order, axis=0) for name, array in arrays.items()})


def sampled_in_part(stage: Stage, part: int, is_wanted: Array) -> tuple[Array, Array, Array]:
    """The word, the part's own document and the first character of some words' occurrences, in the part's order."""
    pieces = []
    for bucket in range(len(stage.result) - 1):
        arrays = read_bucket(stage.file("part", part), bucket)
        words = arrays["windows"][:, arrays["windows"].shape[1] // 2]
        pieces.append(
            np.stack([words, arrays["documents"] % DOCUMENTS_PER_PART, arrays["starts"]])[:, is_wanted[words]]
        )
    words, documents, starts = np.concatenate(pieces, axis=1)
    order = np.lexsort((starts, documents))
    return words[order], documents[order], starts[order]


def read_held_out_tests(stage: Stage, corpus: Corpus) -> Bucket:
    """Bounded by the held-out share of the occurrences of the conflated words."""
    return join_buckets(read_bucket(stage.file("tests", part)) for part in corpus.parts)
