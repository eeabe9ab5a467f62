"""The stage that finds repeated text, such as footers and quoted mail. Only its first copy is learnt from."""

from functools import partial
from itertools import pairwise

import numpy as np

from wsd_spark import storage
from wsd_spark.arrays import Array, offsets_of, runs
from wsd_spark.config.settings import Settings
from wsd_spark.pipeline.runtime.exchange import join_buckets, read_bucket, write_buckets
from wsd_spark.pipeline.runtime.work import Stage, Work
from wsd_spark.pipeline.stages.read import counts_by_word, part_file
from wsd_spark.text.pieces import hashes_of
from wsd_spark.text.vocabulary import unpack_words


def find_repeats(work: Work, text: Stage, settings: Settings) -> Stage:
    """The stage's result is the number of repeated tokens in each part."""
    parts = range(len(text.result["parts"]))

    def run(stage: Stage) -> list[int]:
        is_wanted = bool(parts) and not settings.vocabulary.count_repeats
        buckets = range(text.result["buckets"])
        if not (is_wanted and any(work.map("Finding repeats", partial(_find, stage, text), buckets))):
            return [0] * len(parts)
        return work.workers.map(partial(_collect, stage, text), parts)

    stage = work.stage("repeats", [text.result["digest"], settings.vocabulary.count_repeats], run)
    storage.delete(stage.file("scattered"))
    return stage


def n_tokens_to_learn_from(text: Stage, repeats: Stage) -> int:
    return text.result["tokens"] - sum(repeats.result)


def _find(stage: Stage, text: Stage, bucket: int) -> int:
    """Returns how many of the bucket's pieces have occurred before."""
    by_part = [read_bucket(text.file("pieces", part), bucket) for part in text.result["parts"]]
    digests = np.concatenate([pieces["digests"] for pieces in by_part])
    is_repeat = np.ones(len(digests), bool)
    is_repeat[np.unique(digests, return_index=True)[1]] = False
    bounds = pairwise(offsets_of([len(pieces["digests"]) for pieces in by_part]))
    repeats = (
        {name: pieces[name][is_repeat[start:stop]] for name in ("starts", "lengths")}
        for pieces, (start, stop) in zip(by_part, bounds, strict=True)
    )
    write_buckets(stage.file("scattered/bucket", bucket), repeats)
    return int(is_repeat.sum())


def _collect(stage: Stage, text: Stage, part: int) -> int:
    """Write which of a part's tokens are repeated, and their counts."""
    n_buckets = text.result["buckets"]
    found = join_buckets(read_bucket(stage.file("scattered/bucket", bucket), part) for bucket in range(n_buckets))
    stored = read_bucket(part_file(text, "tokens", part))
    is_repeated = np.zeros(len(stored["tokens"]), bool)
    is_repeated[runs(found["starts"], found["lengths"])] = True
    write_buckets(stage.file("tokens", part), [{"bits": np.packbits(is_repeated)}])
    ids, counts = np.unique(stored["tokens"][is_repeated], return_counts=True)
    words = list(map(unpack_words(stored["words"]).__getitem__, ids.tolist()))
    write_buckets(stage.file("counts", part), counts_by_word(words, hashes_of(words), counts, n_buckets))
    return int(counts.sum())


def first_copies(repeats: Stage, part: int, n_tokens: int) -> Array:
    """The positions of a part's stored tokens that are not repeated text."""
    if not repeats.result[part]:
        return np.arange(n_tokens)
    return np.flatnonzero(np.unpackbits(~read_bucket(repeats.file("tokens", part))["bits"], count=n_tokens))
