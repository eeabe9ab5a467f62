"""What `--dry-run` says that a build will take, from a sample of its input."""

import time
from typing import Any, NamedTuple

import numpy as np

from wsd_spark.arrays import BOUNDARY, Array, zero_rows
from wsd_spark.config.settings import Settings
from wsd_spark.corpus.inputs import InputPlan, read_part
from wsd_spark.corpus.tally import Tally
from wsd_spark.errors import InputError
from wsd_spark.methods.method import TrainingPass
from wsd_spark.methods.table import METHODS
from wsd_spark.pipeline.encoding_forecast import forecast_encoding
from wsd_spark.pipeline.request import Sources
from wsd_spark.pipeline.runtime.sizing import check_fit, model_bytes, needs_of, with_encoder
from wsd_spark.pipeline.runtime.work import Work
from wsd_spark.text.batch import Batch
from wsd_spark.text.indexer import growing_indexer
from wsd_spark.text.marks import Stream
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import Vocabulary
from wsd_spark.training.learner import Chunk
from wsd_spark.training.sampling import choose, keep_chances

_SAMPLED_PARTS = 3
_TOKENS_PER_PART = 8_000_000  # the most that are read of a part that could not be split
_TIMED_TOKENS, _TIMED_WORDS = 300_000, 50_000
_GROWTH = 0.62  # the vocabulary at a fixed least count grows about as this power of the number of tokens
_COPIES_PER_ROUND = 3  # a replica's changes are written, merged and fetched
# Measured on the machine in docs/performance.md.
_SECONDS_PER_TOKEN = 0.6e-6
_SECONDS_PER_OCCURRENCE = 11e-6
_SECONDS_PER_ROUND = 0.2
_EXCHANGE_BYTES_PER_SECOND = 700e6


class _InputSample(NamedTuple):
    tokens: Array
    batch: Batch  # one stretch of them, with its text
    vocabulary: Vocabulary
    scale: float  # how many times larger the whole input is


def forecast(sources: Sources, settings: Settings, work: Work) -> dict[str, Any]:
    """It raises the same error as a build would if that cannot fit."""
    sample = _sample(sources.plan, settings)
    n_tokens = int(sample.vocabulary.counts.sum() * sample.scale)
    slots = work.workers.slots
    settings = sources.derived_settings(n_tokens, slots)
    given = sources.given_vectors
    counts = _extrapolate(sample, settings, given.words if given else None)
    needs = needs_of(counts, settings)
    encoding = None
    if sources.pretrained:
        forms = Vocabulary(sample.vocabulary.words, np.ceil(sample.vocabulary.counts * sample.scale).astype(np.int64))
        encoding = forecast_encoding(sample.batch, forms, sources.pretrained, settings, work)
        needs = with_encoder(needs, sources.pretrained, encoding.occurrences)
    check_fit(needs, work)
    passes = METHODS[settings.method].passes(settings, n_tokens)
    seconds = (
        n_tokens * _SECONDS_PER_TOKEN + max(len(passes), 1) * needs.occurrences * _SECONDS_PER_OCCURRENCE
    ) / slots
    schedule = settings.training.model_dump(include={"epochs", "rounds", "replicas", "window", "sample"})
    if not passes:
        schedule |= {"epochs": 0, "rounds": 0, "replicas": 0}
    seconds += sum(_training_seconds(training, sample, n_tokens, counts, slots) for training in passes)
    return {
        "tokens": n_tokens,
        "words": len(counts),
        "min_count": settings.vocabulary.min_count,
        **schedule,
        "task_bytes": needs.task_bytes,
        "disk_bytes": needs.disk_bytes,
        "slots": slots,
        "seconds": round(seconds + (encoding.seconds if encoding else 0)),
        **({"encoding": encoding._asdict()} if encoding else {}),
    }


