"""Sampling each word's occurrences. Their context windows go through the shuffle, in buckets of words."""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from wsd_spark.arrays import Array, by_group, offsets_of, owners
from wsd_spark.config.settings import Settings
from wsd_spark.methods.table import METHODS
from wsd_spark.pipeline.runtime.buckets import Bucket, join_buckets
from wsd_spark.pipeline.runtime.sizing import STATES_AT_ONCE
from wsd_spark.pipeline.runtime.work import Stage, Work
from wsd_spark.pipeline.stages.count import Corpus, PartTokens, part_tokens
from wsd_spark.senses.occurrences import middles, windows_at
from wsd_spark.text.function_words import function_words
from wsd_spark.text.marks import EDGE, Stream
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import Vocabulary, ids_of, unpack_words
from wsd_spark.training.sampling import choose, derive_seed

BUCKET_VALUES = 16_000_000  # word ids in all the windows of a bucket, which one task holds at once
DOCUMENTS_PER_PART = 1 << 32
"""A document's or passage's number in the corpus is its part's times this, plus its own within the part."""
_TO_DESCRIBE = 100  # occurrences that are sampled of a word that may not split
_WORD_COST = 100  # the work that any word takes, in occurrences
_MARK_BITS = EDGE.bit_length()  # in the shuffle, each mark lies below its token. That leaves room for 33M words


class Sample(NamedTuple):
    """The occurrences of a range of words, ordered by word and then by their place in the corpus."""

    words: range
    offsets: Array
    windows: Array
    marks: Array
    documents: Array
    passages: Array
    starts: Array
    lengths: Array  # 0 for an occurrence whose sentence has a hole, and may not be quoted


def may_split(vocabulary: Vocabulary, settings: Settings) -> Array:
    """Whether each word may get several senses."""
    if settings.senses.words:
        named = Tokeniser.of(settings).spellings(settings.senses.words)
        return np.isin(np.arange(len(vocabulary)), vocabulary.find_all(named))
    is_frequent = vocabulary.counts >= 2 * settings.senses.min_occurrences
    if METHODS[settings.method].keeps_function_words_whole(settings):
        return is_frequent
    return is_frequent & ~function_words(vocabulary.counts)


def sample_sizes(corpus: Corpus, settings: Settings) -> Array:
    """How many of each word's occurrences are expected in the sample."""
    most = np.where(may_split(corpus.vocabulary, settings), settings.senses.max_occurrences, _TO_DESCRIBE)
    return np.minimum(corpus.vocabulary.counts, most)


