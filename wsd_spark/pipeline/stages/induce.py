"""The stage that turns each bucket of words into senses."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property, partial
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from wsd_spark import locations, storage
from wsd_spark.arrays import Array
from wsd_spark.config.settings import Settings
from wsd_spark.methods.method import Inducer, Product
from wsd_spark.methods.table import METHODS
from wsd_spark.model.layout import N_CONTEXT_WORDS, FitArrays, SenseArrays
from wsd_spark.pipeline.runtime.buckets import (
    Bucket,
    join_buckets,
    join_files,
    read_buckets,
    read_file,
    write_buckets,
    write_file,
)
from wsd_spark.pipeline.runtime.work import Stage, Work, new_attempt, once_per_worker
from wsd_spark.pipeline.runtime.workers import Gather, Scatter
from wsd_spark.pipeline.stages import fit
from wsd_spark.pipeline.stages.centroids import write_centroids
from wsd_spark.pipeline.stages.count import Corpus
from wsd_spark.pipeline.stages.encode import States
from wsd_spark.pipeline.stages.examples import ExamplePlaces, SampleTags, choose_examples
from wsd_spark.pipeline.stages.inherit import Inheritance
from wsd_spark.pipeline.stages.lemmas import are_inflected
from wsd_spark.pipeline.stages.sample import (
    Sample,
    bucket_of_task,
    may_split,
    sample_in,
    windows_by_bucket,
)
from wsd_spark.senses.bags import BagMaker
from wsd_spark.senses.mixtures import Mixtures, WordSenses, join_mixtures, mixtures_of
from wsd_spark.senses.occurrences import Encoded, Occurrences
from wsd_spark.text.marks import Stream
from wsd_spark.versions.predecessor import Predecessor

_OCCURRENCES_AT_ONCE = 16_384  # words are induced together, which is faster, but their points take memory


class _Piece(IntEnum):
    """What a task's file holds, in order. Senses that are not described have only the first."""

    mixtures = 0
    descriptions = 1
    examples = 2


@dataclass(frozen=True)
class _Induction:
    stage: Stage
    corpus: Corpus
    learnt: Product
    windows: Stage
    settings: Settings
    previous: Inheritance | None
    described: bool
    centroids: str
    states: States | None
    attempt: str = field(default_factory=new_attempt)

    @cached_property
    def inducer(self) -> Inducer:
        return make_inducer(self.corpus, self.learnt, self.settings, self.described)

    @cached_property
    def predecessor(self) -> Predecessor | None:
        return self.previous.predecessor(self.corpus.vocabulary) if self.previous else None

    @cached_property
    def fit_features(self) -> Array:
        return read_file(self.stage.file("words"))[FitArrays.features]

    @cached_property
    def are_inflected(self) -> list[bool]:
        return are_inflected(self.corpus.inflections, self.corpus.vocabulary.counts).tolist()

    def holds_senses_of(self, word: int) -> bool:
        if not (self.previous and self.previous.holds_senses and self.predecessor):
            return False
        return self.predecessor.has_judged(word, 2 * self.settings.senses.min_occurrences)


def make_inducer(corpus: Corpus, learnt: Product, settings: Settings, described: bool = True) -> Inducer:
    method = METHODS[settings.method]
    return method.inducer(learnt, corpus.vocabulary, may_split(corpus.vocabulary, settings), settings, described)


def induce_senses(
    work: Work,
    corpus: Corpus,
    learnt: Product,
    windows: Stage,
    settings: Settings,
    previous: Inheritance | None,
    described: bool = True,
    centroids: str = "",
    states: States | None = None,
) -> Stage:
    """The stage's result is its number of buckets. With `centroids`, each also writes a file in that folder.

    Senses that are not `described` can tag, and have nothing else.
    """

    def run(stage: Stage) -> int:
        if described:
            with threadpool_limits(1):  # sums are then in the same order on any number of cores
                word_vectors = make_inducer(corpus, learnt, settings).word_vectors
                write_file(stage.file("words"), fit.word_arrays(word_vectors, corpus.vocabulary.counts))
        job = _Induction(stage, corpus, learnt, windows, settings, previous, described, centroids, states)
        n_buckets = len(windows.result["bounds"]) - 1
        scatters: list[Scatter] = [partial(windows_by_bucket, windows, corpus, part) for part in corpus.parts]
        scatters += states.scatters(windows) if states else []
        work.regroup("Inducing senses", scatters, Gather(n_buckets, partial(_induce, job)))
        return n_buckets

    sections = settings.model_dump(include={"senses", "training", *METHODS[settings.method].sections})
    inherited = previous and (locations.name(previous.stage.uri), previous.holds_senses)
    # Centroids lie outside the work directory, where nothing says that they are still there.
    attempt = new_attempt() if centroids else None
    return work.stage(
        "senses", [learnt, windows, sections, described, inherited, attempt, states and states.stage], run
    )


def read_mixtures(senses: Stage) -> Mixtures:
    return join_mixtures([Mixtures(**piece) for piece in _read(senses, _Piece.mixtures)])