def _sample(plan: InputPlan, settings: Settings) -> _InputSample:
    """From the middles of equal stretches of the input."""
    indexer, ids = growing_indexer(Tokeniser.of(settings))
    middles = {(2 * stretch + 1) * len(plan.parts) // (2 * _SAMPLED_PARTS) for stretch in range(_SAMPLED_PARTS)}
    pieces = [np.zeros(0, np.int32)]
    covered = 0
    fullest = indexer.index([])
    for part in (plan.parts[number] for number in sorted(middles)):
        n_tokens = n_bytes = 0
        for batch in read_part(part, settings.input, Tally()):
            indexed = indexer.index(batch["text"].to_pylist())
            fullest = max(fullest, indexed, key=lambda one: len(one.tokens))
            pieces.append(indexed.tokens)
            n_tokens += len(pieces[-1])
            n_bytes += batch.nbytes
            if n_tokens > _TOKENS_PER_PART:
                break
        covered += min(n_bytes, part.size) if n_tokens > _TOKENS_PER_PART else part.size
    if len(ids) < 2:
        raise InputError("The sample of the input holds fewer than two words. `wsd-spark text` shows what is read.")
    tokens = np.concatenate(pieces)
    vocabulary = Vocabulary(list(ids), np.bincount(tokens[tokens != BOUNDARY], minlength=len(ids)))
    return _InputSample(tokens, fullest, vocabulary, sum(part.size for part in plan.parts) / max(covered, 1))


def _extrapolate(sample: _InputSample, settings: Settings, allowed: list[str] | None) -> Array:
    """The counts of the whole corpus' vocabulary."""
    seen = sample.vocabulary.counts
    least, most_words = settings.vocabulary.min_count, settings.vocabulary.max_size
    if allowed is not None:
        seen = seen[Vocabulary(allowed).find_all(sample.vocabulary.words) >= 0]
        most_words = min(most_words, len(allowed))
    n_words = int(min(max((seen >= least).sum() * sample.scale**_GROWTH, 2), most_words))
    scaled = np.append(np.sort(seen)[::-1] * sample.scale, np.zeros(n_words))
    return np.maximum(scaled[:n_words], least).astype(np.int64)


def _training_seconds(training: TrainingPass, sample: _InputSample, n_tokens: int, counts: Array, slots: int) -> float:
    settings = training.settings
    in_kernel = n_tokens * settings.epochs * _seconds_per_token(training, sample) / settings.replicas
    exchanged = _COPIES_PER_ROUND * model_bytes(training, counts)
    between_rounds = settings.rounds * (_SECONDS_PER_ROUND + exchanged / _EXCHANGE_BYTES_PER_SECOND)
    n_waves = -(-settings.replicas // slots)
    return n_waves * (in_kernel + between_rounds)


def _seconds_per_token(training: TrainingPass, sample: _InputSample) -> float:
    """Of the training kernel on this machine, on the sample's most frequent words."""
    order = np.argsort(-sample.vocabulary.counts, kind="stable")[:_TIMED_WORDS]
    counts = sample.vocabulary.counts[order]
    ranks = np.full(len(sample.vocabulary) + 1, BOUNDARY - 1, np.int32)
    ranks[order] = np.arange(len(order))
    ranks[BOUNDARY] = BOUNDARY
    stream = ranks[sample.tokens[:_TIMED_TOKENS]]
    kept = stream[stream >= BOUNDARY]
    chances = keep_chances(counts, training.settings.sample)
    chunk = Chunk(Stream.unmarked(kept), choose(kept, chances, seed=0, keep_boundaries=True))
    learner = training.make_learner(counts)
    matrices = [zero_rows(table.n_rows, table.size) for table in learner.tables]
    rates = training.settings.learning_rate, training.settings.learning_rate
    learner.initialise(matrices, 0)
    learner.train(matrices, chunk, rates, 0)  # compiles the kernel, and wakes the senses
    start = time.process_time()
    learner.train(matrices, chunk, rates, 1)
    return (time.process_time() - start) / len(stream)