def plan_sample(work: Work, corpus: Corpus, settings: Settings) -> Stage:
    """The stage's result is the windows' reach and the first word of each bucket. Buckets hold about equal work."""
    sizes = sample_sizes(corpus, settings)
    has_states = METHODS[settings.method].encoder(settings) is not None

    def run(stage: Stage) -> dict[str, Any]:
        costs = (sizes + _WORD_COST) * (2 * settings.senses.window + 1)
        costs += has_states * sizes * may_split(corpus.vocabulary, settings) * (BUCKET_VALUES // STATES_AT_ONCE)
        before = offsets_of(costs)
        n_buckets = max(before[-1] // BUCKET_VALUES + 1, 2 * work.workers.slots)
        bounds = np.unique(np.searchsorted(before, np.linspace(0, before[-1], n_buckets + 1)))
        stage.write_array("chances", (sizes / corpus.vocabulary.counts).astype(np.float32))
        return {"reach": settings.senses.window, "bounds": bounds.tolist()}

    limits = settings.senses.model_dump(include={"window", "max_occurrences", "min_occurrences", "words"})
    return work.stage("windows", [corpus.words, corpus.seed, limits, int(sizes.sum()), has_states], run)


class _PartSample(NamedTuple):
    source: PartTokens
    positions: Array  # in its stream
    documents: Array
    passages: Array

    @property
    def words(self) -> Array:
        return self.source.stream.tokens.take(self.positions)

    @property
    def are_holed(self) -> Array:
        return np.isin(self.source.sources.take(self.positions), self.source.stored["holed"])

    def stored(self, name: str) -> Array:
        return self.source.stored[name].take(self.source.sources.take(self.positions))


def _sample(plan: Stage, corpus: Corpus, part: int) -> _PartSample:
    source = part_tokens(corpus, part)
    positions = choose(source.stream.tokens, _chances(plan.uri), derive_seed(corpus.seed, "windows", part))
    positions = positions[~source.withheld[_numbered(source.passages, positions)]]
    return _PartSample(source, positions, _numbered(source.documents, positions), _numbered(source.passages, positions))


@lru_cache(1)
def _chances(plan: str) -> Array:
    return np.array(Stage(plan).array("chances"))


def _numbered(offsets: Array, positions: Array) -> Array:
    """The run that each of some ascending positions lies in."""
    return owners(np.searchsorted(positions, offsets))


def by_bucket(plan: Stage, words: Array) -> list[Array]:
    """For each bucket, in the order of their tasks, the places that have one of its words."""
    bounds = np.array(plan.result["bounds"])
    buckets = by_group(owners(bounds).take(words), len(bounds) - 1)
    return [buckets[bucket_of_task(plan, task)] for task in range(len(buckets))]


def bucket_of_task(plan: Stage, task: int) -> int:
    """The rare words' buckets take longest, and so go first: no core then waits long at the end."""
    return len(plan.result["bounds"]) - 2 - task


def windows_by_bucket(plan: Stage, corpus: Corpus, part: int) -> Iterator[Bucket]:
    sample = _sample(plan, corpus, part)
    places = {
        "documents": part * DOCUMENTS_PER_PART + sample.documents,
        "passages": part * DOCUMENTS_PER_PART + sample.passages,
        "starts": sample.stored("starts"),
        "lengths": sample.stored("lengths") * ~sample.are_holed,
    }
    for chosen in by_bucket(plan, sample.words):
        windows = windows_at(sample.source.stream, sample.positions[chosen], plan.result["reach"])
        yield {"windows": _packed(windows)} | {name: places[name][chosen] for name in places}


def sample_in(plan: Stage, bucket: int, arrays: dict[str, Array]) -> Sample:
    """Taken out of what the parts have sent to a bucket, so that a task does not hold it twice."""
    words = range(*plan.result["bounds"][bucket : bucket + 2])
    targets = arrays["windows"].take(middles(arrays["windows"])) >> _MARK_BITS
    targets = (targets - words.start).astype(np.min_scalar_type(len(words)))
    order = np.argsort(targets, kind="stable")
    offsets = offsets_of(np.bincount(targets, minlength=len(words)))
    names = "windows", "documents", "passages", "starts", "lengths"
    windows, *places = (arrays.pop(name).take(order, axis=0) for name in names)
    return Sample(words, offsets, *_unpacked(windows), *places)


def _packed(windows: Stream) -> Array:
    packed = windows.tokens << _MARK_BITS
    packed |= windows.marks
    return packed


def _unpacked(packed: Array) -> Stream:
    """In place."""
    marks = packed.astype(np.uint8)
    marks &= (1 << _MARK_BITS) - 1
    packed >>= _MARK_BITS
    return Stream(packed, marks)


def sampled_in_part(plan: Stage, corpus: Corpus, part: int, is_wanted: Array) -> tuple[Array, Array, Array]:
    """The word, the part's own document and the first character of some words' occurrences, in the part's order."""
    sample = _sample(plan, corpus, part)
    words = sample.words
    chosen = is_wanted[words]
    return words[chosen], sample.documents[chosen], sample.stored("starts")[chosen]


def held_out_tests(work: Work, plan: Stage, corpus: Corpus) -> Bucket:
    """Bounded by the held-out share of the occurrences of the conflated words."""
    return join_buckets(work.workers.map(partial(_held_out_tests, corpus, plan.result["reach"]), corpus.parts))


def _held_out_tests(corpus: Corpus, reach: int, part: int) -> Bucket:
    source = part_tokens(corpus, part)
    halves = ids_of(np.ravel(corpus.pairs).tolist())
    half_of = np.array([*(halves.get(word, -1) for word in unpack_words(source.stored["words"])), -1])
    positions = np.flatnonzero(np.repeat(source.withheld, np.diff(source.passages)))
    found = half_of[source.stored["tokens"][source.sources[positions]]]
    windows = windows_at(source.stream, positions[found >= 0], reach)
    return {"windows": windows.tokens, "marks": windows.marks, "halves": found[found >= 0]}
