"""The stage that finds repeated text, such as footers and quoted mail. Only its first copy is learnt from."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from wsd_spark import storage
from wsd_spark.arrays import Array, by_group, runs
from wsd_spark.config.settings import Settings
from wsd_spark.pipeline.runtime.buckets import Bucket, read_file, write_file
from wsd_spark.pipeline.runtime.work import Stage, Work
from wsd_spark.pipeline.runtime.workers import Gather
from wsd_spark.pipeline.stages.read import part_file


def find_repeats(work: Work, text: Stage, settings: Settings) -> Stage:
    """The stage's result is the number of repeated tokens in each part."""
    n_parts = len(text.result["parts"])

    def run(stage: Stage) -> list[int]:
        if not n_parts or settings.vocabulary.count_repeats:
            return [0] * n_parts
        return work.regroup(
            "Finding repeats",
            [partial(_by_digest, text, part) for part in range(n_parts)],
            Gather(text.result["buckets"], partial(_repeats_by_part, n_parts)),
            Gather(n_parts, partial(_record, stage, text)),
        )

    return work.stage("repeats", [text.result["digest"], settings.vocabulary.count_repeats], run)


def n_tokens_to_learn_from(text: Stage, repeats: Stage) -> int:
    return text.result["tokens"] - sum(repeats.result)


def _by_digest(text: Stage, part: int) -> Iterator[Bucket]:
    pieces = read_file(part_file(text, "pieces", part))
    n_buckets = text.result["buckets"]
    for chosen in by_group(pieces["digests"] % np.uint64(n_buckets), n_buckets):
        parts = np.full(len(chosen), part, np.int32)
        yield {name: column[chosen] for name, column in pieces.items()} | {"parts": parts}


def _repeats_by_part(n_parts: int, _: int, pieces: Bucket) -> Iterator[Bucket]:
    order = np.argsort(pieces["digests"])  # several times as fast as the stable sort in `np.unique`
    digests = pieces["digests"].take(order)
    firsts = np.minimum.reduceat(order, np.flatnonzero(np.diff(digests, prepend=~digests[:1])))
    repeats = np.delete(np.arange(len(order)), firsts)
    for chosen in by_group(pieces["parts"][repeats], n_parts):
        yield {name: pieces[name][repeats[chosen]] for name in ("starts", "lengths")}


def _record(stage: Stage, text: Stage, part: int, repeats: Bucket) -> int:
    """Write which of a part's tokens are repeated, and their counts by the part's own ids."""
    if not len(repeats["starts"]):
        return 0
    tokens = read_file(part_file(text, "tokens", part))["tokens"]
    is_repeated = np.zeros(len(tokens), bool)
    is_repeated[runs(repeats["starts"], repeats["lengths"])] = True
    ids, counts = np.unique(tokens[is_repeated], return_counts=True)
    write_file(stage.file("part", part), {"bits": np.packbits(is_repeated), "ids": ids, "counts": counts})
    return int(counts.sum())


def with_repeats(text: Stage, kind: str, repeats: Stage, part: int) -> tuple[Bucket, Bucket | None]:
    """One of a part's files, and what `_record` wrote for it."""
    if not repeats.result[part]:
        return read_file(part_file(text, kind, part)), None
    stored, repeated = storage.concurrently(read_file, [part_file(text, kind, part), repeats.file("part", part)])
    return stored, repeated


def first_copies(repeated: Bucket | None, n_tokens: int) -> Array:
    """The positions of a part's stored tokens that are not repeated text."""
    return np.flatnonzero(np.unpackbits(~repeated["bits"], count=n_tokens)) if repeated else np.arange(n_tokens)
