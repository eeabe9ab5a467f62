"""The stage that shuffles passages into shards, which together are one stream of tokens to train on."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from wsd_spark import storage
from wsd_spark.arrays import offsets_of, take_runs
from wsd_spark.pipeline.runtime.exchange import Bucket, join_buckets, read_bucket, write_buckets
from wsd_spark.pipeline.runtime.work import Stage, Work
from wsd_spark.pipeline.stages.count import Corpus, part_tokens
from wsd_spark.text.marks import Stream
from wsd_spark.training.sampling import derive_seed

_SHARD_TOKENS = 8_000_000  # one task sorts a shard in memory


def shuffle(work: Work, corpus: Corpus) -> Stage:
    """The stage's result is the length of each shard."""

    def run(stage: Stage) -> list[int]:
        n_shards = -(-corpus.words.result["tokens"] // _SHARD_TOKENS)
        work.map("Shuffling", partial(_scatter, stage, corpus, n_shards), corpus.parts)
        return work.workers.map(partial(_gather, stage, corpus), range(n_shards))

    stage = work.stage("shards", [corpus.words, corpus.seed], run)
    storage.delete(stage.file("scattered"))
    return stage


def _scatter(stage: Stage, corpus: Corpus, n_shards: int, part: int) -> None:
    source = part_tokens(corpus, part)
    lengths = np.diff(source.passages)
    places = np.random.default_rng(derive_seed(corpus.seed, "shuffle", part)).random(len(lengths)) * n_shards

    def buckets() -> Iterator[Bucket]:
        for shard in range(n_shards):
            chosen = np.flatnonzero((places.astype(int) == shard) & ~source.withheld)
            tokens, marks = (take_runs(column, source.passages[chosen], lengths[chosen]) for column in source.stream)
            yield {"tokens": tokens, "marks": marks, "lengths": lengths[chosen], "places": places[chosen]}

    write_buckets(stage.file("scattered/part", part), buckets())


def _gather(stage: Stage, corpus: Corpus, shard: int) -> int:
    arrays = join_buckets(read_bucket(stage.file("scattered/part", part), shard) for part in corpus.parts)
    order = np.argsort(arrays["places"], kind="stable")
    starts = offsets_of(arrays["lengths"])[order]
    for name in Stream._fields:
        storage.write_array(stage.file(name, shard), take_runs(arrays[name], starts, arrays["lengths"][order]))
    return len(arrays["tokens"])


def read_stream(shards: Stage, start: int, stop: int) -> Stream:
    """A range of the stream, which starts again after each epoch."""
    offsets = offsets_of(shards.result)
    pieces = [Stream.unmarked(np.zeros(0, np.int32))]
    while start < stop:
        position = start % offsets[-1]
        shard = np.searchsorted(offsets, position, side="right") - 1
        first = int(position - offsets[shard])
        files = (shards.file(name, shard) for name in Stream._fields)
        pieces.append(Stream(*(storage.read_array(file, first, first + stop - start) for file in files)))
        start += len(pieces[-1].tokens)
    return Stream(*map(np.concatenate, zip(*pieces, strict=True)))