def read_descriptions(senses: Stage) -> dict[str, Array]:
    """Some of the `SenseArrays`, and the `FitArrays`."""
    return join_buckets(_read(senses, _Piece.descriptions)) | join_files([senses.file("words")])


def read_example_places(senses: Stage) -> ExamplePlaces | None:
    arrays = join_buckets(_read(senses, _Piece.examples))
    return ExamplePlaces(**arrays) if arrays else None


def _read(senses: Stage, piece: _Piece) -> list[Bucket]:
    files = [senses.file("bucket", bucket) for bucket in range(senses.result)]
    return [own for (own,) in storage.concurrently(partial(read_buckets, numbers=range(piece, piece + 1)), files)]


def _induce(job: _Induction, task: int, arrays: dict[str, Array]) -> None:
    job = once_per_worker(job.attempt, job)
    bucket = bucket_of_task(job.windows, task)
    sample = sample_in(job.windows, bucket, arrays)
    states = job.states.of_words(sample.words, arrays) if job.states else [None] * len(sample.words)
    bounds = zip(sample.words, pairwise(sample.offsets), states, strict=True)
    words = (_sampled_word(job, word, sample, slice(*rows), encoded) for word, rows, encoded in bounds)
    found: list[WordSenses] = []
    numbers: list[Array] = []
    for n_words in np.unique(sample.offsets[:-1] // _OCCURRENCES_AT_ONCE, return_counts=True)[1].tolist():
        some = list(islice(words, n_words))
        senses = job.inducer.induce([word.occurrences for word in some])
        found += senses
        numbers += map(partial(_numbers, job), some, senses)
    mixtures = mixtures_of([word.priors for word in found], [word.components for word in found])
    pieces = _describe(job, bucket, sample, found, mixtures, np.concatenate(numbers)) if job.described else []
    write_buckets(job.stage.file("bucket", bucket), [mixtures._asdict(), *pieces])


class _SampledWord(NamedTuple):
    occurrences: Occurrences
    tagged: slice  # those that the previous model has tagged
    earlier: Array | None  # its posteriors for them


def _sampled_word(job: _Induction, word: int, sample: Sample, rows: slice, encoded: Encoded | None) -> _SampledWord:
    windows = Stream(sample.windows[rows], sample.marks[rows])
    tagged, earlier = slice(None), None
    if job.predecessor:
        tagged = job.predecessor.rows_to_tag(len(windows.tokens), encoded)
        earlier = job.predecessor.posteriors(word, Stream(windows.tokens[tagged], windows.marks[tagged]), encoded)
    held = earlier if job.holds_senses_of(word) and tagged.step is None else None
    occurrences = Occurrences(word, windows, sample.passages[rows], held, job.are_inflected[word], encoded)
    return _SampledWord(occurrences, tagged, earlier)


def _numbers(job: _Induction, word: _SampledWord, senses: WordSenses) -> Array:
    """Those in its senses' keys."""
    if not (job.predecessor and job.described):
        return np.arange(1, len(senses.priors) + 1)
    occurrences, tagged, earlier = word
    return job.predecessor.numbers(
        occurrences.word, occurrences.windows.tokens[tagged], earlier, senses.posteriors[tagged]
    )


def _describe(
    job: _Induction, bucket: int, sample: Sample, found: Sequence[WordSenses], mixtures: Mixtures, numbers: Array
) -> list[Bucket]:
    vocabulary = job.corpus.vocabulary
    first_senses = np.repeat(mixtures.sense_offsets[:-1], np.diff(sample.offsets))
    labels = first_senses + np.concatenate([word.posteriors.argmax(axis=1) for word in found])
    probabilities = np.concatenate([word.posteriors.max(axis=1) for word in found])

    def unpadded(matrices: list[Array]) -> Array:
        return np.concatenate(matrices, dtype=np.float32)[:, : job.settings.training.vector_size]

    bags = BagMaker(vocabulary.counts)
    descriptions = SenseArrays.pack(
        numbers=numbers,
        vectors=unpadded([word.vectors for word in found]),
        context_words=bags.telling_words(sample.windows, sample.passages, labels, len(numbers), N_CONTEXT_WORDS),
    )
    descriptions |= fit.sense_arrays(job.fit_features, sample, labels, len(numbers))
    if centroids := [word.centroids for word in found if word.centroids is not None]:
        descriptions |= SenseArrays.pack(centroids=unpadded(centroids))
    if substitutes := [word.substitutes for word in found if word.substitutes is not None]:
        descriptions |= SenseArrays.pack(substitutes=np.concatenate(substitutes))
    if job.centroids:
        points = unpadded([word.points for word in found if word.points is not None])
        write_centroids(job.centroids, bucket, sample, vocabulary, numbers[labels], probabilities, points)
    if not job.settings.senses.examples:
        return [descriptions, {}]
    cosines = [word.typicality for word in found if word.typicality is not None]
    tags = SampleTags(labels, probabilities, np.concatenate(cosines) if cosines else np.zeros(len(labels)))
    places = choose_examples(sample, mixtures, vocabulary.counts[sample.words], tags)
    return [descriptions, places._asdict()]
