"""The stage that turns each bucket of words into senses."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from wsd_spark import storage
from wsd_spark.arrays import Array, offsets_of, owners, runs
from wsd_spark.config.settings import Settings
from wsd_spark.induction.inducer import CentroidInducer
from wsd_spark.model.layout import N_CONTEXT_WORDS
from wsd_spark.pipeline.counting import Corpus
from wsd_spark.pipeline.exchange import Bucket, join_buckets, read_bucket, write_buckets
from wsd_spark.pipeline.inheriting import Inheritance
from wsd_spark.pipeline.methods import Inducer, make_inducer
from wsd_spark.pipeline.windows import Sample, read_sample
from wsd_spark.pipeline.work import Stage, Work, new_attempt, once_per_worker
from wsd_spark.senses.bags import BagMaker
from wsd_spark.senses.mixtures import WordSenses, mixtures_of
from wsd_spark.senses.occurrences import Occurrences
from wsd_spark.versions.predecessor import Predecessor

_CLEAR_CONTEXT = 10


@dataclass(frozen=True)
class _Job:
    stage: Stage
    corpus: Corpus
    vectors: Stage
    windows: Stage
    settings: Settings
    previous: Inheritance | None
    described: bool
    centroids: str
    attempt: str = field(default_factory=new_attempt)

    @cached_property
    def inducer(self) -> Inducer:
        return make_inducer(self.corpus, self.vectors, self.settings, fit_vectors=self.described)

    @cached_property
    def predecessor(self) -> Predecessor | None:
        return self.previous.predecessor(self.corpus.vocabulary) if self.previous else None

    def holds_senses_of(self, word: int) -> bool:
        if not (self.previous and self.previous.holds_senses and self.predecessor):
            return False
        return self.predecessor.has_judged(word, 2 * self.settings.senses.min_occurrences)


def induce_senses(
    work: Work,
    corpus: Corpus,
    vectors: Stage,
    windows: Stage,
    settings: Settings,
    previous: Inheritance | None,
    described: bool = True,
    centroids: str = "",
) -> Stage:
    """The stage's result is its number of buckets. With `centroids`, each also writes a file in that folder.

    Senses that are not `described` can tag, and have nothing else.
    """

    def run(stage: Stage) -> int:
        job = _Job(stage, corpus, vectors, windows, settings, previous, described, centroids)
        n_buckets = len(windows.result) - 1
        work.map("Inducing senses", partial(_induce, job), range(n_buckets))
        return n_buckets

    inherited = previous and (storage.name(previous.stage.uri), previous.holds_senses)
    own: list[object] = [settings.senses, settings.adagram, described, inherited]
    if settings.method == "ice":
        own[1] = settings.ice, settings.training.sample, settings.training.negatives
    if centroids:  # they lie outside the work directory, where nothing says that they are still there
        own.append(new_attempt())
    return work.stage("senses", [vectors, windows, own], run)


def centroids_file(bucket: int) -> str:
    return f"part-{bucket:05}.parquet"


def read_senses(stage: Stage) -> dict[str, Array]:
    """All buckets' arrays. This is about the size of the model."""
    arrays = join_buckets(read_bucket(stage.file("bucket", bucket)) for bucket in range(stage.result))
    return {name: offsets_of(array) if name.endswith("_offsets") else array for name, array in arrays.items()}


def _induce(job: _Job, bucket: int) -> None:
    job = once_per_worker(job.attempt, job)
    sample, found, numbers = read_sample(job.windows, job.corpus, bucket), list[WordSenses](), list[Array]()
    for word, (start, stop) in zip(sample.words, pairwise(sample.offsets), strict=True):
        windows = sample.windows[start:stop]
        earlier = job.predecessor.posteriors(word, windows) if job.predecessor else None
        held = earlier if job.holds_senses_of(word) else None
        found.append(job.inducer.induce(Occurrences(word, windows, sample.passages[start:stop], held)))
        if job.predecessor and job.described:
            numbers.append(job.predecessor.numbers(word, windows, earlier, found[-1].posteriors))
        else:
            numbers.append(np.arange(1, len(found[-1].priors) + 1))
    arrays = mixtures_of([word.priors for word in found], [word.components for word in found])._asdict()
    arrays["numbers"] = np.concatenate(numbers, dtype=np.int32)
    if job.described:
        arrays |= _describe(job, bucket, sample, found, arrays)
    lengths = {name: np.diff(array) for name, array in arrays.items() if name.endswith("_offsets")}
    write_buckets(job.stage.file("bucket", bucket), [arrays | lengths])


def _describe(job: _Job, bucket: int, sample: Sample, found: list[WordSenses], arrays: Bucket) -> Bucket:
    size, firsts = job.settings.training.vector_size, np.repeat(arrays["sense_offsets"][:-1], np.diff(sample.offsets))
    labels = firsts + np.concatenate([word.posteriors.argmax(axis=1) for word in found])
    probabilities = np.concatenate([word.posteriors.max(axis=1) for word in found])
    bags, n_senses = BagMaker(job.corpus.vocabulary.counts), len(arrays["priors"])
    more = {
        "vectors": np.concatenate([word.vectors for word in found], dtype=np.float32)[:, :size],
        "context_words": bags.telling_words(sample.windows, sample.passages, labels, n_senses, N_CONTEXT_WORDS),
    }
    if centroids := [word.centroids for word in found if word.centroids is not None]:
        more["centroids"] = np.concatenate(centroids, dtype=np.float32)[:, :size]
    if job.settings.senses.examples:
        more |= _choose_examples(job, sample, arrays, labels, probabilities)
    if job.centroids and isinstance(job.inducer, CentroidInducer):
        _write_centroids(job, job.inducer, bucket, sample, arrays["numbers"][labels], probabilities)
    return more


def _choose_examples(job: _Job, sample: Sample, arrays: Bucket, labels: Array, probabilities: Array) -> Bucket:
    """A random few of each sense's occurrences, clearest first. An ambiguous word gets enough for a picture."""
    words, counts = owners(arrays["sense_offsets"]), job.corpus.vocabulary.counts[sample.words]
    pictured = np.where(np.diff(arrays["sense_offsets"]) > 1, np.clip(counts // 30, 12, 120), 0)
    sizes = np.bincount(labels, minlength=len(words))
    quotas = np.minimum(sizes, np.maximum(np.rint(pictured[words] * arrays["priors"]), 2 + (pictured[words] > 0)))
    quotas = quotas.astype(np.int64)
    reach = sample.windows.shape[1] // 2
    near = sample.windows[:, [max(reach - _CLEAR_CONTEXT // 2, 0), min(reach + _CLEAR_CONTEXT // 2, 2 * reach)]]
    is_cramped = near.max(axis=1) < 0
    scrambled = ((sample.documents * 7919 + sample.starts).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)) >> 40
    order = np.argsort((labels << 25) | (is_cramped << 24) | scrambled.astype(np.int64), kind="stable")
    chosen = order[runs(offsets_of(sizes)[:-1], quotas)]
    chosen = chosen[np.lexsort((-probabilities[chosen].round(2), is_cramped[chosen], labels[chosen]))]
    return {
        "example_offsets": offsets_of(quotas),
        "example_probabilities": probabilities[chosen].astype(np.float32),
        **{f"example_{name}": getattr(sample, name)[chosen] for name in ("documents", "starts", "lengths")},
    }


def _write_centroids(
    job: _Job, inducer: CentroidInducer, bucket: int, sample: Sample, numbers: Array, probabilities: Array
) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    size = job.settings.training.vector_size
    words = pa.array(job.corpus.vocabulary.words[sample.words.start : sample.words.stop], pa.string())
    columns = {
        "word": words.take(owners(sample.offsets)),
        "sense": numbers,
        "probability": probabilities,
        "centroid": pa.FixedSizeListArray.from_arrays(inducer.centroids(sample.windows)[:, :size].ravel(), size),
    }
    with storage.open_write(storage.join(job.centroids, centroids_file(bucket)), durable=True) as file:
        pq.write_table(pa.table(columns), file)
